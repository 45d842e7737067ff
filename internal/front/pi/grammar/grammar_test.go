package grammar

import (
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/engine"
)

func TestParse(t *testing.T) {
	for typed, want := range map[string]Line{
		"":                          {},
		"PLAN Pro fix\r\n  it":      {Mode: Plan, Model: "pro-high", Task: "fix\r\n  it"},
		"plan plan the move":        {Mode: Plan, Task: "plan the move"},
		"flash opus is a word":      {Model: "flash-medium", Task: "opus is a word"},
		"sandbox -- continue here":  {Mode: Sandbox, Task: "continue here"},
		"x=1 is wrong in plan mode": {Task: "x=1 is wrong in plan mode"},
		"timeout=2":                 {Timeout: 2 * time.Minute},
		"timeout=5MS":               {Timeout: time.Second},
		"timeout=90m":               {Timeout: 90 * time.Minute},
		" Usage  Sonnet ":           {Subcommand: "usage", Argument: "sonnet"},
		"usage of -x is wrong":      {Task: "usage of -x is wrong"},
		"diff":                      {Subcommand: "diff"},
		"Apply K3F9":                {Subcommand: "apply", Argument: "k3f9"},
		"apply the same fix":        {Task: "apply the same fix"},
		"setup CI":                  {Task: "setup CI"},
		"bridge ON":                 {Subcommand: "bridge", Argument: "on"},

		"Context=Recent\tcontinue Agent=Scout Model=Argon go": {Context: "recent", Continue: true, Agent: "Scout", Model: "Argon", Task: "go"},
	} {
		if got, err := Parse(typed); got != want || err != nil {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", typed, got, err, want)
		}
	}
	for _, typed := range []string{"bridge maybe", "context=all x", "timeout=-1 x", "timeout=1e99 x", "timeout=NaN x", "model= x", "opus model=argon x"} {
		if got, err := Parse(typed); err == nil {
			t.Errorf("Parse(%q) = %+v, want an error", typed, got)
		}
	}
}

var models = engine.ModelList{Models: []engine.Model{{ID: "argon"}, {ID: "neon"}}}

func TestComplete(t *testing.T) {
	for typed, want := range map[string]string{
		"SE":            "sessions|setup",
		"plan s":        "plan sonnet",
		"plan model=a":  "plan model=argon",
		"opus model=":   "",
		"bridge o":      "bridge on|bridge off",
		"usage op":      "usage opus",
		"doctor":        "",
		"plan fix the ": "",
		"plan -- s":     "",
	} {
		var got []string
		for _, c := range Complete(typed, models) {
			got = append(got, c.Value)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("Complete(%q) = %q, want %q", typed, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "plan pro agent=a continue context=recent timeout=1.5h do\nthis", "bridge on", "-- plan", "usage \xff", "model="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		l, err := Parse(typed)
		if err == nil && !strings.HasSuffix(strings.TrimSpace(typed), l.Task) {
			t.Errorf("the task %q is not the end of %q", l.Task, typed)
		}
		if l.Timeout != 0 && l.Timeout < time.Second {
			t.Errorf("%q has the timeout %v", typed, l.Timeout)
		}
		if quoted, err := Parse("-- " + typed); err != nil || quoted != (Line{Task: strings.TrimSpace(typed)}) {
			t.Errorf("after --, %q is %+v, %v", typed, quoted, err)
		}
		for _, c := range Complete(typed, models) {
			if !strings.HasPrefix(strings.ToLower(c.Value), strings.ToLower(typed)) {
				t.Errorf("%q does not complete %q", c.Value, typed)
			}
		}
	})
}
