package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/locum/locum/internal/record"
)

func TestDecodeRefusesWhatTheSchemaLacks(t *testing.T) {
	for args, want := range map[string]string{
		`{"task":"x","command":"y"}`: `unknown field "command"`,
		`{"no_check":true}`:          `unknown field "no_check"`,
		`{"scope":"src"}`:            `"scope" cannot be a JSON string`,
		`{"task":`:                   "do not fit the tool's schema",
	} {
		if err := Decode(json.RawMessage(args), &DelegateArgs{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestArgumentsBecomeAModelsRequest(t *testing.T) {
	for args, want := range map[string]record.Request{
		` `:                                {},
		`null`:                             {},
		`{"task":"x","read_only":true}`:    {Task: "x", ReadOnly: true},
		`{"read_only":false,"scope":null}`: {},
		`{"checks":["c"],"branch":true}`:   {Checking: record.Checking{Checks: []string{"c"}}, Delivery: record.Delivery{Branch: true}},
	} {
		var decoded DelegateArgs
		if err := Decode(json.RawMessage(args), &decoded); err != nil {
			t.Fatal(err)
		}
		want.Dir = "/project"
		want.FromModel = true
		if got, err := (Set{}).Request(t.Context(), "/project", decoded); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v (%v), want %+v", args, got, err, want)
		}
	}
}

func TestASummaryIsShortAndInert(t *testing.T) {
	long := "\x1b[2J" + strings.Repeat("word ", 20_000)
	r := record.Result{ID: "r1", Status: record.ChecksFailed, Answer: long, Error: &long, Bundle: "/bundle"}
	r.ChangedPaths = slices.Repeat([]string{"a\x1b[2J.txt"}, 500)
	r.Checks = []record.Check{{Command: long, Excerpt: long, ChosenBy: record.ByModel}}
	result := Summary(r)
	data, err := json.Marshal(result.Data)
	if err != nil {
		t.Fatal(err)
	}
	for _, shown := range []string{string(data), result.Text} {
		if len(shown) > 8<<10 || strings.Contains(shown, "\x1b") || strings.Contains(shown, `"\u001b`) {
			t.Errorf("the summary has %d bytes, or an escape: %.200q", len(shown), shown)
		}
	}
	for _, want := range []string{`"changed_count":500`, `"chosen_by":"model"`, "/bundle/answer.txt"} {
		if !strings.Contains(string(data), want) {
			t.Errorf("the summary lacks %s", want)
		}
	}
}

func TestASummarySaysWhatToDoNext(t *testing.T) {
	for status, want := range map[record.Status]string{
		record.Queued:       "Call wait with id r1",
		record.PatchReady:   "Nothing is applied yet",
		record.Success:      "There is no patch",
		record.AuthRequired: "Only the user can fix this",
		record.ChecksFailed: "continue r1",
	} {
		if got := Summary(record.Result{ID: "r1", Status: status}).Text; !strings.Contains(got, want) {
			t.Errorf("%s: %q lacks %q", status, got, want)
		}
	}
}

func TestThePagesOfADiffAddUpToIt(t *testing.T) {
	for name, diff := range map[string]string{
		"one short page": "+a\n",
		"many lines":     strings.Repeat("+a line of the patch\n", 3000),
		"one long line":  "+" + strings.Repeat("€", 20_000) + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := record.Result{ID: "r1", Status: record.PatchReady, Patch: new(filepath.Join(t.TempDir(), "changes.diff"))}
			if err := os.WriteFile(*r.Patch, []byte(diff), 0o600); err != nil {
				t.Fatal(err)
			}
			var pages []string
			for more := true; more; {
				result, err := diffPage(r, len(pages)+1)
				if err != nil {
					t.Fatal(err)
				}
				data := result.Data.(map[string]any)
				page := data["diff"].(string)
				if len(page) > pageBytes+utf8.UTFMax || !utf8.ValidString(page) {
					t.Fatalf("page %d has %d bytes, or splits a character", len(pages)+1, len(page))
				}
				pages = append(pages, page)
				more = data["more"].(bool)
			}
			if strings.Join(pages, "") != diff {
				t.Error("the pages differ from the diff")
			}
			_, err := diffPage(r, len(pages)+2)
			if want := fmt.Sprintf("has only %d page", len(pages)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("past the end: got %v, want %q", err, want)
			}
		})
	}
}
