// Package check finds a project's checks, runs them and says which files they depend on.
package check

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Check is a shell line, and why it was chosen.
type Check struct {
	Command string `json:"command"`
	Reason  string `json:"reason"`
	// ChosenBy says who wanted it.
	ChosenBy record.Chooser `json:"chosen_by"`
	// Dir is where it runs, relative to the project's root.
	Dir string `json:"dir"`
}

// Plan is what will be run on a patch. It is settled from the base, before the delegate starts.
type Plan struct {
	Checks []Check `json:"checks"`
	// Notes say what was found and passed over, such as a justfile without just.
	Notes []string `json:"notes,omitempty"`

	top      folder
	setup    string
	detected bool
	guards   guards
	// stopping holds the answers of StopsAtFailure.
	stopping map[string]bool
}

// Given is what the user or a config file named. It wins over detection.
type Given struct {
	Commands []string
	Reason   string
	ChosenBy record.Chooser
	// Setup runs at the project's root.
	Setup string
}

// Resolve plans the checks for the tree at root, looking from its folder sub upwards. It runs none of the project's code.
func Resolve(root, sub string, g Given) (Plan, error) {
	return resolve(folder{root: root, dir: ".", lookPath: lookPath}, sub, g)
}

func resolve(top folder, sub string, g Given) (Plan, error) {
	pl := Plan{top: top, setup: strings.TrimSpace(g.Setup), detected: len(g.Commands) == 0, guards: newGuards()}
	start := top.in(sub)
	if filepath.IsAbs(sub) || !filepath.IsLocal(start.dir) {
		return pl, fmt.Errorf("%s is not a folder inside the project", text.Name(sub))
	}
	for _, line := range g.Commands {
		if RunsNothing(line) {
			return pl, errors.New("a check is empty, or only a comment, and would pass any patch: give a command, or use --no-check")
		}
		pl.Checks = append(pl.Checks, Check{Command: line, Reason: g.Reason, ChosenBy: g.ChosenBy, Dir: start.dir})
	}
	for f := range start.upwards() {
		if len(pl.Checks) == 0 {
			pl.detect(f)
		}
	}
	for _, c := range pl.Checks {
		pl.guards.followCheck(top.in(c.Dir), c.Command)
	}
	pl.guards.follow(top, pl.setup)
	pl.stopping = stoppingChecks(top, pl.Checks)
	return pl, nil
}

// detect adds the checks of the best rank that f has.
func (pl *Plan) detect(f folder) {
	var best rank
	for _, d := range detectors {
		if len(pl.Checks) > 0 && (d.rank != language || best != language) {
			return
		}
		found, err := d.detect(f)
		switch {
		case err != nil:
			pl.note("no check was taken from %s", text.Line(err.Error(), 300))
		case found.command == "":
		case found.needs != "" && !f.installed(found.needs):
			pl.note("%s, but %s is not installed, so that check is left out", found.reason, found.needs)
		default:
			best = d.rank
			pl.Checks = append(pl.Checks, Check{Command: found.command, Reason: found.reason, ChosenBy: record.ByDetection, Dir: path.Clean(f.dir)})
		}
	}
}

func (pl *Plan) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(pl.Notes, note) {
		pl.Notes = append(pl.Notes, note)
	}
}
