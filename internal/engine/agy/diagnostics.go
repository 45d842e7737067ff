package agy

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/util/text"
)

const (
	maxWarnings    = 20
	maxLastLines   = 5
	maxMessageText = 600
)

// report is what agy said beside its records.
type report struct {
	signedOut, timedOut, denied bool
	warnings                    []string
	// first is the first line that names an error; last holds the latest other lines.
	first string
	last  []string
	// quota is the first line that says that quota has run out.
	quota string
	// detail is agy's own account of a model error.
	detail struct {
		Message   string `json:"short_error"`
		Status    string `json:"status"`
		Retryable *bool  `json:"retryable"`
	}
}

// diagnostics gathers a report from a running process. It is safe for concurrent use.
type diagnostics struct {
	// stop ends a process that would otherwise wait for a browser.
	stop func()

	mu     sync.Mutex
	report report
}

// writer returns a stream for stderr.
func (d *diagnostics) writer() *lines.Writer {
	return &lines.Writer{Limit: 1 << 20, Handle: func(l lines.Line) { d.add(string(l.Data)) }}
}

func (d *diagnostics) add(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := &d.report
	if r.signedOut {
		return // what follows holds the sign-in URL
	}
	if r.quota == "" && mentionsQuota(line) {
		r.quota = text.Line(line, maxMessageText)
	}
	if detail, ok := strings.CutPrefix(line, "AGY_ERROR:"); ok {
		_ = json.Unmarshal([]byte(detail), &r.detail) // the plain error line says the same
		return
	}
	line = text.Line(line, maxMessageText)
	lower := strings.ToLower(line)
	switch {
	case strings.HasPrefix(strings.TrimPrefix(lower, "error: "), "authentication required"):
		r.signedOut = true
		d.stop()
	case strings.HasPrefix(lower, "warning:"):
		warning := "agy: " + strings.TrimSpace(line[len("warning:"):])
		if len(r.warnings) < maxWarnings && !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	case strings.HasPrefix(lower, "[agy] print timeout"):
		r.timedOut = true
	case strings.HasPrefix(lower, "jetski: no output produced"):
		r.denied = true
	case r.first == "" && (strings.HasPrefix(lower, "error:") || strings.HasPrefix(lower, "flags provided but not defined")):
		r.first = line
	default:
		r.last = append(r.last[max(0, len(r.last)+1-maxLastLines):], line)
	}
}

// take returns the report so far and begins another.
func (d *diagnostics) take() report {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.report
	d.report = report{}
	return r
}
