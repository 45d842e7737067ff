package agy

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
)

func (f *fixture) choose(model, effort string) (engine.Selection, error) {
	o := f.options
	o.Model, o.Effort = model, effort
	return f.Select(f.t.Context(), f.launcher(), o)
}

func TestSelect(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "")
	for _, c := range []struct{ model, effort, want, warning string }{
		{"", "", "gemini-3.8-flash-medium ", ""},
		{"", "high", "gemini-3.8-flash-high high", ""},
		{"Pro", "", "gemini-3.1-pro-high ", ""},
		{"pro-low", "medium", "gemini-3.1-pro-high high", "runs at high"},
		{"gemini-3.8-flash", "max", "gemini-3.8-flash high", "runs at high"},
		{"gemini-4-hydrogen", "xhigh", "gemini-4-hydrogen xhigh", ""},
		{"sonnet", "high", "claude-sonnet-4-6 ", "no effort high"},
		{"gpt-oss", "low", "gpt-oss-120b-medium medium", "runs at medium"},
		{"Gemini 3.8 Flash (Low)", "", "gemini-3.8-flash-low ", ""},
		{"claude-opus-4-6-thinking", "", "claude-opus-4-6-thinking ", ""},
	} {
		before := f.starts.Load()
		s, err := f.choose(c.model, c.effort)
		must(t, err)
		equal(t, c.model+" at "+c.effort, s.Model+" "+s.Effort, c.want)
		equal(t, "warned", len(s.Warnings) > 0, c.warning != "")
		contains(t, fmt.Sprint(s.Warnings), c.warning)
		if before > 0 {
			equal(t, "processes started by a warm Select", f.starts.Load()-before, 0)
		}
		f.options.Model, f.options.Effort = s.Model, s.Effort
		equal(t, "agy's answer with "+c.want, f.answer(f.open(), "hello"), "Done.")
	}
	for _, bad := range [][2]string{{"--help", ""}, {"", "extreme"}} {
		if _, err := f.choose(bad[0], bad[1]); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	f.options.Model, f.options.Effort = "unheard-of", ""
	contains(t, f.turn(f.open(), "hello").Failure.Message, "invalid model selection", "locum models")
}

func TestExhaustedQuota(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "spent gemini")
	s, err := f.choose("", "")
	must(t, err)
	equal(t, "stand-in", s.Model, "gpt-oss-120b-medium")
	contains(t, fmt.Sprint(s.Warnings), "out of quota until")

	_, err = f.choose("flash", "")
	failure, ok := errors.AsType[*engine.Failure](err)
	if !ok || failure.Status != record.QuotaExhausted || !failure.Resets.After(time.Now()) {
		t.Fatalf("error = %v", err)
	}
	contains(t, failure.Message, "gpt-oss, sonnet, opus")

	f.script("spent gemini\nspent claude")
	equal(t, "status", statusOf(f.turn(f.open(), "hello")), record.QuotaExhausted)
	if s, err := f.choose("", ""); err == nil {
		t.Errorf("%s was chosen from a cache that the last turn disproved", s.Model)
	}
}

func TestQuotaIsUnknownWithAKey(t *testing.T) {
	isolate(t)
	f := setUp(t, APIKey, "")
	q, err := f.Quota(t.Context(), nil, f.options, engine.Fresh)
	must(t, err)
	equal(t, "status", q.Status, unknown)
	_, err = f.choose("opus", "")
	contains(t, fmt.Sprint(err), `no model for "opus"`, "flash-medium")
}

func TestLastGoodList(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "broken models\nbroken usage")
	s, err := f.choose("", "")
	must(t, err)
	equal(t, "model without a list", s.Model, "")
	s, err = f.choose("flash", "")
	must(t, err)
	equal(t, "agy's own name without a list", s.Model, "flash")
	contains(t, fmt.Sprint(s.Warnings), "code 503")
	_, err = f.choose("flash-low", "")
	contains(t, fmt.Sprint(err), "code 503")

	list := func(scenario string, freshness engine.Freshness) string {
		f.script(scenario)
		l, err := f.Models(t.Context(), f, f.options, freshness)
		must(t, err)
		return fmt.Sprint(l.Models, l.Unverified != "")
	}
	equal(t, "fresh", list("model old Old\nmodel --flag Flag", engine.Fresh), "[{old Old}] false")
	equal(t, "failed", list("broken models", engine.Fresh), "[{old Old}] true")
	equal(t, "cache only", list("model new New", engine.CacheOnly), "[{old Old}] true")
	equal(t, "replaced", list("model new New", engine.Fresh), "[{new New}] false")
	f.world.Write(f.cachePath(f.options, modelsFile), `{"value":[{"id":"--sandbox"}]}`)
	equal(t, "tampered", list("", engine.CacheOnly), "[] true")
}

func TestAgents(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "agent reviewer\nagent scout")
	names, err := f.Agents(t.Context(), f.launcher(), f.options)
	must(t, err)
	equal(t, "agents", fmt.Sprint(names), "[reviewer scout]")
}

func TestAliases(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ ids, alias, want string }{
		{"claude-sonnet-4-6 claude-sonnet-4-10 claude-sonnet-5-rc1 claude-sonnet-4-20250514", "sonnet", "claude-sonnet-4-10"},
		{"gemini-3.8-flash-low gemini-3.10-flash-low gemini-4-flash-preview-low gemini-4-flash-lite-low", "flash-low", "gemini-3.10-flash-low"},
		{"gemini-3.8-flash-low gemini-3.8-flash-high", "flash-medium", ""},
		{"gemini-3-flash argon", "flash-high", "gemini-3-flash"},
		{"gemini-pro-orchestrator", "pro-high", ""},
		{"claude-opus-5-5-low claude-opus-5-5-high claude-opus-4-6-thinking", "opus", "claude-opus-5-5-high"},
	} {
		equal(t, c.alias+" in "+c.ids, catalog(parseModels(strings.Fields(c.ids))).resolve(c.alias), c.want)
	}
}

func TestCapturedListings(t *testing.T) {
	t.Parallel()
	models := parseModels(strings.Split(string(capture(t, "11-models.txt")), "\n"))
	equal(t, "models", len(models), 18)
	equal(t, "default", catalog(models).resolve("flash-medium"), "gemini-3.8-flash-medium")
	groups := Groups(models)
	equal(t, "groups", len(groups), 9)
	equal(t, "group", fmt.Sprint(groups[2]), "{gemini-4-hydrogen Gemini 4 Hydrogen [low medium high xhigh]}")

	buckets, err := parseUsage(string(capture(t, "12-usage.json")))
	must(t, err)
	equal(t, "buckets", len(buckets), 4)
	for _, m := range models {
		status, _ := standing(buckets, m.ID)
		equal(t, m.ID, status, available)
	}
	if _, err := parseUsage(`{"status":"SUCCESS","num_turns":1,"response":"You have plenty."}`); err == nil {
		t.Error("a model's reply was taken for a quota report")
	}
}
