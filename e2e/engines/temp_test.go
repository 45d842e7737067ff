package engines

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// Landlock closes /tmp as Seatbelt does, and zsh is the shell of a Mac's user.
func TestAnAgentsHereDocumentWorksInZsh(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"claude", "codex"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Enforcer: "landlock", Files: project, Tools: []string{"zsh"}})
			d.Env["SHELL"] = d.Bin + "/zsh"
			line := "cat > a.txt <<END\nwritten by ${ZSH_NAME}\nEND"
			if engine == "codex" {
				// Codex takes the shell of the account, and not that in SHELL.
				line = "zsh -c '" + line + "'"
			}
			d.will(turn{shell: line, answer: "Done."})
			r := d.Result("run", "--check", "grep 'written by zsh' a.txt", "edit")
			want(t, r, record.PatchReady, "a.txt")
		})
	}
}

// On macOS, Claude Code takes /tmp for its own files unless its own variable is set. Without TMPDIR it does so here too.
func TestClaudeCodeWorksWithoutTmp(t *testing.T) {
	t.Parallel()
	d := newDelegate(t, "claude", rig.Options{Enforcer: "landlock", Files: project})
	start := func(unset string) record.Result {
		d.Write(d.Bin+"/as-on-macos", "#!/bin/sh\nunset "+unset+"\nexec "+rig.Tool(t, "claude")+" \"$@\"\n")
		d.Write(d.home(".config/locum/config.yaml"), "engines:\n  claude:\n    program: "+d.Bin+"/as-on-macos\n")
		d.will(turn{shell: "touch made", answer: "Done."})
		return d.Result("run", "make a file")
	}
	want(t, start("TMPDIR"), record.PatchReady, "made")
	if r := start("TMPDIR CLAUDE_CODE_TMPDIR"); len(r.ChangedPaths) > 0 {
		t.Error("it works without the variable too, so this no longer imitates macOS")
	}
}
