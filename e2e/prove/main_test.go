// Package prove_test holds "locum prove" to its promises, through the built binary.
package prove_test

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
