// Package land_test holds apply, its branches and undo to their promises, through the built binary.
package land_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, rig.Params("testdata", rig.Options{}))
}
