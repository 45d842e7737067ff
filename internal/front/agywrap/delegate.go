package agywrap

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/op/evidence"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Call is one use of the wrapper.
type Call struct {
	Core *run.Core
	// Dir is what the flags' paths are relative to.
	Dir   string
	Args  []string
	Flags Flags
	Stdin io.Reader
	Watch record.Watcher
}

// Outcome is how a call ended.
type Outcome struct {
	Passed bool
	// Projection and Result are the content of projection.md and result.json.
	Projection string
	Result     any
	// Note is trouble that does not change the result.
	Note error
}

// delegation is a valid call on its way to a bundle.
type delegation struct {
	Call
	Envelope
	id, root, bundle, auditStore string
	started                      time.Time
	files                        *folder

	run record.Result
	// launch is nil if agy never started.
	launch *record.Launch
	ending
}

// Run validates a call, runs it if the flags say so, and writes its bundle. An error means bad input, and no bundle.
func Run(ctx context.Context, call Call) (Outcome, error) {
	d, err := prepare(call)
	if err != nil {
		return Outcome{}, err
	}
	// The first signal ends ctx. A second must not cut the bundle short.
	for _, held := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(held) {
			signal.Notify(make(chan os.Signal, 1), held)
		}
	}

	var out Outcome
	if d.files, err = claim(d.root, d.id); err == nil {
		defer d.files.root.Close()
		out, err = d.fill(ctx)
	}
	if err != nil {
		out = d.crash(err)
	}
	// A reused id's entry belongs to the earlier run.
	if !errors.Is(err, errReused) {
		if err := d.mirror(out.Result.(object)); err != nil {
			out.Note = fmt.Errorf("the result is not in the audit store: %w", err)
		}
	}
	return out, nil
}

func prepare(call Call) (d *delegation, err error) {
	f := call.Flags
	d = &delegation{Call: call, id: f.Get("--run-id"), started: time.Now()}
	if d.Envelope, err = f.envelope(call.Dir, call.Stdin); err != nil {
		return nil, err
	}
	if !f.Has("--run-id") {
		random := make([]byte, 6)
		_, _ = rand.Read(random) // it never fails
		d.id = fmt.Sprintf("%s-%x", d.started.UTC().Format("20060102T150405Z"), random)
	}
	if !validID(d.id) {
		return nil, fmt.Errorf("run_id must be a non-empty path segment, not %s", show(d.id))
	}
	d.root = dirs.Real(from(call.Dir, f.Get("--repo-root")))
	if info, err := os.Stat(d.root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--repo-root %s is not a folder", text.Name(d.root))
	}
	if f.Launches() && os.Getenv("AGY_ACCOUNT_LABEL") == "company" {
		return nil, errors.New("AGY_ACCOUNT_LABEL asks for a second account, and locum has only the one that agy.auth names: unset it")
	}
	d.bundle = filepath.Join(d.root, runsFolder, d.id)
	d.auditStore = config.Expand(call.Dir, cmp.Or(f.Get("--audit-store"), "~/.claude/delegation-audit"))
	return d, nil
}

func validID(id string) bool {
	const longestName = 255
	return strings.TrimSpace(id) != "" && id != "." && id != ".." && !strings.EqualFold(id, ".git") &&
		len(id) <= longestName && !strings.ContainsAny(id, `/\`) && utf8.ValidString(id) && text.Name(id) == id
}

// fill does the work and writes the bundle. result.json comes last, so a bundle that has it is whole.
func (d *delegation) fill(ctx context.Context) (Outcome, error) {
	d.files.json(envelopeFile, d.Envelope)
	// A deleted bundle may have had this id.
	if err := cmp.Or(d.files.err, d.Core.Ledger.NoteExport(d.root, d.id, record.Export{})); err != nil {
		return Outcome{}, err
	}
	var result object
	if d.Flags.Launches() {
		if err := d.delegate(ctx); err != nil {
			return Outcome{}, err
		}
		result = d.writeLaunch()
	} else {
		d.status = record.Success
		result = d.writeValidation()
	}
	out := Outcome{Passed: d.status.Passed(), Projection: d.projection(), Result: result}
	return out, d.seal(out)
}

// bypassVariable keeps the cmux terminal from wrapping agy in a session of its own.
const bypassVariable = "CMUX_AGENT_BYPASS"

func (d *delegation) delegate(ctx context.Context) (err error) {
	req := d.request(d.root)
	req.Labels, req.Env = map[string]string{record.ExportLabel: d.id}, []string{bypassVariable}
	if req.Program = d.Flags.Get("--agy-bin"); strings.Contains(req.Program, "/") {
		req.Program = config.Expand(d.Dir, req.Program)
	}
	if err := os.Setenv(bypassVariable, "1"); err != nil {
		return err
	}
	d.run, err = d.Core.Run(ctx, req, d.Watch)
	if err != nil {
		// The core has no verdict to give, and the wrapper reports that in a bundle like any other ending.
		d.run.Status = record.Error
		d.run.Verified = false
		d.run.Reasons = nil
		d.run.Error = new(err.Error())
	}
	var sent []byte
	if d.run.ID != "" {
		d.launch, err = d.Core.Ledger.Launch(d.run.ID)
		if err != nil {
			return fmt.Errorf("read how agy was started: %w", err)
		}
		// A run that ended early has no prompt.
		sent, _ = os.ReadFile(filepath.Join(d.run.Bundle, record.PromptFile))
	}
	d.files.write(record.PromptFile, cmp.Or(string(sent), d.draftPrompt()))
	d.ending = translate(d.run, d.launch, d.Envelope)
	return nil
}

func (d *delegation) seal(out Outcome) error {
	result := string(encode(out.Result))
	d.files.write(projectionFile, out.Projection)
	d.files.hashes[record.ResultFile] = hashOf(result)
	listing, err := evidence.ListHashes(d.files.hashes)
	d.files.write(record.HashesFile, string(listing))
	if err == nil && d.run.ID != "" {
		err = d.Core.Ledger.NoteExport(d.root, d.id, record.Export{ID: d.run.ID, Digest: hashOf(string(listing))})
	}
	if err := cmp.Or(d.files.err, err); err != nil {
		return err
	}
	d.files.write(record.ResultFile, result)
	return d.files.err
}

// crash reports a bundle that could not be written, and says the same in as much of it as can be.
func (d *delegation) crash(err error) Outcome {
	d.ending = ending{status: bundleFailed, reason: err.Error()}
	if d.run.ID != "" {
		d.reason += fmt.Sprintf("; the run is kept, see \"locum show %s\"", d.run.ID)
	}
	out := Outcome{Projection: d.projection(), Result: object{
		"schema": resultSchema, "run_id": d.id, "bundle_path": d.bundle, "status": d.status, "error": d.reason, "terminal": true,
	}}
	if d.files != nil {
		d.files.write(projectionFile, out.Projection)
		d.files.json(record.ResultFile, out.Result)
	}
	return out
}
