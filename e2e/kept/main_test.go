// Package kept_test shows that nothing a delegate authored is lost, and that nothing else gets into its patch.
package kept_test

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
