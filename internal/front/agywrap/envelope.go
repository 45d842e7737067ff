// Package agywrap serves the flags, envelopes and bundles of the agy delegation wrapper (agy.delegation.v1).
// It translates an envelope into a request for the core, and the core's result into the wrapper's files.
package agywrap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/locum/locum/internal/util/text"
)

const (
	envelopeSchema = "agy.delegation.v1"
	coder          = "coder"
	reviewer       = "reviewer"
	noWrite        = "no-write"
	patchOnly      = "patch-only"
	// maxSeconds is a year.
	maxSeconds = 365 * 24 * 60 * 60
)

// Envelope is a valid delegation, with its defaults filled in. Its fields are in the order of envelope.json.
type Envelope struct {
	ApplyPolicy        string       `json:"apply_policy"`
	Evidence           string       `json:"evidence"`
	Mode               string       `json:"mode"`
	Model              string       `json:"model"`
	NoOutputSeconds    int64        `json:"no_output_seconds"`
	ProvenanceRequired bool         `json:"provenance_required"`
	ReviewLens         *string      `json:"review_lens"`
	Role               string       `json:"role"`
	Schema             string       `json:"schema"`
	Task               string       `json:"task"`
	TimeoutSeconds     int64        `json:"timeout_seconds"`
	Verification       Verification `json:"verification"`
	WriteSet           []string     `json:"write_set"`

	// silenceGiven is false when NoOutputSeconds is only the default.
	silenceGiven bool
}

// Verification is the caller's checks.
type Verification struct {
	Commands []string `json:"commands"`
	Required bool     `json:"required"`
	RunScope string   `json:"run_scope"`
}

// ParseEnvelope validates the text of an envelope.
func ParseEnvelope(source string) (Envelope, error) {
	if !utf8.ValidString(source) {
		return Envelope{}, errors.New("the envelope is not UTF-8: save it in that encoding")
	}
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	if _, more := decoder.Token(); err == nil && !errors.Is(more, io.EOF) {
		err = errors.New("there is more after its end")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(source[:min(int(syntax.Offset), len(source))], "\n"), err)
	}
	if err != nil {
		return Envelope{}, fmt.Errorf("the envelope is not valid JSON: %w", err)
	}
	values, ok := value.(map[string]any)
	if !ok {
		return Envelope{}, errors.New("the envelope must be a JSON object")
	}
	return validate(values)
}

func validate(values map[string]any) (Envelope, error) {
	f := fields{values: values, err: new(error)}
	f.dropNulls("mode", "review_lens", "apply_policy", "evidence", "verification")
	e := Envelope{Schema: f.choice("schema", envelopeSchema, envelopeSchema), Role: f.choice("role", "", coder, reviewer), Mode: patchOnly}
	if e.Role == reviewer {
		e.Mode = noWrite
	}
	e.Mode = f.choice("mode", e.Mode, noWrite, patchOnly)
	e.Task, e.Model = f.text("task", f.get("task", nil)), f.text("model", f.get("model", "flash"))
	if _, given := values["review_lens"]; given {
		e.ReviewLens = new(f.choice("review_lens", "", lenses()...))
	}
	e.WriteSet = f.list("write_set")
	for i, entry := range e.WriteSet {
		f.want(!path.IsAbs(entry) && !slices.Contains(strings.Split(entry, "/"), ".."),
			"write_set has invalid value %s: it must be a relative path without a '..' segment", show(entry))
		e.WriteSet[i] = f.text(fmt.Sprintf("write_set[%d]", i), path.Clean(entry))
	}
	e.ApplyPolicy = f.choice("apply_policy", "preserve-patch", "preserve-patch")
	e.Evidence = f.choice("evidence", "summary", "minimal", "summary", "full")

	nested, ok := f.get("verification", map[string]any{}).(map[string]any)
	f.want(ok, "verification must be an object")
	v := fields{values: nested, prefix: "verification.", err: f.err}
	e.Verification = Verification{v.list("commands"), v.boolean("required", false), v.choice("run_scope", "clone", "clone", "none")}
	f.want(!e.Verification.Required || len(e.Verification.Commands) > 0, "verification.required needs at least one command in verification.commands")

	e.TimeoutSeconds = f.seconds("timeout_seconds", 900)
	e.NoOutputSeconds = f.seconds("no_output_seconds", min(180, e.TimeoutSeconds))
	_, e.silenceGiven = values["no_output_seconds"]
	f.want(e.NoOutputSeconds <= e.TimeoutSeconds, "no_output_seconds must be less than or equal to timeout_seconds")
	e.ProvenanceRequired = f.boolean("provenance_required", true)
	return e, *f.err
}

// fields reads an object's values, and keeps the first complaint about them.
type fields struct {
	values map[string]any
	prefix string
	err    *error
}

func (f fields) want(ok bool, format string, args ...any) {
	if !ok {
		*f.err = cmp.Or(*f.err, fmt.Errorf(format, args...))
	}
}

func (f fields) dropNulls(keys ...string) {
	for _, key := range keys {
		if f.values[key] == nil {
			delete(f.values, key)
		}
	}
}

func (f fields) get(key string, otherwise any) any {
	if value, given := f.values[key]; given {
		return value
	}
	return otherwise
}

func (f fields) choice(key, otherwise string, choices ...string) string {
	_, given := f.values[key]
	f.want(given || otherwise != "", "%s is required; expected one of: %s", key, strings.Join(choices, ", "))
	value := f.get(key, otherwise)
	s, _ := value.(string)
	retired := ""
	if s == "auto-if-clean" || s == "apply-if-clean" || s == "live" {
		retired = " (that value is retired: land the patch with \"locum apply\")"
	}
	f.want(slices.Contains(choices, s), "%s%s has invalid value %s; expected one of: %s%s", f.prefix, key, show(value), strings.Join(choices, ", "), retired)
	return s
}

func (f fields) text(name string, value any) string {
	s, _ := value.(string)
	f.want(strings.TrimSpace(s) != "", "%s%s must be a non-empty string", f.prefix, name)
	f.want(utf8.ValidString(s) && !strings.Contains(s, "\x00"), "%s%s is not UTF-8 text, or has a NUL in it: save it as plain UTF-8", f.prefix, name)
	return s
}

func (f fields) list(key string) []string {
	items, ok := f.get(key, []any{}).([]any)
	f.want(ok, "%s%s must be a list of non-empty strings", f.prefix, key)
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = f.text(fmt.Sprintf("%s[%d]", key, i), item)
	}
	return list
}

func (f fields) boolean(key string, otherwise bool) bool {
	b, ok := f.get(key, otherwise).(bool)
	f.want(ok, "%s%s must be a boolean", f.prefix, key)
	return b
}

func (f fields) seconds(key string, otherwise int64) int64 {
	value, given := f.values[key]
	if !given {
		return otherwise
	}
	number, _ := value.(json.Number)
	n, err := number.Int64()
	f.want(err == nil && n > 0 && n <= maxSeconds, "%s must be a positive integer of at most %d, not %s", key, maxSeconds, show(value))
	return n
}

// show quotes a string as the wrapper's messages do.
func show(value any) string {
	if s, ok := value.(string); ok {
		return "'" + text.Name(text.Clip(s, 200)) + "'"
	}
	return text.Line(string(encode(value)), 200)
}

// encode returns JSON as a bundle holds it.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // every value here is plain data
	}
	return out.Bytes()
}
