package hosts_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
)

func TestRunInCodexsOwnSandboxPointsToTheTools(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, true)
	server := model.Start(t, func(req model.Request) model.Reply {
		if len(req.Results) > 0 {
			return model.Say(req.Result())
		}
		return model.Shell(`for flag in --quiet --background; do echo "[$(locum run $flag 'fake: say hi' 2>&1)]"; done`)
	})
	server.Setup(w, "codex")
	out := w.Run("codex", "exec", "--skip-git-repo-check", "-s", "read-only", "Run it.").Want(0).Stdout
	// The brackets hold all that a run printed. Codex gives a line end as \n, so there must be no backslash.
	refusal := regexp.MustCompile(`\[locum: the store \S+ is not writable[^\\\n]*MCP tools delegate, wait, diff and apply\]`)
	if len(refusal.FindAllString(out, -1)) != 2 {
		t.Errorf("want one line for each of two runs:\n%s", out)
	}
}

func TestLogsShowCommandsAndPathsWithoutSecretsOrEscapes(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, false)
	w.Locum("run", "--check", `printf '\033[31mred\033[0m\n'`, "fake: read a.txt ;; run true --password hunter2 ;; write a.txt two ;; say ✓ done").Want(0)
	logs := w.Locum("logs", "last").Want(0, "read_file a.txt", "$ true --password <redacted>", "\n│ ✓ done", "\nred\n").Stdout
	if strings.Contains(logs, "hunter2") || strings.Contains(logs, `\x1b`) {
		t.Errorf("a secret or an escape is in:\n%s", logs)
	}
}

func TestAnEngineThatIsNotReadyIsPassedOver(t *testing.T) {
	t.Parallel()
	w := agyWorld(t, true)
	delete(w.Env, "LOCUM_AGY_AUTH")
	w.Locum("run", "--read-only", "Hello.").Want(1, "auth_required", "choose how agy signs in")
	model.Start(t, func(model.Request) model.Reply { return model.Say("Ready.") }).Setup(w, "claude")
	w.Locum("run", "--read-only", "Hello.").Want(0, "Ready.", "· claude")
}
