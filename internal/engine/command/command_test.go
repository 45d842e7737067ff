package command

import (
	"os"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	et "github.com/locum/locum/internal/engine/enginetest"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func TestShellLines(t *testing.T) {
	box, err := sandbox.New(sandbox.Off, sandbox.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	prompt := engine.Prompt{Text: strings.Repeat("x", 2<<20)}
	for line, want := range map[string]et.Verdict{
		"wc -c":                      {Says: "2097152"},
		"true":                       {},
		"echo 401 broke >&2; exit 7": {Status: record.Error, Says: "exit code 7: 401 broke"},
		"-x":                         {Status: record.Error, Says: "exit code 127"},
	} {
		et.Play(t, New(), box, engine.Options{Command: line}, prompt).Want(t, want)
	}
	flood := et.Play(t, New(), box, engine.Options{Command: "echo first; yes | head -c 50000000; echo last"}, prompt).Answer
	if len(flood) > 2<<20 || !strings.HasPrefix(flood, "first") || !strings.HasSuffix(flood, "last") || !strings.Contains(flood, "bytes left out") {
		t.Errorf("the answer has %d bytes, and begins %.20q", len(flood), flood)
	}
}
