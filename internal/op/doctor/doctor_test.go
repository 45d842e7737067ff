package doctor

import (
	"slices"
	"testing"

	"github.com/locum/locum/internal/op/doctor/sealcheck"
)

func TestATickNamesOnlyWhatHeld(t *testing.T) {
	type faults = map[sealcheck.Topic][]string
	report := sealcheck.Report{Shells: []string{"zsh"}, Faults: faults{sealcheck.Writes: {"a", "b"}, sealcheck.Connections: {"c"}}}
	strict := sealcheck.Report{Faults: faults{sealcheck.Writes: {"a"}}}
	var got []string
	for _, d := range describeSeal(report, strict) {
		got = append(got, string(d.State)+" "+d.Name+": "+d.Detail)
	}
	want := []string{
		"ok seal: forbidden reads fail",
		"ok inside: temporary files, here-documents (zsh), sockets and clean-up work",
		"error writes: a; b",
		"warning connections: c",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFirstProgram(t *testing.T) {
	for line, want := range map[string]string{
		"pytest -q":                 "pytest",
		"CI=1 ./check.sh | tee log": "./check.sh",
		"cd web && npm test":        "cd",
		"PATH=tools:$PATH lint":     "",
		"gmake test || make test":   "",
		"! grep TODO a.txt":         "",
		"$PYTHON -m pytest":         "",
		"~/bin/check":               "",
		"optional; make test":       "",
		"if true":                   "",
		"A=1":                       "",
	} {
		if got := firstProgram(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
