// Package race_test drives races, fallbacks and stats through the binary, and teams as far as they share their scheduling.
package race_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
