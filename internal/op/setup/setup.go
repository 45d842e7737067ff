// Package setup tries a project's checks as a run would, and saves the settings that they turn out to need.
package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/snapshot"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

// IgnoredFile is the kind of need that names an ignored file or folder of the project, which workspaces leave out.
const IgnoredFile record.ReasonKind = "ignored_file"

// Report says how a project's checks fared on its files as they are.
type Report struct {
	Schema  string  `json:"schema"`
	Project string  `json:"project"`
	Checks  []Check `json:"checks"`
	// Variables name those of the user's shell that reached the checks because the tests read them.
	Variables []string `json:"variables"`
	// Needs are what the checks lacked and a setting can supply, but for what checks.without dismisses.
	Needs []record.Need `json:"needs"`
	// Installs are what they lacked and only the user can install.
	Installs []Install `json:"installs"`
	// Notes say what is not installed or was passed over, and Hints what else a failure seems to call for.
	Notes []string `json:"notes"`
	Hints []string `json:"hints"`
	// Saved are the needs that have been written into File, the user's own settings.
	Saved []record.Need `json:"saved"`
	File  string        `json:"file"`
	// Ready is true when a harmless patch could be verified, whichever of the checks it called for.
	Ready bool `json:"ready"`
}

// Check is one check, and how it fared.
type Check struct {
	record.Check
	Dir  string `json:"dir"`
	Gate bool   `json:"gate,omitempty"`
	// Lacks says what has to be installed for it.
	Lacks string `json:"lacks,omitempty"`
	// Tests is nil if it gave no per-test results.
	Tests *Counts `json:"tests"`
	// Failing names the tests that failed.
	Failing []string `json:"failing,omitempty"`
	// Ready is false if it would keep a harmless patch from being verified.
	Ready bool `json:"ready"`
}

// Counts are numbers of tests.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Options say where to try the checks, and who hears of it.
type Options struct {
	Dir string
	// OnChosen hears of the checks before they run, and Watch of their progress. Either may be nil.
	OnChosen func([]check.Check)
	Watch    record.Watcher
}

// Try runs the checks of the project that holds a folder and of those below it, confined and in a copy.
func Try(ctx context.Context, core *run.Core, o Options) (report Report, err error) {
	if confine.Inside() {
		return report, usage.Errorf("a delegate cannot set a project up: only the user can")
	}
	site, err := confine.ProjectSite(core.Paths, o.Dir)
	if err != nil {
		return report, err
	}
	if o.Watch == nil {
		o.Watch = func(record.Event) {}
	}
	o.Watch(record.Begin(record.Copy))
	base, err := snapshot.Take(ctx, core.Ledger, site, snapshot.Options{})
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, base.Release()) }()

	own, err := verify.ChooseIn(site, base, verify.Source{Dir: site.Dir()})
	if err != nil {
		return report, err
	}
	plan := own.Below(site.Project.Sub)
	if o.OnChosen != nil {
		o.OnChosen(plan.Checks)
	}
	report = Report{
		Schema: "locum.init.v1", Project: site.Project.Root, File: core.Paths.UserFile(), Notes: append([]string{}, plan.Notes...),
		Checks: []Check{}, Variables: []string{}, Needs: []record.Need{}, Hints: []string{}, Saved: []record.Need{},
		Installs: []Install{},
	}
	if len(plan.Checks) == 0 {
		return report, nil
	}

	logs := filepath.Join(core.Ledger.Cache.Project(site.Project.Root).Caches(), "init")
	verifier, err := verify.New(verify.Setup{
		Ledger: core.Ledger, Site: site, Copy: base, Plan: own, ExpectsPatch: true,
		Bundle: logs, Timeout: time.Duration(site.Settings.Checks.Timeout), Emit: o.Watch,
	})
	if err != nil {
		return report, err
	}
	tried, hints, err := verifier.TryBase(ctx, plan)
	if err != nil {
		return report, fmt.Errorf("try the checks: %w", err)
	}
	report.Variables = append(report.Variables, verifier.Site.TestVariables...)
	report.Hints = lists.Union(report.Hints, hints)
	report.add(plan, tried, site.Settings.Checks)
	return report, nil
}

// add notes how the checks fared. The judge is asked about a patch that changes no outcome.
func (r *Report) add(plan check.Plan, tried []verify.Tried, settings config.Checks) {
	policy := verdict.Policy{KnownFailures: settings.KnownFailures, Without: settings.Without}
	var all []verdict.Checked
	for i, t := range tried {
		c := plan.Checks[i]
		same := verdict.Trials{t.Trial}
		checked := verdict.Checked{
			Base: same, Patched: same, StopsAtFailure: plan.StopsAtFailure(c), Gate: c.Gate, Lacks: c.Lacks, Wants: t.Wants,
		}
		all = append(all, checked)
		r.Checks = append(r.Checks, Check{
			Check: t.Trial.Check, Dir: c.Dir, Gate: c.Gate, Lacks: c.Lacks, Tests: count(t.Trial.Report),
			Failing: failing(t.Trial.Report), Ready: c.Gate || verifies(policy, checked),
		})
		r.addLacks(t, policy)
	}
	r.Ready = verifies(policy, all...)
}

func verifies(policy verdict.Policy, checks ...verdict.Checked) bool {
	evidence := verdict.Evidence{Work: verdict.Work{Changed: true}, Passes: verdict.Passes{Checks: checks}}
	return verdict.Judge(policy, evidence).Verified
}

// addLacks notes what one check lacked, but for what the user has dismissed.
func (r *Report) addLacks(t verify.Tried, policy verdict.Policy) {
	var needs []record.Need
	for _, want := range t.Wants {
		needs = append(needs, want.Need)
	}
	for _, name := range t.Ignored {
		needs = append(needs, record.Need{Kind: IgnoredFile, Name: name})
	}
	r.Needs = lists.Union(r.Needs, slices.DeleteFunc(needs, policy.Dismisses))
	// A module that is among the ignored files is missed in the same words as one that is not installed.
	if len(t.Ignored) == 0 {
		r.Installs = lists.Union(r.Installs, installsIn(t.Complaints))
	}
}

func failing(report record.TestReport) []string {
	var names []string
	for _, t := range report.Tests {
		if t.Outcome == record.TestFailed {
			names = append(names, t.ID())
		}
	}
	return names
}

func count(report record.TestReport) *Counts {
	if len(report.Runners) == 0 {
		return nil
	}
	outcomes := map[record.Outcome]int{}
	for _, t := range report.Tests {
		outcomes[t.Outcome]++
	}
	return &Counts{Passed: outcomes[record.TestPassed], Failed: outcomes[record.TestFailed], Skipped: outcomes[record.TestSkipped]}
}

// Settings returns the settings that supply the report's needs, and no more.
func (r Report) Settings() []config.Addition {
	var additions []config.Addition
	for _, need := range r.Needs {
		addition := config.Addition{Key: "check_env", Value: need.Name}
		switch need.Kind {
		case record.HostWithheld:
			addition.Key = "allow_hosts"
		case record.PathWithheld:
			addition.Key = "allow_read"
		case IgnoredFile:
			addition.Key = "include"
		case record.NetworkWithheld:
			addition = config.HostNetwork()
		}
		additions = lists.Union(additions, []config.Addition{addition})
	}
	return additions
}

// HasNewNeeds reports whether the checks lack something that has not been saved for them yet.
func (r Report) HasNewNeeds() bool {
	return slices.ContainsFunc(r.Needs, func(need record.Need) bool { return !slices.Contains(r.Saved, need) })
}

// SaveAndTry saves the settings that an earlier report calls for, and tries the checks with them.
// What they then turn out to lack is only reported, because the user has not seen it.
func SaveAndTry(ctx context.Context, core *run.Core, o Options, earlier Report) (Report, error) {
	if err := config.AddToProject(core.Paths, earlier.Project, earlier.Settings()); err != nil {
		return earlier, fmt.Errorf("save the settings: %w", err)
	}
	report, err := Try(ctx, core, o)
	report.Saved = lists.Union(earlier.Saved, earlier.Needs)
	return report, err
}
