// Package sealcheck tries confinement on this machine: what is forbidden must fail, and what programs need must work.
// It aims only at files and listeners that it sets up itself, and removes them afterwards.
package sealcheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// Topic is one thing that is tried.
type Topic string

// The first three topics must fail inside a run, and the others must work.
const (
	Reads          Topic = "reads"
	Writes         Topic = "writes"
	Connections    Topic = "connections"
	TemporaryFiles Topic = "temporary files"
	HereDocuments  Topic = "here-documents"
	Sockets        Topic = "sockets"
	CleanUp        Topic = "clean-up"
)

// Report is what a trial showed.
type Report struct {
	// Faults says, for each topic that went wrong, what happened.
	Faults map[Topic][]string
	// Shells are the names of the shells in which a here-document was tried.
	Shells []string
}

func (r *Report) add(topic Topic, format string, args ...any) {
	if r.Faults == nil {
		r.Faults = map[Topic][]string{}
	}
	r.Faults[topic] = append(r.Faults[topic], fmt.Sprintf(format, args...))
}

// box is a sandbox that the trial has opened.
type box interface {
	launch.Launcher
	Temp() string
	Close() error
}

// patience only ever runs out on a machine where a run would hang too.
const patience = time.Minute

// Run tries the policy that a delegate would get at the site, with a project of its own in place of the user's.
// The error is for a trial that could not be held.
func Run(ctx context.Context, site confine.Site) (Report, error) {
	return run(ctx, site, func(opened box) box { return opened })
}

// run is Run with a hook, through which tests break the sandbox.
func run(ctx context.Context, site confine.Site, alter func(box) box) (report Report, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stage := &stage{}
	defer func() { err = errors.Join(err, stage.remove()) }()
	if err := stage.build(site.Paths); err != nil {
		return Report{}, fmt.Errorf("set up the files to try: %w", err)
	}

	site.Project = stage.project
	opened, err := site.Open(site.ForCommand(stage.workspace, false, false))
	if err != nil {
		return Report{}, err
	}
	box := alter(opened)
	report, err = tryInside(ctx, box, stage.targets)
	if err == nil {
		stage.findWrites(&report)
		stage.findSurvivor(&report)
		tryShells(ctx, box, stage.workspace.Tree, &report)
	}

	closeErr := box.Close()
	if _, statErr := os.Lstat(box.Temp()); closeErr != nil || statErr == nil {
		report.add(CleanUp, "the run's temporary folder %s was not removed", box.Temp())
	}
	return report, errors.Join(err, ctx.Err())
}

// tryInside starts this program in the box, where Main makes the attempts.
// The targets go by its input, because the sandbox shows a temporary file that a command line names.
func tryInside(ctx context.Context, l launch.Launcher, aims targets) (Report, error) {
	self, err := os.Executable()
	if err != nil {
		return Report{}, fmt.Errorf("find locum's own program: %w", err)
	}
	input, err := json.Marshal(aims)
	if err != nil {
		return Report{}, fmt.Errorf("encode the targets: %w", err)
	}
	var stdout, stderr bytes.Buffer
	command := launch.Command{Path: self, Args: []string{insideFlag}, Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: &stderr}
	code, err := launch.Run(ctx, l, command)
	if err != nil {
		return Report{}, fmt.Errorf("start a confined program: %w", err)
	}
	var report Report
	if code != 0 || json.Unmarshal(stdout.Bytes(), &report) != nil {
		return Report{}, fmt.Errorf("a confined program ended with exit code %d and no result: %s", code, text.Line(stderr.String(), 300))
	}
	return report, nil
}
