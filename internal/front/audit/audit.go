// Package audit reads Claude Code transcripts, to tell a real delegation from work that the host did itself.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/front/agywrap"
	"github.com/locum/locum/internal/op/evidence"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// Suite is the audit of several transcripts.
type Suite struct {
	Audits []Report `json:"audits"`
	Passed bool     `json:"passed"`
	Schema string   `json:"schema"`
}

// Report is the audit of one transcript.
type Report struct {
	// Delegations counts the bundles in which an agent was started.
	Delegations    int            `json:"agy_result_count"`
	Bundles        []string       `json:"bundle_paths"`
	Classification Classification `json:"classification"`
	Passed         bool           `json:"passed"`
	// Problems say why it did not pass.
	Problems   []string `json:"problems"`
	Statuses   []string `json:"result_statuses"`
	Schema     string   `json:"schema"`
	Transcript string   `json:"transcript"`
	// Unhashed are bundles of the wrapper that locum replaces, which can only be taken at their word.
	Unhashed []string `json:"unhashed_bundles"`
}

// Classification says who did the work.
type Classification struct {
	Delegated bool `json:"agy_command_seen"`
	// Class is "real" or "fallback_suspected".
	Class     string   `json:"classification"`
	FileTool  bool     `json:"claude_file_tool_seen"`
	Read      bool     `json:"claude_read_tool_seen"`
	ShellEdit bool     `json:"claude_shell_edit_seen"`
	Evidence  []string `json:"evidence"`
}

// Transcripts audits each transcript, together with those of its subagents.
func Transcripts(ctx context.Context, core *run.Core, paths []string) (Suite, error) {
	suite := Suite{Schema: "agy.harness-audit-suite.v1", Passed: true}
	for _, path := range paths {
		f, err := readSession(ctx, path, core.Ledger.Bundle(""))
		if err != nil {
			return suite, fmt.Errorf("read the transcript: %w", err)
		}
		report := f.report(ctx, core)
		report.Transcript = path
		suite.Audits, suite.Passed = append(suite.Audits, report), suite.Passed && report.Passed
	}
	return suite, nil
}

func readSession(ctx context.Context, path, stored string) (*findings, error) {
	f := &findings{stored: stored, counts: map[string]int{}, evidence: []string{}}
	read := func(path, place string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return f.scan(ctx, file, place)
	}
	if err := read(path, ""); err != nil {
		return nil, err
	}
	subagents := filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents")
	if info, err := os.Stat(subagents); err != nil || !info.IsDir() {
		return f, nil //nolint:nilerr // most sessions have no subagents
	}
	return f, filepath.WalkDir(subagents, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".jsonl" {
			return err
		}
		return read(path, " (in "+text.Name(entry.Name())+")")
	})
}

func (f *findings) report(ctx context.Context, core *run.Core) Report {
	r := Report{Schema: "agy.harness-audit.v1", Bundles: f.paths(core.Ledger), Problems: []string{}, Statuses: []string{}, Unhashed: []string{}}
	want := func(ok bool, problem string) {
		if !ok {
			r.Problems = append(r.Problems, problem)
		}
	}
	fresh, patched := false, false
	for _, dir := range r.Bundles {
		b, started, unhashed := named(ctx, core, dir)
		if unhashed {
			r.Unhashed = append(r.Unhashed, dir)
		}
		want(b.Passed, dir+": "+text.List(b.Problems, 3))
		if b.Status != "" {
			r.Statuses = append(r.Statuses, b.Status)
			want(record.Status(b.Status).Passed(), dir+": it ended as "+b.Status)
		}
		if b.Delegated {
			r.Delegations++
			// Naming an old bundle proves nothing about this session.
			fresh = fresh || started.IsZero() || started.Add(time.Minute).After(f.began)
			patched = patched || b.Status != string(record.Success)
		}
	}
	// When only answers were asked for, reading the project is the work itself.
	reviewed := f.read && r.Delegations > 0 && !patched
	want(f.delegated, "no delegation was started")
	want(!f.fileTool && !f.shellEdit, "Claude changed files itself")
	want(!reviewed, "only a review was delegated, and Claude read the project itself")
	want(fresh, "no bundle shows that an agent was started in this session")
	want(!f.bundles.full, fmt.Sprintf("it names more than the limit of %d bundles", maxNames))

	for _, kind := range slices.Sorted(maps.Keys(f.counts)) {
		if rest := f.counts[kind] - maxEvidence; rest > 0 {
			f.evidence = append(f.evidence, fmt.Sprintf("and %d more: %s", rest, kind))
		}
	}
	r.Classification = Classification{Delegated: f.delegated, Class: "real", FileTool: f.fileTool, Read: f.read, ShellEdit: f.shellEdit, Evidence: f.evidence}
	if !f.delegated || f.fileTool || f.shellEdit || reviewed {
		r.Classification.Class = "fallback_suspected"
	}
	r.Passed = len(r.Problems) == 0
	return r
}

// paths returns the named bundles' folders, once each.
func (f *findings) paths(runs *ledger.Ledger) []string {
	paths := names{list: []string{}}
	for _, name := range f.bundles.list {
		if !filepath.IsAbs(name) {
			name = runs.Bundle(name)
		}
		// Prose goes on after a path that was also given alone.
		_, missing := os.Stat(name)
		for end := 1; missing != nil && end < len(name); end++ {
			if strings.IndexByte(" .,;:)*", name[end]) >= 0 && f.bundles.has[name[:end]] {
				name = name[:end]
			}
		}
		paths.add(name)
	}
	return paths.list
}

// Bundle audits a folder that holds a bundle of either kind.
func Bundle(ctx context.Context, core *run.Core, dir string) *evidence.Audit {
	if filepath.Dir(dir) == core.Ledger.Bundle("") {
		a := evidence.AuditRun(ctx, core.Ledger, dir)
		agywrap.AuditExport(ctx, core, a)
		return a
	}
	if _, err := os.Lstat(filepath.Join(dir, record.RequestFile)); err == nil {
		return evidence.AuditRun(ctx, core.Ledger, dir)
	}
	return agywrap.Audit(ctx, core, dir)
}

// named is Bundle for one that a transcript names, which may be missing or be the old wrapper's.
func named(ctx context.Context, core *run.Core, dir string) (b *evidence.Audit, started time.Time, unhashed bool) {
	b = &evidence.Audit{Bundle: dir, Passed: true}
	var result struct {
		Schema, Status string
		Started        time.Time       `json:"started_at"`
		Launched       bool            `json:"agy_launched"`
		LocumID        json.RawMessage `json:"locum_run_id"`
	}
	if !b.Load(record.ResultFile, &result) {
		return b, started, false
	}
	if lease, err := b.Read("run-lease.json"); err == nil {
		var times struct {
			Started time.Time `json:"started_at"`
		}
		_ = json.Unmarshal(lease, &times) // a damaged file shows in its hash
		result.Started = times.Started
	}
	_, err := os.Lstat(filepath.Join(dir, record.HashesFile))
	if err == nil || result.LocumID != nil || result.Schema == record.Schema || core.Ledger.Export(dir, filepath.Base(dir)).ID != "" {
		return Bundle(ctx, core, dir), result.Started, false
	}
	b.Status, b.Delegated = result.Status, result.Launched
	b.Want(b.Status != "", "%s has no status", record.ResultFile)
	return b, result.Started, true
}
