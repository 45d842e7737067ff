package agy

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/lines"
	"github.com/locum/locum/internal/record"
)

// replay judges each turn of a process's output, which it reads a byte at a time.
func replay(t testing.TB, stdout, stderr []byte, exitCode int) []engine.Outcome {
	t.Helper()
	d := &diagnostics{stop: func() {}}
	must(t, lines.Read(bytes.NewReader(stderr), d.writer().Handle))
	var outcomes []engine.Outcome
	current := newTurn("", "", func(record.Event) {})
	finish := func() {
		o := current.conclude(d.take(), &exitCode)
		outcomes, current = append(outcomes, o), newTurn(o.Conversation, o.Model, current.emit)
	}
	decode := &decoder{noise: d.add, message: func(m message) {
		if current.take(m); current.result != nil {
			finish()
		}
	}}
	must(t, lines.Read(iotest.OneByteReader(bytes.NewReader(stdout)), decode.line))
	if current.heard || outcomes == nil {
		finish()
	}
	return outcomes
}

func TestCaptures(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		stdout, stderr string
		exitCode       int
		status         record.Status
		answer         string
		input, output  int64
	}{
		{"01-two-turns.ndjson", "", 0, record.Success, "TWO", 15563, 23},
		{"02-subagents.ndjson", "", 0, record.Success, "Here are the contents", 47841, 308},
		{"03-write-and-command.ndjson", "", 0, record.Success, "terminé.", 13895, 627},
		{"04-write-denied.ndjson", "", 0, record.Denied, "", 13869, 306},
		{"05-mcp-tool.ndjson", "", 0, record.Success, "ECHO_AGY_OK:hello-from-agy", 1519, 75},
		{"06-interrupted.ndjson", "", 1, record.Interrupted, "", 10688, 41},
		{"07-retried-stream.ndjson", "", 0, record.Success, "Finished.", 11, 7},
		{"08-print-timeout.ndjson", "08-print-timeout.stderr", 3, record.Timeout, "Finished.", 22, 14},
		{"09-quota.ndjson", "09-quota.stderr", 3, record.QuotaExhausted, "", 0, 0},
		{"10-signed-out.json", "10-signed-out.stderr", 1, record.AuthRequired, "", 0, 0},
		{"10-signed-out.json", "", 1, record.AuthRequired, "", 0, 0},
		{"", "14-models-signed-out.stderr", 1, record.AuthRequired, "", 0, 0},
		{"", "15-api-401.stderr", 3, record.AuthRequired, "", 0, 0},
	} {
		var stdout, stderr []byte
		if c.stdout != "" {
			stdout = capture(t, c.stdout)
		}
		if c.stderr != "" {
			stderr = capture(t, c.stderr)
		}
		outcomes := replay(t, stdout, stderr, c.exitCode)
		o := outcomes[len(outcomes)-1]
		if statusOf(o) != c.status || !strings.HasPrefix(o.Answer, c.answer) || (c.answer == "") != (o.Answer == "") ||
			o.Usage.InputTokens != c.input || o.Usage.OutputTokens != c.output || o.Afresh || (o.Failure != nil && o.Failure.Transient) {
			t.Errorf("%s: outcome = %+v, failure = %+v", c.stdout, o, o.Failure)
		}
		if c.status == record.QuotaExhausted {
			equal(t, "hours to the reset", int(time.Until(o.Failure.Resets).Hours()), 2)
		}
	}
}

const (
	textStep   = `{"event":"step_update","step_update":{"step_index":1,"step_type":"agent_response","text_delta":"hi\n"}}` + "\n"
	goodResult = `{"event":"result","result":{"conversation_id":"c","status":"SUCCESS","response":"hi\n","usage":{},"extra":[{}]}}`
)

func TestOddStreams(t *testing.T) {
	t.Parallel()
	var pretty bytes.Buffer
	must(t, json.Indent(&pretty, []byte(goodResult), "", "  "))
	for _, c := range []struct {
		stdout, stderr string
		exitCode       int
		status         record.Status
		says           string
	}{
		{goodResult, "", 0, record.Success, "hi"},
		{pretty.String(), "", 0, record.Success, "hi"},
		{"{\n\"cut\": [\n" + textStep + goodResult, "", 0, record.Success, "hi"},
		{`{"event":"result","result":{"status":"SUCCESS","structured_output":{"a":1}}}`, "", 0, record.Success, `{"a":1}`},
		{`{"event":"result","result":{"status":"WAITING","response":"hi"}}`, "", 0, record.Error, "WAITING"},
		{`{"event":"result","result":{"status":"SUCCESS","response":"hi","finished_reason":"new"}}`, "", 0, record.Error, "new"},
		{`{"event":"result","result":{"status":"SUCCESS","response":"hi","denied_actions":["x"]}}`, "", 0, record.Denied, "approval"},
		{textStep + goodResult, "[agy] print timeout after 5s", 0, record.Timeout, "time"},
		{textStep + goodResult, "error: Quota reached.\n[agy] print timeout after 5s", 0, record.QuotaExhausted, "Quota reached"},
		{textStep, "error: retrying\nRESOURCE_EXHAUSTED (code 429)\n[agy] print timeout after 5s", 3, record.QuotaExhausted, "429"},
		{textStep, "", 0, record.NoOutput, "without an answer"},
		{"CLI error: bubbletea", "", 0, record.NoOutput, "bubbletea"},
		{"", "flags provided but not defined: -settings\nUsage of agy:", 2, record.Error, "agy update"},
		{"", "panic: \x1b[2Jboom", 2, record.Error, `\x1b[2Jboom`},
	} {
		o := replay(t, []byte(c.stdout), []byte(c.stderr), c.exitCode)[0]
		equal(t, c.stdout+c.stderr, statusOf(o), c.status)
		if o.Failure != nil {
			o.Answer = o.Failure.Message
		}
		contains(t, o.Answer, c.says)
	}
}

func TestOversizedResultEndsTheTurn(t *testing.T) {
	t.Parallel()
	current := newTurn("", "", func(record.Event) {})
	decode := &decoder{message: current.take}
	w := lines.Writer{Limit: 1 << 10, Handle: decode.line}
	long := strings.Repeat("x", 1<<11)
	_, err := w.Write([]byte(strings.Replace(textStep, "hi", long, 1) + strings.Replace(goodResult, "hi", long, 1) + "\n"))
	must(t, err)
	o := current.conclude(report{}, nil)
	contains(t, o.Failure.Message, "too long")
	equal(t, "warnings", len(o.Warnings), 1)
}

func FuzzStream(f *testing.F) {
	f.Add([]byte(textStep+goodResult), []byte("warning: x\nAGY_ERROR: {\"retryable\":true}"))
	f.Add([]byte("{\n\"status\": \"SUCCESS\",\n\"response\": \"a\"\n}"), []byte("error: quota reached. Resets in 1d2h"))
	f.Fuzz(func(t *testing.T, stdout, stderr []byte) {
		for _, o := range replay(t, stdout, stderr, 0) {
			if o.Failure == nil && (o.Answer == "" || len(o.DeniedActions) > 0) {
				t.Errorf("a success without an answer, or with a denial: %+v", o)
			}
			if o.Failure != nil && (o.Failure.Transient && o.Worked || strings.Contains(o.Failure.Message, "\x1b")) {
				t.Errorf("a retry after work, or a raw escape: %+v", o.Failure)
			}
			must(t, checkValue("conversation id", o.Conversation))
		}
	})
}
