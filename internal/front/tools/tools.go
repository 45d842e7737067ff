// Package tools defines, once, the tools that a model gets from locum through MCP and through Pi.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/ledger"
)

// Tool is one thing that a model can call.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// ReadOnly tools change nothing. Destructive ones change the user's files, so hosts ask first.
	ReadOnly, Destructive, Idempotent, OpenWorld bool
	// Call returns an error for bad arguments, and for anything else that keeps it from giving a result.
	Call func(context.Context, Call) (Result, error)
}

// Call is one use of a tool.
type Call struct {
	// Dir is the folder that the host works in.
	Dir  string
	Args json.RawMessage
	// Progress, if set, hears what a run is doing, at most a few times a second and at least every few seconds.
	Progress func(string)
	// Ask, if set, asks a person whether to apply a patch, and reports whether they said yes.
	// A tool returns its error at once and must have changed nothing by then, since the host may repeat the call.
	Ask func(Question) (bool, error)
}

// Question asks whether to apply a patch. Its text is inert.
type Question struct {
	// Subject is the run's id.
	Subject string
	Text    string
}

// Result is a tool's answer. Text and Data each stand alone, since hosts show a model only one of them.
type Result struct {
	Text string
	// Data encodes as a JSON object.
	Data any
	// IsError is true when the tool did not do what was asked. A run that ends badly is a result like any other.
	IsError bool
	// Run is the run that the result is about, if there is one.
	Run *record.Result
}

// Set makes the tools.
type Set struct {
	Core *run.Core
	// Brief is how long delegate waits for its run, and Patience how long any call waits.
	Brief, Patience time.Duration
}

// New returns a set whose waits stay below every host's timeout, of which the shortest is a minute.
func New(core *run.Core) Set {
	return Set{Core: core, Brief: 15 * time.Second, Patience: 45 * time.Second}
}

// Instructions tell a model what the tools are for.
const Instructions = "locum hands a coding task to another agent (agy, Pi, Claude Code, Codex, Gemini CLI, OpenCode) " +
	"in a confined copy of this project, runs the project's checks on the result, and returns a patch. " +
	"Use it when the user asks to delegate, for a second opinion, or for independent tasks side by side: " +
	"delegate, then wait until the run is over, read the diff, and apply. Only apply changes the project's files."

// All returns the tools for a host that works in dir.
func (s Set) All(dir string) []Tool {
	all := []Tool{s.delegateTool(), s.waitTool(), s.diffTool(), s.applyTool(), s.steerTool(), s.cancelTool(), s.runsTool()}
	if godot.Root(dir) != "" {
		all = append(all, s.godotTool())
	}
	return all
}

// Decode reads a call's arguments into v. One that v does not have is an error, never ignored.
func Decode(args json.RawMessage, v any) error {
	if len(bytes.TrimSpace(args)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		err = fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return nil
}

// schema wraps the JSON of some properties.
func schema(properties string, required ...string) json.RawMessage {
	names, _ := json.Marshal(append([]string{}, required...)) // strings always encode
	var compact bytes.Buffer
	if err := json.Compact(&compact, fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, properties, names)); err != nil {
		panic(err)
	}
	return compact.Bytes()
}

const idProperty = `"id": {"type": "string", "description": "Run id, or \"last\""}`

// errNoID is the answer to a call that needs a run and names none.
var errNoID = errors.New("id is required: the runs tool lists them")

// find returns the run that a call names. It must be of the host's project.
func (s Set) find(ctx context.Context, dir, id string) (record.Result, error) {
	if id == "" {
		return record.Result{}, errNoID
	}
	r, err := s.Core.Ledger.Get(ctx, dir, id)
	if err != nil {
		return r, err
	}
	return r, ledger.Here(dir, r)
}

// FindPatch returns the run whose patch a call names. It must be of the host's project, and must have a patch.
func (s Set) FindPatch(ctx context.Context, dir, id string) (record.Result, error) {
	r, err := s.FindWork(ctx, dir, id)
	if err != nil {
		return r, err
	}
	return r, ledger.HasPatch(r)
}

// FindWork is FindPatch, but also takes a run that is still going.
func (s Set) FindWork(ctx context.Context, dir, id string) (record.Result, error) {
	if id == "" {
		return record.Result{}, errNoID
	}
	r, err := s.Core.Ledger.GetPatch(ctx, dir, id)
	if err != nil {
		return r, err
	}
	if err := ledger.Here(dir, r); err != nil || (r.Status.Live() && r.Lead == nil) {
		return r, err
	}
	return r, ledger.HasPatch(r)
}

// finder is find or FindPatch.
type finder func(ctx context.Context, dir, id string) (record.Result, error)

// byID is the Call of a tool whose one argument is a run.
func byID(find finder, do func(context.Context, Call, record.Result) (Result, error)) func(context.Context, Call) (Result, error) {
	return func(ctx context.Context, call Call) (Result, error) {
		var args struct {
			ID string `json:"id"`
		}
		if err := Decode(call.Args, &args); err != nil {
			return Result{}, err
		}
		r, err := find(ctx, call.Dir, args.ID)
		if err != nil {
			return Result{}, err
		}
		return do(ctx, call, r)
	}
}
