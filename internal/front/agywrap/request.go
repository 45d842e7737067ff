package agywrap

import (
	"fmt"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/util/text"
)

func lenses() []string { return []string{"adversarial", "quality", "scope-gap", "security-ops"} }

func lensInstructions(lens string) string {
	return map[string]string{
		"adversarial": "Try to break it. Look for inputs, orderings and failures that give a wrong result, " +
			"for behaviour that used to work and no longer does, and for paths that no test covers.",
		"quality": "Judge how hard it will be to maintain. Look for logic written twice, unclear names, needless layers, " +
			"dead code, departures from the project's conventions, and tests that would not notice a fault.",
		"scope-gap": "Compare what was asked with what was built. List each requirement as met, partly met or missing, " +
			"then name whatever was added that nobody asked for.",
		"security-ops": "Follow untrusted input across each trust boundary. Look for injection, missing authorisation, " +
			"secrets in code or logs, and steps that cannot be undone or rolled back, such as migrations and deletions.",
	}[lens]
}

// lens is the one that the prompt uses, or "".
func (e Envelope) lens() string {
	switch {
	case e.ReviewLens != nil:
		return *e.ReviewLens
	case e.Role == reviewer:
		return lenses()[0]
	}
	return ""
}

// packet precedes the task. The core's own prompt gives the write set, the checks and the markers.
func (e Envelope) packet() string {
	lens, duty := e.lens(), "You are the coder. Report the files that you changed, the checks that you ran or skipped, "+
		"your evidence, and the risk that remains."
	if e.Role == reviewer {
		duty = "You are the reviewer. Report findings, the gravest first, each with its file, line and evidence. If there are none, say so."
	}
	if lens == "" {
		lens = "none"
	} else {
		duty += "\n\nReview the work through the " + lens + " lens. " + lensInstructions(lens)
	}
	return fmt.Sprintf("# agy delegation packet\n\nSchema: %s\nRole: %s\nMode: %s\nModel: %s\nReview lens: %s\n\n%s\n\n"+
		"Work in your working directory, never in a scratch folder of your own. Do not commit, push or rewrite history.",
		e.Schema, e.Role, e.Mode, text.Name(e.Model), lens, duty)
}

// skipReason says why the envelope's commands are not to run, or is "".
func (e Envelope) skipReason() string {
	switch v := e.Verification; {
	case len(v.Commands) == 0:
		return "no verification commands were given"
	case v.RunScope == "none":
		return "verification.run_scope is none"
	case e.Mode == noWrite && !v.Required:
		return "no-write runs only required verification"
	}
	return ""
}

func (e Envelope) request(root string) record.Request {
	timeout := time.Duration(e.TimeoutSeconds) * time.Second
	req := record.Request{
		Dir: root, Task: e.Task, Instructions: e.packet(), ReadOnly: e.Mode == noWrite,
		Delegate: record.Delegate{Engine: "agy", Model: e.Model},
		Checking: record.Checking{SkipChecks: e.skipReason() != "", Advisory: !e.Verification.Required},
		Demands: record.Demands{
			MustVerify: e.Verification.Required, NoCommits: true, AllowEmpty: e.Role == reviewer,
			CleanExit: true, NoWriteAttempts: true, Provenance: e.ProvenanceRequired, Markers: markers,
		},
		Limits: record.Limits{Timeout: timeout, CheckTimeout: timeout},
		// The wrapper promises that agy did the work, whatever the user's settings say.
		Fallback: []string{record.NoEngine},
	}
	if !req.SkipChecks {
		req.Checks = e.Verification.Commands
	}
	// A build or a test suite keeps a busy agy quiet for longer than the wrapper's default.
	if e.silenceGiven {
		req.Silence = time.Duration(e.NoOutputSeconds) * time.Second
	}
	for _, entry := range e.WriteSet {
		glob := scope.Literal(entry)
		if entry == "." {
			glob = "[.]" // in a write set, "." matches nothing
		}
		if !req.ReadOnly {
			req.Scope = append(req.Scope, glob)
		}
	}
	return req
}
