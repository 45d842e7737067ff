package workspace_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/workspace"
)

func TestRewritten(t *testing.T) {
	t.Parallel()
	r := newRig(t, "git init -q; mkdir d v; for f in same edited deleted d/inner; do echo base >$f; done; echo out >.gitignore; commit")
	r.mirror(workspace.MirrorOptions{})
	sh(t, r.Tree, "echo patched >edited; echo new >added; ln -s same link; rm deleted")
	p := r.capture().Patch
	for _, c := range []struct{ check, want string }{
		{"true", ""},
		{"echo more >report; echo more >out; mkdir deleted", ""},
		{"touch same edited added; cp same copy; mv copy same", ""},
		{"echo more >>same; echo more >>added", "added same"},
		{"echo base >edited; echo base >deleted", "deleted edited"},
		{"chmod +x same added", "added same"},
		{"rm -r d added; ln -sf edited link", "added d/inner link"},
		{"rm edited; mkfifo edited", "edited"},
	} {
		r.reset(p)
		sh(t, r.Tree, c.check)
		got, err := r.Rewritten(t.Context(), p)
		check(t, err)
		equal(t, c.check, strings.Join(got, " "), c.want)
	}
}
