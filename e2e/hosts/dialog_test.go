package hosts_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

// keepsApplying is a host's model that tries to apply the last run, again and again until it is told to stop.
func keepsApplying(stop *atomic.Bool) model.Script {
	return func(req model.Request) model.Reply {
		switch {
		case len(req.Results) == 0:
			return model.MCP("locum", "wait", model.Args{"id": "last"})
		case stop.Load():
			return model.Say("All over.")
		default:
			return model.MCP("locum", "apply", argsFrom(req.Results[0]))
		}
	}
}

// openHost starts a host in a terminal of 80 by 24, past its first-run questions, with a patch that needs review.
func openHost(t *testing.T, host string, script model.Script) (*rig.World, *rig.Terminal) {
	w := agyWorld(t, true)
	w.Commit(map[string]string{"test.sh": "#!/bin/sh\ngrep -qx one a.txt\n"})
	change := `echo two > a.txt; printf '#!/bin/sh\ngrep -qx two a.txt\n' > test.sh`
	const task = "Raise the number in the file to two, and see to it that everything which depends on that number goes on working"
	w.Locum("run", "--check", "./test.sh", "--command", change, task).Want(1, "needs_review")

	model.Start(t, script).Setup(w, host)
	if host == "claude" {
		w.Write(w.Home+"/.claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}},
			"customApiKeyResponses": {"approved": [%q]}}`, w.Project, model.Key[len(model.Key)-20:]))
		w.Write(w.Home+"/.claude/settings.json", `{"permissions": {"defaultMode": "default", "allow": ["mcp__locum__wait"]}}`)
	} else {
		settings := w.Home + "/.codex/config.toml"
		w.Write(settings, w.Read(settings)+fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", w.Project))
	}
	w.Locum("install", host).Want(0)
	term := w.Terminal("read _; " + host + " 'Apply it.'")
	term.Tmux("resize-window", "-x", "80", "-y", "24")
	term.Press("Enter")
	return w, term
}

// showsAll reports whether the window has every one of the texts at once.
func showsAll(term *rig.Terminal, texts ...string) bool {
	window := term.Tmux("capture-pane", "-p")
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(window, text) })
}

// enterUntil presses Enter now and then until the window has all the texts, since a host may ignore a key in a new dialog.
func enterUntil(t *testing.T, term *rig.Terminal, texts ...string) {
	t.Helper()
	var pressed time.Time
	rig.Eventually(t, fmt.Sprintf("the window to show %q", texts), func() bool {
		if showsAll(term, texts...) {
			return true
		}
		if time.Since(pressed) > time.Second {
			term.Press("Enter")
			pressed = time.Now()
		}
		return false
	})
}

func TestTheRealDialogsShowTheTaskTheFilesAndTheVerdict(t *testing.T) {
	t.Parallel()
	for host, c := range map[string]struct {
		// approval is a text of the host's own dialog, and answers are those of locum's question.
		approval string
		answers  []string
	}{
		"claude": {"Do you want to proceed?", []string{"Apply this patch to your files?", "No"}},
		"codex":  {"Allow the locum MCP server", []string{"+grep -qx two a.txt", "› 1. No", "2. Yes"}},
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			var stop atomic.Bool
			w, term := openHost(t, host, keepsApplying(&stop))
			rig.Eventually(t, "the host's approval", func() bool {
				return showsAll(term, c.approval, "Raise the number", "a.txt, test.sh", "needs_review")
			})
			enterUntil(t, term, append(c.answers, "Task: Raise the number", "Files: a.txt, test.sh", "locum diff", "Verdict: needs_review")...)
			stop.Store(true)
			// Whoever only ever presses Enter applies nothing.
			enterUntil(t, term, "All over.")
			if got := w.Read("a.txt"); got != "one\n" {
				t.Errorf("a.txt is %q", got)
			}
		})
	}
}
