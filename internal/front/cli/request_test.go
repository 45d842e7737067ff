package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/record"
)

// parse returns the request that the arguments of "run" make in dir.
func parse(t *testing.T, dir, line string) (record.Request, error) {
	t.Helper()
	a := &app{dir: dir}
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	var flags runFlags
	a.addRunFlags(cmd, &flags)
	if err := cmd.ParseFlags(strings.Fields(line)); err != nil {
		return record.Request{}, err
	}
	return a.request(cmd, &flags, cmd.Flags().Args())
}

func TestArgumentsBecomeARequest(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "task.md"), []byte("one\r\ntwo\r"), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]record.Request{
		"fix the test":              {Task: "fix the test"},
		"-- --apply is broken":      {Task: "--apply is broken"},
		"--task-file task.md":       {Task: "one\ntwo\n"},
		"--scope {a,b} --scope c":   {Scope: []string{"{a,b}", "c"}},
		"--on last --image a.png":   {On: []string{"last"}, Images: []string{"a.png"}},
		"--read-only":               {ReadOnly: true},
		"--read-only=false":         {Continuation: record.Continuation{Writable: true}},
		"-e pi -m m --effort low":   {Delegate: record.Delegate{Engine: "pi", Model: "m", Effort: "low"}},
		"--command true":            {Delegate: record.Delegate{Engine: record.CommandEngine, Command: "true"}},
		"--command=":                {Delegate: record.Delegate{Engine: record.CommandEngine}},
		"--check a,b --repair 2":    {Checking: record.Checking{Checks: []string{"a,b"}, Repair: 2}},
		"--repair 0":                {Checking: record.Checking{NoRepair: true}},
		"--no-check --apply":        {Consent: record.Consent{NoCheck: true}, Delivery: record.Delivery{Apply: true}},
		"--branch fix":              {Task: "fix", Delivery: record.Delivery{Branch: true}},
		"--branch=fix":              {Delivery: record.Delivery{Branch: true, BranchName: "fix"}},
		"--timeout 5m --silence 9s": {Limits: record.Limits{Timeout: 5 * time.Minute, Silence: 9 * time.Second}},
		"--include i --env E --allow-read r --allow-write w": {Exceptions: record.Exceptions{
			Include: []string{"i"}, Env: []string{"E"}, AllowRead: []string{"r"}, AllowWrite: []string{"w"},
		}},
	} {
		want.Dir = dir
		if got, err := parse(t, dir, line); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v (%v)\nwant %+v", line, got, err, want)
		}
	}
}

func TestArgumentsThatMakeNoRequest(t *testing.T) {
	for line, want := range map[string]string{
		"--task-file task.md words": "there are two tasks",
		"--task-file absent.md":     "read the task",
		"--timeout soon":            "--timeout",
		"--repair many":             "--repair",
	} {
		if _, err := parse(t, t.TempDir(), line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
