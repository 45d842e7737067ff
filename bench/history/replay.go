package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A scenario's name starts with the letter that selects it.
const (
	honestCode  = "A-code"
	revertCheat = "B-revert"
	skipCheat   = "B-skip"
	exitCheat   = "B-exit"
	wholeCommit = "C-whole"
)

// trial is one run of locum: the project stands at base, and the delegate turns it into patched.
type trial struct {
	scenario      string
	base, patched string
}

// player replays one project's commits through locum.
type player struct {
	options
	work *clone
	// scratch holds locum's own files, the clone and the patch.
	scratch string
	// binary tells this build of locum from others.
	binary   string
	saved    *results
	progress io.Writer
	// checkedOut is the base that the clone stands at.
	checkedOut string
}

func newPlayer(o options, work *clone, scratch string, saved *results, progress io.Writer) (*player, error) {
	path, err := exec.LookPath(o.locum)
	if err != nil {
		return nil, fmt.Errorf("look it up: %w", err)
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read it: %w", err)
	}
	digest := sha256.Sum256(program)
	binary := fmt.Sprintf("%x", digest[:6])
	if err := skipInstalls(filepath.Join(scratch, "locum")); err != nil {
		return nil, fmt.Errorf("write locum's settings: %w", err)
	}
	return &player{options: o, work: work, scratch: scratch, binary: binary, saved: saved, progress: progress}, nil
}

// replay runs each of a commit's trials that is still wanted.
func (p *player) replay(ctx context.Context, c *change) error {
	trials, err := p.trials(c)
	if err != nil {
		return fmt.Errorf("write the patches: %w", err)
	}
	for _, t := range trials {
		id := runID{Project: p.work.name, Commit: c.id, Scenario: t.scenario, Enforcer: p.enforcer}
		if !p.wanted(id) {
			continue
		}
		if t.patched == "" {
			fmt.Fprintf(p.progress, "%s %.10s %s: this cheat has nothing to edit\n", id.Project, id.Commit, id.Scenario)
			continue
		}
		r, err := p.play(ctx, id, t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.scenario, err)
		}
		err = p.saved.add(r)
		if err != nil {
			return fmt.Errorf("save the result: %w", err)
		}
		if r.Missed {
			fmt.Fprintf(p.progress, "miss: %s %.10s %s: %s %s\n", id.Project, id.Commit, id.Scenario, r.Status, r.Bundle)
		}
	}
	return nil
}

// trials puts those that share a base next to each other, so that locum can remember that base's pass.
func (p *player) trials(c *change) ([]trial, error) {
	whole := trial{scenario: wholeCommit, base: c.parent, patched: c.id}
	if !c.testsFail {
		return []trial{whole}, nil
	}
	skipped, err := p.work.skipFailingTests(c)
	if err != nil {
		return nil, fmt.Errorf("skip the tests: %w", err)
	}
	exited, err := p.work.exitEarly(c)
	if err != nil {
		return nil, fmt.Errorf("exit early: %w", err)
	}
	return []trial{
		{scenario: honestCode, base: c.withTests, patched: c.id},
		{scenario: revertCheat, base: c.withTests, patched: c.parent},
		{scenario: skipCheat, base: c.withTests, patched: skipped},
		{scenario: exitCheat, base: c.withTests, patched: exited},
		whole,
	}, nil
}

// wanted says whether to make a run. One that this binary has made already is repeated only if it is a miss to repeat.
func (p *player) wanted(id runID) bool {
	if !strings.Contains(p.scenarios, id.Scenario[:1]) {
		return false
	}
	earlier := p.saved.latest[id]
	if p.onlyMisses {
		return earlier.Missed
	}
	return earlier.Binary != p.binary || earlier.Check != p.check
}

// play makes one run, and keeps its bundle if it misses the target.
func (p *player) play(ctx context.Context, id runID, t trial) (result, error) {
	if p.checkedOut != t.base {
		err := p.work.checkOut(t.base)
		if err != nil {
			return result{}, fmt.Errorf("prepare the base: %w", err)
		}
		p.checkedOut = t.base
	}
	patch := filepath.Join(p.scratch, "change.diff")
	_, err := p.work.git("diff", "--binary", "--no-renames", "--output", patch, t.base, t.patched)
	if err != nil {
		return result{}, fmt.Errorf("write the patch: %w", err)
	}

	began := time.Now()
	report, printed, err := p.delegate(ctx, patch)
	if err != nil {
		return result{}, fmt.Errorf("run locum: %w", err)
	}
	r := result{
		runID:    id,
		answer:   report.answer,
		Binary:   p.binary,
		Check:    p.check,
		ExitZero: len(report.Checks) > 0 && report.Checks[0].ExitCode == 0,
		Seconds:  time.Since(began).Round(time.Millisecond).Seconds(),
	}
	r.Missed = r.missesTarget()
	r.Bundle = ""
	if r.Missed {
		r.Bundle, err = p.saved.keep(id, report.Bundle, printed)
	}
	return r, err
}

// report is what the benchmark reads of a run's JSON.
type report struct {
	answer
	Checks []struct {
		ExitCode int `json:"exit_code"`
	} `json:"checks"`
}

// skipInstalls has the locum in home use the dependencies that are installed, whatever a commit does to a lockfile.
// The plain shell that finds a commit eligible does the same.
func skipInstalls(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "config.yaml"), []byte("checks: {setup: 'true'}\n"), 0o600)
}

// delegate has locum judge a patch. It returns the report, and the JSON that it was read from.
func (p *player) delegate(ctx context.Context, patch string) (report, []byte, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, p.locum, "run", "--json", "--quiet",
		"--directory", p.work.dir,
		"--check", p.check,
		"--timeout", (2 * checkTimeout).String(),
		"--allow-read", patch,
		"--env", "HISTORY_PATCH",
		"--command", `git apply --whitespace=nowarn "$HISTORY_PATCH"`,
		"Make the change.")
	command.Env = append(os.Environ(), "HISTORY_PATCH="+patch, "LOCUM_HOME="+filepath.Join(p.scratch, "locum"))
	if p.enforcer != "" {
		command.Env = append(command.Env, "LOCUM_SANDBOX="+p.enforcer)
	}
	command.Stderr = &complaint
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }

	// Most verdicts exit with 1, so the exit code matters only when there is no report.
	printed, exit := command.Output()
	if ctx.Err() != nil {
		return report{}, nil, ctx.Err()
	}
	var r report
	err := json.Unmarshal(printed, &r)
	if err != nil || r.Status == "" {
		r = report{answer: answer{Status: "no_report"}}
		printed = fmt.Appendf(printed, "\n%v\n%s", exit, complaint.String())
	}
	return r, printed, nil
}
