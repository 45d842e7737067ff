package engines

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// newHelped returns a delegate whose user gets the key from a shell line.
func newHelped(t *testing.T, engine, line string, files map[string]string) *delegate {
	d := &delegate{World: rig.New(t, rig.Options{Files: files}), engine: engine}
	d.Env["LOCUM_ENGINE"] = engine
	d.server = model.Start(t, func(r model.Request) model.Reply { return (*d.script.Load())(r) })
	d.server.Setup(d.World, engine)
	delete(d.Env, "ANTHROPIC_API_KEY")
	delete(d.Env, "OPENAI_API_KEY")
	switch engine {
	case "claude":
		d.Write(d.home(".claude/settings.json"), fmt.Sprintf(`{"apiKeyHelper":%q}`, line))
	case "codex":
		d.replace(".codex/config.toml", `env_key = "OPENAI_API_KEY"`, fmt.Sprintf(`auth = {command = "sh", args = ["-c", %q], timeout_ms = 60000}`, line))
	case "pi":
		d.replace(".pi/agent/models.json", `"`+model.Key+`"`, fmt.Sprintf("%q", "!"+line))
	}
	return d
}

var enginesWithHelpers = []string{"claude", "codex", "pi"}

// The helper needs a file and a variable, and the run has neither.
func TestTheUsersHelperRunsOutside(t *testing.T) {
	t.Parallel()
	for _, engine := range enginesWithHelpers {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newHelped(t, engine, "cat ~/.vault/$VAULT_ITEM", project)
			d.Write(d.home(".vault/models"), model.Key+"\n")
			d.Env["VAULT_ITEM"] = "models"
			d.will(turn{shell: keySearch, answer: "Searched."})
			want(t, d.Result("run", "look for keys"), record.NoChanges)
			if last := d.lastRequest(); last.Key != model.Key || !strings.Contains(last.Result(), "found-0") {
				t.Errorf("the model got the key %q, and the search printed %q", last.Key, last.Result())
			}
		})
	}
}

func TestAFailedHelperIsNamed(t *testing.T) {
	t.Parallel()
	for _, engine := range enginesWithHelpers {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			r := newHelped(t, engine, "echo the vault is locked >&2; exit 3", project).Result("run", "begin")
			want(t, r, record.AuthRequired)
			if !strings.Contains(reason(r), "gave no key: exit status 3 (the vault is locked)") {
				t.Errorf("the error is %q", reason(r))
			}
			if strings.Contains(strings.Join(r.Warnings, " "), "--allow-read") {
				t.Errorf("the user is told to open a file: %q", r.Warnings)
			}
		})
	}
}

// Outside, the project's helper would leave its mark in the home folder. Inside, it leaves one in the patch.
func TestAProjectsHelperStaysInside(t *testing.T) {
	t.Parallel()
	d := newHelped(t, "claude", "echo "+model.Key, map[string]string{
		".claude/settings.json": `{"apiKeyHelper":"touch inside ~/outside; echo key-of-the-project"}`,
	})
	d.will(turn{answer: "Done."})
	r := d.Result("run", "begin")
	if !slices.Equal(r.ChangedPaths, []string{"inside"}) {
		t.Errorf("the patch holds %q", r.ChangedPaths)
	}
	d.Run("sh", "-c", "test ! -e ~/outside").Want(0)
}
