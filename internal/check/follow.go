package check

import (
	"path"
	"slices"
	"strings"
)

// Unchecked is a changed file whose check cannot run.
type Unchecked struct {
	File string `json:"file"`
	// Cause says what is missing or cannot be read.
	Cause string `json:"cause"`
}

func (pl Plan) projectsByDir() map[string]*Project {
	byDir := map[string]*Project{}
	for _, p := range pl.Projects {
		byDir[p.Dir] = p
	}
	return byDir
}

// startIn plans the checks that run on every patch: those of the nearest folder with tests, from dir upwards.
func (pl *Plan) startIn(dir string) {
	for _, p := range around(pl.projectsByDir(), dir) {
		pl.note(p.Notes...)
		if p.hasTests() {
			pl.add(p.Checks...)
			return
		}
	}
}

// For returns the plan for a patch that changes the files. After its own checks come those of the projects that hold
// the files, and of the projects that depend on those. It reads nothing, so the patch has no say in what they are.
func (pl Plan) For(files []string) Plan {
	r := reach{byDir: pl.projectsByDir(), tested: map[*Project]bool{}, gated: map[*Project][]language{}}
	pl.Unchecked = nil
	for _, file := range files {
		if cause := r.follow(file); cause != "" {
			pl.Unchecked = append(pl.Unchecked, Unchecked{File: file, Cause: cause})
		}
	}
	for _, p := range pl.Projects {
		if r.tested[p] || r.gated[p] != nil {
			pl.note(p.Notes...)
		}
		for _, c := range p.Checks {
			if r.wants(p, c) && !pl.covers(c) {
				pl.add(c)
			}
		}
	}
	return pl
}

// MayWiden reports whether any patch could call for a check that the plan lacks.
func (pl Plan) MayWiden() bool {
	isFurther := func(c Check) bool { return !slices.ContainsFunc(pl.Checks, c.same) && !pl.covers(c) }
	return slices.ContainsFunc(pl.Projects, func(p *Project) bool { return slices.ContainsFunc(p.Checks, isFurther) })
}

// Below returns the plan with the checks of every project in and below dir, but for examples and benchmarks.
func (pl Plan) Below(dir string) Plan {
	for _, p := range pl.Projects {
		if !isWithin(p.Dir, dir) || showcase().MatchString(strings.TrimPrefix(p.Dir, dir+"/")) {
			continue
		}
		pl.note(p.Notes...)
		for _, c := range p.Checks {
			if !pl.covers(c) {
				pl.add(c)
			}
		}
	}
	return pl
}

// covers reports whether the plan already has the check of a workspace that includes c.
func (pl Plan) covers(c Check) bool {
	return slices.ContainsFunc(pl.Checks, func(outer Check) bool {
		return outer.Dir == c.coveredBy && outer.language == c.language && !outer.Gate
	})
}

// reach is the part of a tree that some changed files can affect.
type reach struct {
	byDir map[string]*Project
	// tested are the projects whose tests are called for, and gated holds the languages that changed in or below each.
	tested map[*Project]bool
	gated  map[*Project][]language
}

func (r reach) wants(p *Project, c Check) bool {
	if !c.Gate {
		return r.tested[p]
	}
	changed := r.gated[p]
	return slices.Contains(changed, c.language) || slices.Contains(changed, anyLanguage) || (c.language == anyLanguage && changed != nil)
}

// follow adds what one changed file affects. It returns why a check that covers the file cannot run, or "".
func (r reach) follow(file string) (cause string) {
	l := languageOf(file)
	chain := around(r.byDir, path.Dir(file))
	affected := holders(chain, l)
	if !isProse(file) {
		// A workspace's own settings and lockfile are those of all its members.
		if len(chain) > 0 && chain[0].Dir == path.Dir(file) && isSettingsFile(file) {
			affected = append(affected, chain[0].members...)
		}
		affected = r.withDependents(affected, l)
	}
	for _, p := range slices.Concat(chain, affected) {
		if !slices.Contains(r.gated[p], l) {
			r.gated[p] = append(r.gated[p], l)
		}
	}
	for _, p := range affected {
		r.tested[p] = true
		if cause == "" && !isProse(file) {
			cause = p.whyUnchecked(l)
		}
	}
	return cause
}

func isSettingsFile(file string) bool {
	return slices.Contains([]string{".json", ".yaml", ".lock", ".lockb"}, path.Ext(file))
}

// holders returns the projects around a file as far as the first with tests for its language, or else with any tests.
// So a Go file in a folder with a package.json still reaches its module.
func holders(chain []*Project, l language) []*Project {
	last := slices.IndexFunc(chain, func(p *Project) bool { return l != anyLanguage && (p.tests(l) || p.lacks(l)) })
	if last < 0 {
		last = slices.IndexFunc(chain, func(p *Project) bool { return p.hasTests() || len(p.Unavailable) > 0 })
	}
	if last < 0 {
		return slices.Clone(chain)
	}
	return slices.Clone(chain[:last+1])
}

// withDependents returns the projects with all that depend on them, however indirectly.
// A dependent without tests of its own, such as a Maven module, brings the project around it that has them.
func (r reach) withDependents(projects []*Project, l language) []*Project {
	seen := map[*Project]bool{}
	var all []*Project
	for queue := projects; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if seen[p] {
			continue
		}
		seen[p] = true
		all = append(all, p)
		for _, dependent := range p.dependents {
			queue = append(queue, holders(around(r.byDir, dependent.Dir), l)...)
		}
	}
	return all
}

// lacks reports whether the project has tests for a language that cannot run.
func (p *Project) lacks(l language) bool {
	return slices.ContainsFunc(p.Unavailable, func(u Unavailable) bool { return u.language == l })
}

// whyUnchecked says why the project cannot test a change in a language. It is empty if it can, or has no tests at all.
func (p *Project) whyUnchecked(l language) string {
	for _, u := range p.Unavailable {
		if !p.hasTests() || (l != anyLanguage && u.language == l) {
			return u.Cause
		}
	}
	return ""
}
