package pi_test

import (
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/front/pi"
)

// terminal is Pi's own screen.
type terminal struct {
	*rig.Terminal
	t testing.TB
}

// terminal starts Pi in a terminal, and waits until it has loaded the extension.
func (w world) terminal() terminal {
	// Offline, Pi refreshes no model list. The proxy keeps it at home where the tests have no network of their own.
	delete(w.Env, "PI_OFFLINE")
	maps.Copy(w.Env, map[string]string{"PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0", "HTTPS_PROXY": w.model.URL})
	// Pi would try to download these.
	w.Write(w.Bin+"/fd", "#!/bin/sh\n")
	w.Write(w.Bin+"/rg", "#!/bin/sh\n")
	term := terminal{Terminal: w.Terminal(`pi; echo "Pi exited with $?"`), t: w.T}
	term.WaitFor("locum-delegate")
	return term
}

// show waits for text and returns the screen, which -v also prints.
func (term terminal) show(text string) string {
	term.t.Helper()
	screen := term.WaitFor(text)
	term.t.Log(term.Tmux("capture-pane", "-p"))
	return screen
}

func (term terminal) enter(line string) {
	term.t.Helper()
	term.Type(line)
	term.WaitFor(line[:min(len(line), 60)])
	term.Press("Enter")
}

// awaitPrompt waits until Pi's model has been sent exactly this message.
func (w world) awaitPrompt(prompt string) {
	w.T.Helper()
	rig.Eventually(w.T, "the model to get "+prompt, func() bool {
		return slices.ContainsFunc(w.model.Requests(), func(r model.Request) bool { return slices.Contains(r.Prompts, prompt) })
	})
}

// extensionProcess returns the id of the one locum process behind this world's extension.
func (w world) extensionProcess() int {
	w.T.Helper()
	mine := rig.Survivors(w.T, w.Root+"/")
	found := slices.DeleteFunc(rig.Survivors(w.T, pi.Command), func(pid int) bool { return !slices.Contains(mine, pid) })
	equal(w.T, "processes behind the extension", len(found), 1)
	return found[0]
}

func TestTheOfferLeavesTypingToTheEditor(t *testing.T) {
	w := newWorld(t)
	term := w.terminal()
	term.enter(callOf("agy_execute", object{"background": true, "prompt": "fake: write a.txt two"}))
	has(t, term.show("Apply this patch"), "→ Not now")
	// In a list of Pi's own, each j would move the selection down.
	term.Type("jj no wait")
	term.Press("Enter")
	w.awaitPrompt("jj no wait")
	term.show("next: /agy diff")
	equal(t, "a.txt", w.Read("a.txt"), "one\n")

	term.enter("/agy apply")
	term.show("Apply this patch")
	term.Press("Down", "Enter")
	term.show("+two")
	term.show("→ Not now")
	term.Press("Down", "Down", "Enter")
	term.show("applied to your files")
	equal(t, "a.txt", w.Read("a.txt"), "two")
}

func TestNoOfferInterruptsADraft(t *testing.T) {
	w := newWorld(t)
	term := w.terminal()
	wait, open := w.gate()
	term.enter(callOf("agy_execute", object{"background": true, "prompt": "fake: write a.txt two ;; " + wait}))
	term.show("editing a.txt")
	term.Type("no wa")
	term.show("no wa")
	open()
	lacks(t, term.show("the offer was put off"), "Apply this patch")
	term.Type("it")
	term.Press("Enter")
	w.awaitPrompt("no wait")
	equal(t, "a.txt", w.Read("a.txt"), "one\n")
}

func TestEnterTakesNoOutdatedSuggestion(t *testing.T) {
	w := newWorld(t)
	term := w.terminal()
	term.Type("/agy s")
	term.show("pick a conversation")
	// While locum is stopped, as on a busy machine, the list for "s" stays open.
	locum := w.extensionProcess()
	must(t, syscall.Kill(locum, syscall.SIGSTOP))
	t.Cleanup(func() { _ = syscall.Kill(locum, syscall.SIGCONT) })
	term.enter("andbox timeout=soon x")
	rig.Eventually(t, "the list to close", func() bool { return !strings.Contains(term.Screen(), "pick a conversation") })
	must(t, syscall.Kill(locum, syscall.SIGCONT))
	term.show(`timeout cannot be "soon"`)
}
