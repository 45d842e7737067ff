package sandbox_test

import (
	"strings"
	"testing"
)

func TestWhatMacOSRefusesToAnySandboxIsExplained(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		b := w.box()
		for output, want := range map[string]string{
			"sandbox-exec: sandbox_apply: Operation not permitted": "--disable-sandbox",
			"bash: /bin/ps: Operation not permitted":               "setuid",
		} {
			if hints := b.Explain(output); len(hints) != 1 || !strings.Contains(hints[0], want) {
				t.Errorf("%q gave the hints %q", output, hints)
			}
		}
	})
}
