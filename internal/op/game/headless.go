package game

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/op/exec"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/usage"
)

// ServeCommand is the hidden argument with which locum runs Godot inside a workspace.
const ServeCommand = "__godot"

// Headless checks the Godot project that holds request.Dir.
func Headless(ctx context.Context, core *run.Core, request godot.Request) (godot.Report, error) {
	request.Play = false
	request, err := resolve(request)
	if err != nil {
		return godot.Report{}, err
	}
	report, err := runGodot(ctx, core, request, func(godot.Report) {})
	if ctx.Err() != nil {
		return report, context.Cause(ctx)
	}
	return report, err
}

// resolve makes a request start at its project's root, and refuses a bad one.
func resolve(request godot.Request) (godot.Request, error) {
	project, err := godot.Open(dirs.Real(request.Dir))
	if err != nil {
		return request, usage.Wrap(err)
	}
	request.Dir = project.Root
	if request.Scene != "" {
		request.Scene, err = project.Scene(request.Scene)
		if err != nil {
			return request, usage.Wrap(err)
		}
	}
	return request, usage.Wrap(request.Validate())
}

// runGodot carries out a request in a workspace: the one that this process is in, or else a new copy of the project.
func runGodot(ctx context.Context, core *run.Core, request godot.Request, watch func(godot.Report)) (godot.Report, error) {
	if confine.Inside() {
		return godot.Run(ctx, sandbox.Nested(request.Dir), request, watch), nil
	}
	// The request goes in as data, because a path in a command's arguments would be made readable.
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(request); err != nil {
		return godot.Report{}, fmt.Errorf("encode the request: %w", err)
	}
	reports, reportsEnd := io.Pipe()
	lastReport := make(chan godot.Report)
	go func() { lastReport <- follow(reports, watch) }()

	var complaint godot.Log
	command := launch.Command{Path: "locum", Args: []string{ServeCommand}, Stdin: &encoded, Stdout: reportsEnd, Stderr: &complaint}
	_, err := exec.Run(ctx, core, exec.Request{Dir: request.Dir, AsCheck: true, Command: command})
	reportsEnd.Close()
	last := <-lastReport
	complaint.Flush()
	if err == nil && (last.State == "" || !last.State.Over()) {
		err = fmt.Errorf("locum ended early in Godot's workspace: %s", complaint.Output())
	}
	return last, err
}

// follow passes on each report of a Godot that is still running, and returns the last report.
func follow(reports io.ReadCloser, watch func(godot.Report)) godot.Report {
	defer reports.Close()
	var last godot.Report
	decoder := gob.NewDecoder(reports)
	for {
		var r godot.Report
		if decoder.Decode(&r) != nil {
			return last
		}
		last = whole(r)
		if !last.State.Over() {
			watch(last)
		}
	}
}

// whole gives a report that came through gob its empty lists back.
func whole(r godot.Report) godot.Report { return r.In(r.State, "%s", r.Summary) }

// Serve is the end of runGodot that is in the workspace dir.
func Serve(ctx context.Context, dir string, in io.Reader, out io.Writer) error {
	if !confine.Inside() {
		return usage.Errorf("this command is locum's own: use \"locum godot\"")
	}
	var request godot.Request
	if err := gob.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("read the request: %w", err)
	}
	request.Dir = dir
	encoder := gob.NewEncoder(out)
	// If a report cannot be sent, neither can the last one, and that failure is returned.
	last := godot.Run(ctx, sandbox.Nested(dir), request, func(r godot.Report) { _ = encoder.Encode(r) })
	return encoder.Encode(last)
}
