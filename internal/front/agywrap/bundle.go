package agywrap

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// The names in a bundle, beside those that it shares with the store's.
const (
	envelopeFile   = "envelope.json"
	commandFile    = "command.json"
	leaseFile      = "run-lease.json"
	projectionFile = "projection.md"
	checksFile     = "checks.json"
	patchFile      = "diff.patch"
	receiptFile    = "receipt.json"
	resultSchema   = "agy.result.v1"
)

// object is a JSON object, which encodes with sorted keys.
type object map[string]any

// with adds more keys.
func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

// when adds a key that is only there if it is relevant.
func (o object) when(relevant bool, key string, value any) object {
	if relevant {
		o[key] = value
	}
	return o
}

// orNull is nil for a zero value.
func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// list is never null.
func list(items []string) []string { return append([]string{}, items...) }

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000-07:00") }

func (d *delegation) path(name string) string { return filepath.Join(d.bundle, name) }

// draftPrompt stands in for the prompt when none was sent.
func (d *delegation) draftPrompt() string {
	req := d.request(d.root)
	return prompt.Brief{ReadOnly: req.ReadOnly, Instructions: req.Instructions, Scope: req.Scope, Checks: req.Checks, Task: req.Task}.String()
}

func (d *delegation) argv() []string {
	return secret.MaskArguments(slices.Concat([]string{"locum", "agy-delegate"}, d.Args))
}

func (d *delegation) command() object {
	command := object{"validation_only": !d.Flags.Launches(), "agy_launch_planned": d.Flags.Launches(), "source_envelope": nil, "repo_root": d.root}
	return command.when(d.Flags.Has("--envelope"), "source_envelope", from(d.Dir, d.Flags.Get("--envelope")))
}

func (d *delegation) lease() object {
	return object{
		"run_id": d.id, "launch_state": "validation_only", "process_id": nil, "started_at": stamp(d.started), "ended_at": stamp(time.Now()),
		"timeout_seconds": d.TimeoutSeconds, "no_output_seconds": d.NoOutputSeconds, "shutdown": "not_started",
	}
}

func (d *delegation) result() object {
	return object{
		"schema": resultSchema, "status": d.status, "run_id": d.id, "bundle_path": d.bundle, "role": d.Role, "mode": d.Mode,
		"evidence": d.Evidence, "validation_only": !d.Flags.Launches(), "agy_launched": d.launch != nil, "summary": d.summary(),
	}
}

func (d *delegation) writeValidation() object {
	d.files.write(record.PromptFile, d.draftPrompt())
	d.files.json(commandFile, d.command().with(object{"argv": d.argv()}))
	d.files.json(leaseFile, d.lease())
	return d.result()
}

func (d *delegation) writeLaunch() object {
	r, l := d.run, cmp.Or(d.launch, &record.Launch{Argv: []string{}})
	var program any
	if d.launch != nil {
		program = l.Argv[0]
	}
	d.writeOutput()
	changed, patch := list(r.ChangedPaths), any(nil)
	if r.Workspace != "" {
		patch = d.path(patchFile)
		d.files.json("changed-paths.json", object{"base_sha": orNull(r.BaseCommit), "changed_paths": changed})
	}
	logs := object{"resolved_agy": program, "stdout_path": d.path(record.StdoutFile), "stderr_path": d.path(record.StderrFile)}
	changes := object{"clone_path": nil, "changed_paths": changed, "diff_patch": patch, "checks_path": d.path(checksFile)}

	d.files.json(checksFile, d.checks(l.Dir))
	d.files.json(commandFile, d.command().with(object{
		"wrapper_argv": d.argv(), "working_directory": orNull(l.Dir), "agy_argv": secret.MaskArguments(l.Argv),
		"resolved_agy": program, "base_sha": orNull(r.BaseCommit), "clone_path": nil,
	}))
	d.files.json(leaseFile, d.launchLease(l).with(logs))
	d.files.json("git-proof.json", d.gitProof().with(changes))
	return d.result().with(logs).with(changes).with(object{
		"write_disposition": "forensic-only", "answer_path": d.path(record.AnswerFile), "review_lens": orNull(d.lens()),
		"locum_run_id": orNull(r.ID), "locum_status": r.Status, "verified": r.Verified, "warnings": list(r.Warnings),
	}).when(d.launch != nil, "receipt", d.receipt(l)).when(d.reason != "", "error", d.reason).when(d.coerced, "coerced_by", "provenance_required")
}

// writeOutput copies what agy made and printed from the store.
func (d *delegation) writeOutput() {
	r := d.run
	d.files.write(record.AnswerFile, r.Answer)
	var log strings.Builder
	if r.ID == "" {
		d.files.write(record.StdoutFile, "")
		d.files.write(record.StderrFile, "")
	} else {
		d.files.copy(record.StdoutFile, filepath.Join(r.Bundle, record.StdoutFile))
		d.files.copy(record.StderrFile, filepath.Join(r.Bundle, record.StderrFile))
		err := d.Core.Ledger.Events(r.ID, func(e record.Event) {
			if e.FromCore() {
				fmt.Fprintf(&log, "%s %s %s\n", stamp(e.Time), record.Step, text.Line(e.Activity(), 200))
			} else if e.Kind != record.Text && e.Kind != record.Thinking {
				fmt.Fprintf(&log, "%s %s %s\n", stamp(e.Time), e.Kind, text.Line(e.Text+" "+e.Path, 200))
			}
		})
		d.files.err = cmp.Or(d.files.err, err)
	}
	d.files.write("agy.log", log.String())
	if r.Patch != nil {
		d.files.copy(patchFile, *r.Patch)
		// With the images, a copy of this bundle can be audited anywhere.
		d.files.copyTree(record.PatchDir, r.Bundle)
	} else if r.Workspace != "" {
		d.files.write(patchFile, "")
	}
}

func (d *delegation) launchLease(l *record.Launch) object {
	state, shutdown := "launched", "exited"
	switch {
	case d.launch == nil:
		state, shutdown = "not_started", "not_started"
	case l.Stopped && l.ExitCode == 128+int(syscall.SIGKILL):
		shutdown = "killed"
	case l.Stopped:
		shutdown = "terminated"
	}
	class := map[record.Status]string{record.Timeout: "timeout", record.NoOutput: "no_output", record.Cancelled: "die_clean"}[d.run.Status]
	lease := d.lease().with(object{
		"launch_state": state, "shutdown": shutdown, "process_id": orNull(l.PID), "agy_launched": d.launch != nil, "return_code": d.run.ExitCode,
		"status": d.status, "elapsed_seconds": l.Ended.Sub(l.Started).Seconds(), "timeout_class": orNull(class), "working_directory": orNull(l.Dir),
		"stdout_bytes": l.StdoutBytes, "stderr_bytes": l.StderrBytes, "real_agy_verdict": "unproven", "error": orNull(d.reason),
	}).when(d.real, "real_agy_verdict", "real")
	settings, err := d.Core.Settings(d.root)
	silence := int64(time.Duration(settings.Silence).Seconds())
	return lease.when(!d.silenceGiven && err == nil, "no_output_seconds", min(silence, d.TimeoutSeconds))
}

// checks is checks.json. Each command has its own exit code, and "passed" is the core's verdict on them all.
func (d *delegation) checks(cwd string) object {
	r := d.run
	commands := []object{}
	for _, c := range r.Checks {
		commands = append(commands, d.checkCommand(c, cwd))
	}
	checks := object{"required": d.Verification.Required, "passed": nil, "commands": commands, "run_scope": d.Verification.RunScope}
	skipped := ""
	switch {
	case len(commands) == 0:
		skipped = d.skipped()
	case r.Reason().Kind == record.NoTestRan:
		skipped = "the commands ran no test"
	}
	waived := r.Waived(record.StillFailing)
	return checks.
		when(skipped == "" || r.Workspace == "" || r.Status == record.ChecksFailed, "passed", r.Verified).
		when(skipped != "", "skipped_reason", skipped).
		when(len(waived) > 0, "waived_tests", waived).
		when(len(r.Commits) > 0, "rogue_commits", r.Commits).
		when(len(r.OutOfScope) > 0, "out_of_scope_paths", r.OutOfScope)
}

func (d *delegation) checkCommand(c record.Check, cwd string) object {
	output, err := os.ReadFile(c.Log)
	if d.files.err == nil && !errors.Is(err, fs.ErrNotExist) {
		d.files.err = err
	}
	return object{
		"command": c.Command, "cwd": cwd, "shell": true, "timeout_seconds": d.TimeoutSeconds, "timed_out": c.TimedOut, "return_code": c.ExitCode,
		"passed": c.Passed, "started_at": stamp(c.Started), "ended_at": stamp(c.Ended), "stdout": string(output), "stderr": "",
	}.when(c.TimedOut, "return_code", nil).when(c.Setup, "setup", true).when(c.FailsOnBase, "fails_on_base", true)
}

// skipped says why no check ran.
func (d *delegation) skipped() string {
	return cmp.Or(d.skipReason(), "the run had already ended as "+string(d.status))
}

// gitProof has the wrapper's keys that still mean something without a clone.
func (d *delegation) gitProof() object {
	r, entries := d.run, []object{}
	for _, f := range r.Files {
		entries = append(entries, object{"status": " " + strings.ToUpper(f.Change[:1]), "paths": []string{f.Path}})
	}
	return object{
		"schema": "agy.git-proof.v1", "repo_root": d.root, "base_sha": orNull(r.BaseCommit), "clone_created": r.Workspace != "", "clone_error": nil,
		"removed_remotes": []string{}, "live_preflight": nil, "clone_head": orNull(append(list(r.Commits), r.BaseCommit)[0]),
		"clone_post_status": object{"return_code": 0, "entries": entries, "stderr": ""}, "clone_remotes_after": nil,
		"rogue_commits": list(r.Commits), "confinement": orNull(r.Confinement),
	}.when(r.Workspace == "", "clone_error", d.reason)
}

func (d *delegation) receipt(l *record.Launch) object {
	artifact, size := record.AnswerFile, int64(len(d.run.Answer))
	if info, err := d.files.root.Stat(patchFile); err == nil && info.Size() > 0 {
		artifact, size = patchFile, info.Size()
	}
	u := d.run.Usage
	return object{
		"schema": "bridge_receipt.v1", "engine_id": "agy", "variant": d.Model, "model_id": d.run.Model, "transport": "cli",
		"wall_time_s": l.Ended.Sub(l.Started).Seconds(), "bytes_produced": l.StdoutBytes + l.StderrBytes,
		"runner":          object{"pid": l.PID, "argv": secret.MaskArguments(l.Argv), "exit_code": l.ExitCode},
		"receipt_emitter": "agy-delegate", "run_id": d.id, "external_tokens": u.InputTokens + u.OutputTokens + u.CacheReadTokens,
		"output_attestation": object{
			"schema": "output_attestation.v1", "artifact": artifact, "bytes": size, "sha256": d.files.hashes[artifact], "empty": size == 0,
		},
	}
}
