package verify

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/variables"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/lists"
)

// wantList gathers what one check lacked, with one entry for each need.
type wantList []verdict.Want

// of returns the entry for a need, which it adds if need be. The pointer is good until the next call.
func (l *wantList) of(need record.Need) *verdict.Want {
	i := slices.IndexFunc(*l, func(w verdict.Want) bool { return w.Need == need })
	if i < 0 {
		i = len(*l)
		*l = append(*l, verdict.Want{Need: need})
	}
	return &(*l)[i]
}

// wants returns what a check's tests read or complained of, and did not get in box.
func (v *Verifier) wants(box *sandbox.Box, c check.Check, trial record.Trial) []verdict.Want {
	if c.Gate {
		return nil
	}
	given := v.givenVariables()
	var wants wantList
	for _, m := range v.shell.mentions {
		if m.Reader == variables.Build || !concerns(m, c) {
			continue
		}
		for _, need := range needsOf(box, m.Name, given) {
			want := wants.of(need)
			want.Files = append(want.Files, m.File)
			want.Shared = want.Shared || m.Reader == variables.Support
		}
	}

	needsIn := func(output string) []record.Need {
		needs := box.NeedsIn(output)
		for _, name := range variables.Among(output, v.shell.candidates) {
			// A name such as DEBUG is an ordinary word in output.
			if strings.Contains(name, "_") || slices.Contains(given, name) {
				needs = lists.Union(needs, needsOf(box, name, given))
			}
		}
		return needs
	}
	unpassed := lists.Filter(trial.Report.Tests, func(t record.Test) bool { return t.Outcome != record.TestPassed && t.Cause != nil })
	for _, t := range unpassed[:min(len(unpassed), explainedFailures)] {
		for _, need := range needsIn(t.Cause.Message) {
			want := wants.of(need)
			want.Tests = append(want.Tests, t.ID())
		}
	}
	if !trial.Check.Passed {
		for _, need := range needsIn(trial.Check.Excerpt) {
			wants.of(need).InOutput = true
		}
	}
	return wants
}

// concerns reports whether a file is in a check's folder, or supports the tests from a folder above it.
func concerns(m variables.Mention, c check.Check) bool {
	within := func(dir, name string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }
	return within(c.Dir, m.File) || (m.Reader == variables.Support && within(path.Dir(m.File), c.Dir))
}

// needsOf returns what keeps a variable from working in box as it does in the user's shell.
func needsOf(box *sandbox.Box, name string, given []string) []record.Need {
	var needs []record.Need
	if !slices.Contains(given, name) {
		needs = append(needs, record.Need{Kind: record.VariableWithheld, Name: name})
	}
	if value := os.Getenv(name); box.Hides(value) {
		needs = append(needs, record.Need{Kind: record.PathWithheld, Name: value})
	}
	service, found := variables.ServiceOf(name, os.Getenv)
	if !found || box.Reaches(hosts.Host{Name: service.Host, Port: service.Port}, service.Web) {
		return needs
	}
	if service.Local() || service.Web {
		return append(needs, record.Need{Kind: record.HostWithheld, Name: service.String()})
	}
	return append(needs, record.Need{Kind: record.NetworkWithheld, Name: service.String()})
}
