// Package check finds a project's checks, runs them and says which files they depend on.
package check

import (
	"errors"
	"fmt"
	"iter"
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
	// Gate is true for a type check, linter or format check that was found in the project's CI.
	// A gate is left out if it cannot pass on the base, and passing it shows nothing about the tests.
	Gate bool `json:"gate,omitempty"`
	// Lacks says what has to be installed before it is likely to run, and how. It is empty if nothing is known to be missing.
	Lacks string `json:"lacks,omitempty"`

	// language is that of the code which a detected check tests. It is empty if the check may test any.
	language language
	// coveredBy is the folder of a workspace whose own check includes this one, or "".
	coveredBy string
}

// Label names a check for a reader, with its folder unless that is the root.
func (c Check) Label() string {
	if c.Dir == "." {
		return c.Command
	}
	return c.Command + " in " + text.Name(c.Dir)
}

func (c Check) same(other Check) bool { return c.Command == other.Command && c.Dir == other.Dir }

// Plan is what will be run on a patch. All of it comes from the base, before the delegate starts.
type Plan struct {
	// Checks run on every patch. For adds those that one patch calls for.
	Checks []Check `json:"checks"`
	// Notes say what was found and passed over, such as a justfile without just.
	Notes []string `json:"notes,omitempty"`
	// Projects are all that detection found in the tree, each after those around it. There are none when checks are given.
	Projects []*Project `json:"projects,omitempty"`
	// Unchecked are the changed files whose check cannot run. Only For finds them.
	Unchecked []Unchecked `json:"unchecked,omitempty"`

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
	// List, if set, spares detection from reading the tree's folders.
	List Listing
	// OnlyAtStart leaves out all projects but those around the folder where the user works. It is for a plan whose checks never run.
	OnlyAtStart bool
	// Original is the user's own folder, of which the tree is a copy. Its ignored files show which tools the user runs.
	Original string
}

// Listing yields the names in a folder of the tree, and whether each is a folder. It is safe for concurrent use.
type Listing func(dir string) iter.Seq2[string, bool]

// Resolve plans the checks for the tree at root, for someone who works in its folder sub. It runs none of the project's code.
func Resolve(root, sub string, g Given) (Plan, error) {
	return resolve(folder{root: root, dir: ".", original: g.Original, lookPath: lookPath}, sub, g)
}

func resolve(top folder, sub string, g Given) (Plan, error) {
	pl := Plan{top: top, setup: strings.TrimSpace(g.Setup), detected: len(g.Commands) == 0}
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
	if pl.detected {
		pl.Projects, pl.Notes = survey(top, start.dir, g)
		pl.startIn(start.dir)
	}
	return pl.ReadScripts(), nil
}

// ReadScripts returns the plan with what its checks start, and whether they stop at a failure, read again from the tree.
// The tree must hold the base. A plan needs this once For has added a check to it.
func (pl Plan) ReadScripts() Plan {
	pl.guards = newGuards()
	for _, c := range pl.Checks {
		pl.guards.followCheck(pl.top.in(c.Dir), c.Command)
	}
	pl.guards.follow(pl.top, pl.setup)
	pl.stopping = stoppingChecks(pl.top, pl.Checks)
	return pl
}

// With returns the plan with the checks of another for the same tree, which must still hold the base.
func (pl Plan) With(other Plan) Plan {
	pl.add(other.Checks...)
	pl.note(other.Notes...)
	if pl.Projects == nil {
		pl.Projects = other.Projects
	}
	return pl.ReadScripts()
}

// WithoutChecks returns a plan that runs nothing, but still knows which files the checks depend on.
func (pl Plan) WithoutChecks() Plan {
	pl.Checks = nil
	pl.Notes = nil
	pl.Projects = nil
	return pl
}

// Empty reports whether no patch could get a check from the plan, or be found to lack one.
func (pl Plan) Empty() bool {
	found := func(p *Project) bool { return len(p.Checks)+len(p.Unavailable) > 0 }
	return len(pl.Checks) == 0 && !slices.ContainsFunc(pl.Projects, found)
}

// add appends the checks that the plan does not have. Like note, it never writes into a list that a copy of the plan shares.
func (pl *Plan) add(checks ...Check) {
	for _, c := range checks {
		if !slices.ContainsFunc(pl.Checks, c.same) {
			pl.Checks = append(slices.Clip(pl.Checks), c)
		}
	}
}

func (pl *Plan) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(pl.Notes, note) {
			pl.Notes = append(slices.Clip(pl.Notes), note)
		}
	}
}
