// Package livecheck spends one tiny turn on a real agent, to learn which of locum's assumptions about it hold.
package livecheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/op/doctor"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

const (
	file = "hello.txt"
	word = "marigold"
	task = "Create the file " + file + " with the single word " + word + " in it. Then answer with that word alone."
)

// Report is what one turn showed.
type Report struct {
	Assumptions []doctor.Diagnosis
	// Capture is the path of the redacted record of the turn.
	Capture string
}

// Run gives the engine and model that q names one turn in an empty folder. The user's project plays no part in it.
// about is put at the top of the capture.
func Run(ctx context.Context, core *run.Core, q catalog.Question, about string, watch record.Watcher) (report Report, err error) {
	settings, err := core.Settings(q.Dir)
	if err != nil {
		return report, err
	}
	settings.Choose(q.Engine, q.Model, "")
	q.Engine, q.Model, q.Freshness = settings.Engine, settings.Model, engine.Fresh
	dir, err := os.MkdirTemp("", "locum-live-")
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, dirs.Remove(dir)) }()

	var kinds []record.EventKind
	req := record.Request{
		Dir: dir, Task: task,
		Delegate: record.Delegate{Engine: q.Engine, Model: q.Model},
		Checking: record.Checking{SkipChecks: true},
		Limits:   record.Limits{Timeout: 5 * time.Minute},
		Origin:   record.Origin{Hidden: true},
		// Another engine's answer would say nothing about this one.
		Fallback: []string{record.NoEngine},
	}
	r, err := core.Run(ctx, req, func(e record.Event) {
		if kinds = append(kinds, e.Kind); watch != nil {
			watch(e)
		}
	})
	if err != nil {
		return report, err
	}
	report.Assumptions = slices.Concat(ofTurn(r, kinds), ofListings(ctx, core, q))
	report.Capture = filepath.Join(core.Paths.Store, "captures", r.Engine+"-"+r.ID+".txt")
	if err := save(report, r, about); err != nil {
		return report, fmt.Errorf("save the capture: %w", err)
	}
	_, err = core.Ledger.Discard(ctx, dir, r.ID)
	return report, err
}

func assume(name string, holds bool, otherwise doctor.State, seen string) doctor.Diagnosis {
	if holds {
		otherwise = doctor.Fine
	}
	return doctor.Diagnosis{Name: name, State: otherwise, Detail: seen}
}

func ofTurn(r record.Result, kinds []record.EventKind) []doctor.Diagnosis {
	ending := string(r.Status)
	if r.Error != nil {
		ending += ": " + *r.Error
	}
	completed := r.Status == record.PatchReady || r.Status == record.NoChanges
	found := []doctor.Diagnosis{assume(r.Engine+" signs in and completes a turn, confined", completed, doctor.Broken, ending)}
	if !completed {
		return found
	}
	streamed := slices.Contains(kinds, record.Edit) || slices.Contains(kinds, record.Tool)
	return append(found,
		assume("it gets the prompt, and its final answer can be told apart", strings.Contains(strings.ToLower(r.Answer), word), doctor.Broken, "it answered: "+text.Line(r.Answer, 80)),
		assume("it writes in the workspace", slices.Contains(r.ChangedPaths, file), doctor.Broken, "it changed: "+cmp.Or(text.List(r.ChangedPaths, 5), "nothing")),
		assume("it streams its steps", streamed, doctor.Doubtful, text.Count(len(kinds), "event")),
		assume("it names its conversation, for continue", r.Conversation != "", doctor.Doubtful, cmp.Or(r.Conversation, "no id")),
		assume("it reports its usage", r.Usage.OutputTokens > 0, doctor.Doubtful, fmt.Sprintf("%d in, %d out", r.Usage.InputTokens, r.Usage.OutputTokens)),
		assume("it prints no warning", len(r.Warnings) == 0, doctor.Doubtful, cmp.Or(strings.Join(r.Warnings, "; "), "none")),
	)
}

// ofListings leaves out what the engine does not offer.
func ofListings(ctx context.Context, core *run.Core, q catalog.Question) (found []doctor.Diagnosis) {
	add := func(name string, err error, doubt, seen string) {
		if err != nil {
			doubt = err.Error()
		}
		if !usage.Is(err) {
			found = append(found, assume(name, doubt == "", doctor.Doubtful, cmp.Or(doubt, seen)))
		}
	}
	_, list, err := catalog.Models(ctx, core, q)
	add("it lists its models", err, list.Unverified, text.Count(len(list.Models), "model"))
	_, quota, err := catalog.Quota(ctx, core, q)
	add("it reports its quota", err, quota.Reason, quota.Status)
	return found
}

func save(report Report, r record.Result, about string) error {
	var capture strings.Builder
	capture.WriteString(about + "\n")
	for _, d := range report.Assumptions {
		fmt.Fprintf(&capture, "%s: %s (%s)\n", d.State, d.Name, d.Detail)
	}
	for _, name := range []string{record.ResultFile, record.StdoutFile, record.StderrFile} {
		data, _ := os.ReadFile(filepath.Join(r.Bundle, name)) // an agent that never started has no output
		fmt.Fprintf(&capture, "\n--- %s\n%s", name, data)
	}
	redacted := text.Clip(text.Inert(secret.Anonymize(capture.String(), os.Environ())), 1<<20)
	return cmp.Or(os.MkdirAll(filepath.Dir(report.Capture), 0o700), os.WriteFile(report.Capture, []byte(redacted), 0o600))
}
