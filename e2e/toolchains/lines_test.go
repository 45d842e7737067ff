package toolchains_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestAWriterThatIgnoresSigpipeIsJudgedByItsOwnEnd(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Tools: []string{"python3"}, Files: files{"code.txt": "0\n"}}, func(_ *testing.T, w *rig.World) {
		const check = `python3 -c 'print("line\n" * 500000); exit(int(open("code.txt").read()))' | head -1`
		passes(w, "echo >new.txt", "--check", check)
		fails(w, "echo 1 >code.txt", "--check", check)
	})
}

func TestChecksInYAMLAreTakenAsMeantOrRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, content, refusal string }{
		"negated":         {"config.yaml", "checks:\n  - ! grep -q TODO a.txt\n", "in quotes"},
		"only a comment":  {"config.yaml", "checks:\n  - # make test\n", "only a comment"},
		"second document": {"config.yaml", "checks: 'true'\n---\nchecks: 'false'\n", "second document"},
		"short ending":    {"config.yml", "checks: 'false'\n", "rename it to config.yaml"},
		"block":           {"config.yaml", "checks: |\n  ! grep -q TODO a.txt\n  true\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: files{"a.txt": "a\n", ".locum/" + c.file: c.content}})
			if c.refusal == "" {
				run(w, record.ChecksFailed, false, "echo TODO >a.txt")
				return
			}
			w.Locum("run", "--command", "echo TODO >a.txt").Want(2, c.refusal)
		})
	}
}
