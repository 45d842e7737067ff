package agy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
)

func TestEndings(t *testing.T) {
	isolate(t)
	for script, want := range map[string]struct {
		status    record.Status
		message   string
		transient bool
	}{
		"noise ;; retry ;; say fine":       {status: record.Success},
		"write a x ;; fail quota":          {record.QuotaExhausted, "Resets in 2h23m26s", false},
		"fail quota":                       {record.QuotaExhausted, "quota", false},
		"fail quota-timeout":               {record.QuotaExhausted, "429", false},
		"fail credits":                     {record.QuotaExhausted, "credits", false},
		"fail overloaded":                  {record.Error, "overloaded", true},
		"say working ;; fail overloaded":   {record.Error, "overloaded", false},
		"run true ;; fail overloaded":      {record.Error, "overloaded", false},
		"fail error":                       {record.Error, "code 500", false},
		"fail key":                         {record.AuthRequired, keyVariable, false},
		"fail expired":                     {record.AuthRequired, "signed out", false},
		"say nearly ;; fail denied":        {record.Denied, "command", false},
		"fail empty":                       {record.NoOutput, "without an answer", false},
		"fail exit":                        {record.NoOutput, "without an answer", false},
		"fail timeout":                     {record.Timeout, "time", false},
		"say half ;; fail timeout-success": {record.Timeout, "incomplete", false},
		"fail interrupted":                 {record.Interrupted, "interrupted", false},
		"say half ;; fail crash":           {record.Error, "exit code 137", false},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, SignIn, "")
			s := f.open()
			o := f.turn(s, "fake: "+script)
			equal(t, "status", statusOf(o), want.status)
			if o.Failure != nil {
				contains(t, o.Failure.Message, want.message)
				equal(t, "transient", o.Failure.Transient, want.transient)
			}
			equal(t, "the turn after it, in the same conversation", f.answer(s, "fake: report turn"), "2")
		})
	}
}

func TestTurnsShareAProcess(t *testing.T) {
	isolate(t)
	f := setUp(t, APIKey, "")
	s := f.open()
	first := f.turn(s, "/help fake: warn careful ;; say Looking. ;; write a.txt é ;; run echo secret ;; subagent Scout ;; say Déjà fait.")
	equal(t, "answer", first.Answer, "Déjà fait.")
	equal(t, "file", f.world.Read("a.txt"), "é")
	equal(t, "warnings and subagents", fmt.Sprint(first.Warnings, first.Subagents), "[agy: careful] [Scout]")
	var steps []string
	for _, e := range f.events[1:] {
		if e.Kind != record.Text {
			steps = append(steps, e.Text+e.Path)
		}
	}
	equal(t, "steps", strings.Join(steps, " "), "write_file"+f.world.Project+"/a.txt run_command invoke_subagent Scout")
	equal(t, "first event", f.events[0].Text, first.Conversation)

	oneCall := record.Usage{InputTokens: 100, OutputTokens: 10, CacheReadTokens: 50, ThinkingTokens: 2}
	equal(t, "usage", f.turn(s, "fake: leave").Usage, oneCall)
	equal(t, "starts", f.starts.Load(), 1)

	resumed := f.turn(s, "fake: report turn")
	equal(t, "turn after the process left", resumed.Answer, "3")
	equal(t, "usage after a resume", resumed.Usage, oneCall)
	equal(t, "afresh", resumed.Afresh, false)
}

func TestSilentFreshStartIsNoticed(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "")
	f.options.Conversation = "forgotten"
	o := f.turn(f.open(), "hello")
	if !o.Afresh || o.Conversation == "forgotten" || o.Failure != nil {
		t.Errorf("outcome = %+v", o)
	}
}

func TestPromptsArriveWhole(t *testing.T) {
	isolate(t)
	const order = "\nfake: report prompt"
	for name, prompt := range map[string]string{
		"at the limit":   strings.Repeat("x", MaxInline-len(order)),
		"a megabyte":     strings.Repeat("é.", 1<<20/3),
		"escape":         "keep \x1b[31m this",
		"joiner":         "👩\u200d💻 and می\u200cخواهم",
		"flags and tabs": "--help\t-p\r\n",
	} {
		for _, state := range []string{"/a-state", "/z-state"} {
			t.Run(name+state, func(t *testing.T) {
				t.Parallel()
				f := setUp(t, SignIn, "")
				f.options.State, f.options.AskPermission = f.world.Root+state, true
				s := f.open()
				equal(t, "prompt", f.answer(s, prompt+order), prompt+order)
				equal(t, "the shell's folder", f.answer(s, "fake: report cwd"), f.world.Project)
			})
		}
	}
}

func TestImagesGoByPath(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "")
	f.options.AskPermission = true
	image := f.world.Root + "/images/shot.png"
	f.world.Write(image, "12345")
	contains(t, f.answer(f.open(), "fake: report images", image), "shot.png 5")
}

func TestCancelKeepsWhatCameAndLeavesNothing(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "")
	s := f.open()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := s.Turn(ctx, engine.Prompt{Text: "fake: background sleep 999 ;; say half ;; hang"}, func(e record.Event) {
		if strings.HasSuffix(e.Text, "\n") {
			cancel()
		}
	})
	equal(t, "status", statusOf(o), record.Cancelled)
	equal(t, "answer", o.Answer, "half")
	equal(t, "survivors", len(rig.Survivors(t, f.options.State)), 0)
	equal(t, "next turn", f.answer(s, "fake: report turn"), "2")
}

func TestSignedOutStopsAtOnce(t *testing.T) {
	isolate(t)
	for _, login := range []string{"none", "wait"} {
		f := setUp(t, SignIn, "login "+login)
		began := time.Now()
		o := f.turn(f.open(), "hello")
		equal(t, "status", statusOf(o), record.AuthRequired)
		if all := fmt.Sprint(o, o.Failure, f.events); strings.Contains(all, "https:") || time.Since(began) >= time.Minute {
			t.Errorf("it waited for a browser, or showed the URL: %s", all)
		}
	}
}

func TestPermissions(t *testing.T) {
	home := isolate(t)
	f := setUp(t, SignIn, "")
	f.world.Write(home+"/"+settingsFile, "\ufeff"+`{"permissions":{"allow":["command(echo)"]}}`)
	f.options.AskPermission, f.options.ReadOnly = true, true
	s := f.open()
	equal(t, "a command that the user allows", f.answer(s, "fake: write a x ;; ask echo hi"), "hi")
	equal(t, "written", f.world.Exists("a"), false)
	o := f.turn(s, "fake: run true")
	if statusOf(o) != record.Denied || !slices.Equal(o.DeniedActions, []string{"command"}) {
		t.Errorf("outcome = %+v", o)
	}
}

func TestNoValueIsReadAsAFlag(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "")
	for _, o := range []engine.Options{{Model: "--sandbox"}, {Effort: "-p"}, {Agent: "-c"}, {Conversation: "--"}, {Agent: "a\x00"}} {
		o.Program = f.options.Program
		if _, err := f.Open(t.Context(), f.launcher(), o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}
