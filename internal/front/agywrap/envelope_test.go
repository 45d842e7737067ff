package agywrap

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// defaults is the envelope of {"role": "coder", "task": "t"}.
const defaults = `{"apply_policy":"preserve-patch","evidence":"summary","mode":"patch-only","model":"flash","no_output_seconds":180,
"provenance_required":true,"review_lens":null,"role":"coder","schema":"agy.delegation.v1","task":"t","timeout_seconds":900,
"verification":{"commands":[],"required":false,"run_scope":"clone"},"write_set":[]}`

// wantEnvelope compares with the defaults plus some members, or with the start of an error.
func wantEnvelope(t *testing.T, input string, got Envelope, err error, want string) {
	t.Helper()
	if want != "" && want[0] != '"' {
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got error %v, want %s", input, err, want)
		}
		return
	}
	var golden, have map[string]any
	for text, into := range map[string]*map[string]any{defaults: &golden, string(encode(got)): &have} {
		if err := json.Unmarshal([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	if err := json.Unmarshal([]byte("{"+want+"}"), &golden); err != nil {
		t.Fatal(err)
	}
	if err != nil || !reflect.DeepEqual(have, golden) {
		t.Errorf("%s: got %v, %v; want %v", input, have, err, golden)
	}
}

func rules(t testing.TB) (rows [][2]string) {
	data, err := os.ReadFile("testdata/envelopes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if members, want, ok := strings.Cut(line, " =>"); ok {
			rows = append(rows, [2]string{`{"role": "coder", "task": "t", ` + members + "}", strings.TrimSpace(want)})
		}
	}
	return rows
}

func TestEnvelopeRules(t *testing.T) {
	for _, row := range append(rules(t), [][2]string{
		{`{"task": "t"}`, "role is required"},
		{`{"role": "coder"}`, "task must be a non-empty string"},
		{`[]`, "the envelope must be a JSON object"},
		{``, "the envelope is not valid JSON"},
		{"{\n\"role\": ,}", "the envelope is not valid JSON: line 2"},
		{`{"role": "coder", "task": "t"} {}`, "the envelope is not valid JSON: there is more"},
		{"{\"role\": \"coder\", \"task\": \"caf\xe9\"}", "the envelope is not UTF-8"},
	}...) {
		got, err := ParseEnvelope(row[0])
		wantEnvelope(t, row[0], got, err, row[1])
	}
}

func TestFlags(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"saved.md":   "\ufeffcafé\r\n日本\r\n",
		"utf16.md":   "\xff\xfeh\x00\xe9\x00",
		"latin1.md":  "caf\xe9",
		"saved.json": "\ufeff{\r\n\"role\": \"coder\",\r\n\"task\": \"café\"\r\n}\r\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"--task|t":                           "",
		"--task=a=b|--task|--task=t":         "argument --task: expected one argument",
		"--task=a=b":                         `"task":"a=b"`,
		"--task|- a list":                    `"task":"- a list"`,
		"--task|-x":                          "argument --task: expected one argument",
		"--task|x|--task-f|saved.md":         `"task":"café\n日本\n"`,
		"--task-file|utf16.md":               `"task":"hé"`,
		"--task-file|latin1.md":              "task is not UTF-8",
		"--task-file|-":                      `"task":"piped"`,
		"--task-file|gone":                   "read the task",
		"--env|saved.json|--role|nonsense":   `"task":"café"`,
		"--role|coder":                       "--task or --task-file is required",
		"--tas|t":                            "ambiguous option: --tas could match --task, --task-file",
		"--task|t|--ro=reviewer|--d":         `"role":"reviewer","mode":"no-write"`,
		"--task|t|--w|a|--write-set=./b/":    `"write_set":["a","b"]`,
		"--task|t|--no-prov":                 `"provenance_required":false`,
		"--task|t|--no-prov|--prov":          "",
		"--task|t|--timeout-seconds|60":      `"timeout_seconds":60,"no_output_seconds":60`,
		"--task|t|--no-o|5":                  `"no_output_seconds":5`,
		"--task|t|--timeout-seconds|-1":      "timeout_seconds must be a positive integer",
		"--task|t|--timeout-seconds|1.5":     "argument --timeout-seconds: invalid int value: '1.5'",
		"--task|t|--launch-agy=yes":          "argument --launch-agy: ignored explicit argument 'yes'",
		"--task|t|extra":                     "unrecognized arguments: extra",
		"--task|t|--mode|auto-if-clean":      "mode has invalid value 'auto-if-clean'",
		"--task|t|--verification-run-s|live": "verification.run_scope has invalid value 'live'",
		"--task|t|--verification-c|a|--verification-c|b|--verification-req": `"verification":{"commands":["a","b"],"required":true,"run_scope":"clone"}`,
	} {
		var got Envelope
		flags, err := ParseFlags(strings.Split(line, "|"))
		if err == nil {
			got, err = flags.envelope(dir, strings.NewReader("piped"))
		}
		wantEnvelope(t, line, got, err, want)
	}
}

func TestEachLensIsAnInstruction(t *testing.T) {
	for lens, word := range map[string]string{
		"null": "Try to break it", `"adversarial"`: "Try to break it", `"quality"`: "maintain", `"scope-gap"`: "what was asked", `"security-ops"`: "trust boundary",
	} {
		e, err := ParseEnvelope(`{"role": "reviewer", "task": "t", "review_lens": ` + lens + "}")
		if got := e.request("/").Instructions; err != nil || !strings.Contains(got, word) {
			t.Errorf("%s: %v: %s", lens, err, got)
		}
	}
}

func TestOnlyAGivenSilenceLimitStopsAgy(t *testing.T) {
	for members, want := range map[string]time.Duration{"": 0, `, "no_output_seconds": 180`: 3 * time.Minute} {
		e, err := ParseEnvelope(`{"role": "coder", "task": "t"` + members + "}")
		if got := e.request("/").Silence; err != nil || got != want {
			t.Errorf("%q: %v, %v", members, got, err)
		}
	}
}

// What is accepted stays inside the project, and is accepted again as envelope.json.
func FuzzEnvelope(f *testing.F) {
	for _, row := range rules(f) {
		f.Add(row[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := ParseEnvelope(source)
		if err != nil {
			return
		}
		if slices.ContainsFunc(e.WriteSet, func(path string) bool { return !filepath.IsLocal(path) }) {
			t.Errorf("write set %q", e.WriteSet)
		}
		if again, err := ParseEnvelope(string(encode(e))); err != nil || string(encode(again)) != string(encode(e)) {
			t.Errorf("%s came back as %s, %v", encode(e), encode(again), err)
		}
	})
}
