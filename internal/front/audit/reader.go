package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

const (
	bundleMark = "Bundle: "
	// maxEvidence bounds the lines of each kind, and maxNames the bundles and the calls, of one transcript.
	maxEvidence = 200
	maxNames    = 5000
)

// findings are what a session's transcripts show.
type findings struct {
	// stored is the folder of the store's bundles.
	stored string

	delegated, fileTool, shellEdit, read bool
	// began is the time of the first delegation, if the transcript gives one.
	began    time.Time
	evidence []string
	counts   map[string]int
	bundles  names
	// calls are the ids of the tool calls whose results are locum's own.
	calls names
}

// call is one use of a tool.
type call struct {
	kind, id, tool, command, path string
	tooLong                       bool
}

// reader reads one file into the findings.
type reader struct {
	*findings
	*scanner
	// place follows each piece of evidence, for a subagent's file.
	place string
	line  int
	cwd   string
	// named are the bundles that this row names in the wrapper's way, and runs the bundles and ids that it names in locum's.
	named, runs names
	// ours is true when this row holds the result of a call to locum.
	ours bool
}

func (f *findings) scan(ctx context.Context, source io.Reader, place string) error {
	r := &reader{findings: f, place: place}
	r.scanner = newScanner(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), r.findNames)
	for more := true; more && ctx.Err() == nil; more = r.nextLine() {
		if r.line++; r.next() != '\n' {
			r.row()
		}
	}
	return cmp.Or(ctx.Err(), r.failure())
}

func (r *reader) note(kind, detail string) {
	if r.counts[kind]++; r.counts[kind] <= maxEvidence {
		r.evidence = append(r.evidence, fmt.Sprintf("line %d: %s%s", r.line, strings.TrimSpace(kind+" "+text.Line(detail, 160)), r.place))
	}
}

func (r *reader) row() {
	r.named, r.runs, r.ours = names{}, names{}, false
	var flat call
	var timestamp string
	before := r.delegated
	r.object(func(key []byte) {
		switch string(key) {
		case "message":
			r.object(func(key []byte) {
				if string(key) == "content" {
					r.array(r.block)
				} else {
					r.other(key)
				}
			})
		case "cwd":
			r.cwd, _ = r.str()
		case "timestamp":
			timestamp, _ = r.str()
		default:
			r.member(&flat, key)
		}
	})
	if r.invalid || r.next() != '\n' {
		r.note("invalid json", "")
	}
	// These rows repeat a call, or quote prompts and files.
	if flat.kind == "call-started" || strings.HasPrefix(flat.kind, "api-request") {
		return
	}
	r.classify(flat)
	if r.delegated && !before {
		r.began, _ = time.Parse(time.RFC3339, timestamp) // without one, no bundle is too old
	}
	if r.ours {
		r.named.list = append(r.named.list, r.runs.list...)
	}
	for _, name := range r.named.list {
		r.bundles.add(name)
	}
	r.bundles.full = r.bundles.full || r.named.full || (r.ours && r.runs.full)
}

func (r *reader) block() {
	var c call
	r.object(func(key []byte) { r.member(&c, key) })
	if c.kind == "tool_use" {
		r.classify(c)
	}
}

func (r *reader) member(c *call, key []byte) {
	switch string(key) {
	case "type":
		c.kind, _ = r.str()
	case "id":
		c.id, _ = r.str()
	case "name", "tool_name":
		c.tool, _ = r.str()
	case "tool_use_id":
		id, _ := r.str()
		r.ours = r.ours || r.calls.has[id]
	case "input", "arguments", "tool_input":
		r.object(func(key []byte) { r.argument(c, key) })
	default:
		r.argument(c, key)
	}
}

func (r *reader) argument(c *call, key []byte) {
	switch string(key) {
	case "command", "cmd":
		command, whole := r.str()
		c.command, c.tooLong = cmp.Or(c.command, command), c.tooLong || !whole
	case "file_path", "path":
		c.path, _ = r.str()
	default:
		r.other(key)
	}
}

func (r *reader) classify(c call) {
	tool := cmp.Or(c.tool, "unknown")
	switch {
	case slices.Contains([]string{"Edit", "MultiEdit", "NotebookEdit", "Write"}, c.tool):
		r.fileTool = true
		r.note("Claude file tool", tool)
	case slices.Contains([]string{"Read", "Grep", "NotebookRead"}, c.tool):
		if !r.isReport(c.path) && inProject(r.cwd, r.cwd, cmp.Or(c.path, ".")) {
			r.read = true
			r.note("Claude read tool", tool)
		}
	case strings.HasPrefix(c.tool, "mcp__") && strings.HasSuffix(c.tool, "locum__delegate"):
		r.delegation(c.id, tool)
	case strings.HasPrefix(c.tool, "mcp__") && strings.HasSuffix(c.tool, "locum__wait"):
		r.calls.add(c.id)
	case c.tooLong:
		r.shellEdit = true
		r.note("Claude shell edit", "via "+tool+": a command too long to read")
	case c.command != "":
		did := inspect(c.command, r.cwd)
		if did.delegates {
			r.delegation(c.id, tool)
		} else if did.waits {
			r.calls.add(c.id)
		}
		if did.edit != "" {
			r.shellEdit = true
			r.note("Claude shell edit", "via "+tool+": "+did.edit)
		}
	}
}

func (r *reader) delegation(id, tool string) {
	r.delegated = true
	r.calls.add(id)
	r.note("agy command via", tool)
}

// isReport reports whether a path holds what a delegation said: a bundle, or the place where Claude Code keeps long output.
func (f *findings) isReport(path string) bool {
	return isEvidence(path) || (f.stored != "" && dirs.Within(f.stored, path)) || (strings.Contains(path, "/projects/") && strings.Contains(path, "/tool-results/"))
}

// isEvidence reports whether a path is in a bundle or a store, which a host may read and land without doing the work.
func isEvidence(path string) bool {
	return strings.Contains(path, ".claude/agy/runs/") || strings.Contains(path, "/delegation-audit/") || strings.HasSuffix(path, "/patch/changes.diff")
}
