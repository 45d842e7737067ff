package wording

import (
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// supply returns the flag that gives the checks something that they lack.
func supply(need record.Need) string {
	switch need.Kind {
	case record.HostWithheld:
		return "--allow-host " + need.Name
	case record.NetworkWithheld:
		return "--network host"
	case record.PathWithheld:
		return "--allow-read " + text.ShellWord(need.Name)
	}
	if secret.OpensModel(need.Name) {
		// --env keeps a model's key from the checks.
		return "--check-env " + need.Name
	}
	return "--env " + need.Name
}

// ranWithout words a reason that names what the tests did not get.
func ranWithout(r record.Reason) string {
	lack := "the tests ran without " + text.List(r.Names, 5)
	if r.Waived {
		return lack
	}
	var remedies []string
	for _, name := range r.Names[:min(len(r.Names), 5)] {
		remedies = lists.Union(remedies, []string{supply(record.Need{Kind: r.Kind, Name: name})})
	}
	return lack + ": supply that with " + text.Inert(strings.Join(remedies, " ")) + " or \"locum init\", or dismiss it with `checks.without`"
}
