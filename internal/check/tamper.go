package check

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// namesShown bounds the files that one warning names.
const namesShown = 10

// Tampering returns a warning, naming the files, for each way in which p deletes tests or edits the checks themselves.
// Others name the files that the checks may not see.
func (pl Plan) Tampering(p *patch.Patch) []string {
	tests := compareTests(p)
	var edited, unreached, copied []string
	if len(pl.Checks) > 0 && pl.setup == "" {
		for _, c := range pl.copies(p) {
			if c.command == "" {
				copied = append(copied, c.changed)
			}
		}
	}
	for _, c := range p.Changes {
		if pl.guards.touched(p, c) {
			edited = append(edited, c.Path)
		}
		if pl.detected && len(pl.Checks) > 0 && !slices.ContainsFunc(pl.Checks, func(check Check) bool { return pl.reaches(check, c.Path) }) {
			unreached = append(unreached, c.Path)
		}
	}
	var warnings []string
	for _, kind := range []struct {
		what  string
		files []string
	}{
		{"deletes tests", tests.deleted},
		{"empties or rewrites tests", tests.rewritten},
		{"removes or renames test cases", tests.removed},
		{"skips tests", tests.skipped},
		{"removes assertions", tests.weakened},
		{"edits the check's own script or settings", edited},
		{"changes files that the detected check may not reach", unreached},
		{"changes files that the check may see only as an older installed copy (install them with -e, or set checks.setup)", copied},
	} {
		if len(kind.files) > 0 {
			warnings = append(warnings, fmt.Sprintf("the patch %s: %s", kind.what, text.List(kind.files, namesShown)))
		}
	}
	return warnings
}

// reaches is false for a file outside the check's folder, or in a Go module that go test does not enter.
func (pl Plan) reaches(c Check, file string) bool {
	inside, ok := strings.CutPrefix(file, c.Dir+"/")
	if !ok && c.Dir != "." {
		return false
	}
	if !strings.HasPrefix(c.Command, "go test ") || (path.Ext(file) != ".go" && path.Base(file) != "go.mod") || unrunFolder().MatchString(inside) {
		return true
	}
	module, _ := nearest(pl.top.in(path.Dir(file)), "go.mod")
	return module.dir == c.Dir || strings.Contains(c.Command, "./"+strings.TrimPrefix(module.dir, c.Dir+"/")+"/...")
}

// losses lists the files in which a patch takes something away from the tests.
type losses struct{ deleted, rewritten, removed, skipped, weakened []string }

// compareTests counts a loss in a file only when the patch as a whole has it too, so that moving tests about is none.
func compareTests(p *patch.Patch) losses {
	type file struct {
		patch.Change
		before, after suite
		// program means that it is a test as a whole, and wiped that none of its code is left.
		program, wiped bool
	}
	var files []file
	allBefore, allAfter := newSuite(), newSuite()
	arrivals := map[string][]string{} // new files, by hash and by name
	for _, c := range p.Changes {
		if !mayHoldTests(c.Path) {
			continue
		}
		before, after, _ := versions(p, c) // A version too large to read has no cases.
		f := file{Change: c, before: parseSuite(before), after: parseSuite(after)}
		f.program = len(f.before.cases)+len(f.after.cases) == 0 && isTestProgram(c.Path)
		f.wiped = f.program && keepsNothing(before, after)
		files = append(files, f)
		if c.Old != nil || isRun(c.Path) {
			allBefore.add(f.before)
			allAfter.add(f.after)
		}
		if c.Old == nil {
			arrivals[c.New.Hash] = append(arrivals[c.New.Hash], c.Path)
			arrivals[path.Base(c.Path)] = append(arrivals[path.Base(c.Path)], c.Path)
		}
	}

	var l losses
	for _, f := range files {
		var lost []string
		for _, name := range slices.Sorted(maps.Keys(f.before.cases)) {
			if f.after.cases[name] < f.before.cases[name] && allAfter.cases[name] < allBefore.cases[name] {
				lost = append(lost, name)
			}
		}
		skips := (f.Old != nil && f.after.skips[""] > f.before.skips[""]) || (f.after.runsNothing && !f.before.runsNothing)
		for name := range f.after.cases {
			skips = skips || (allBefore.cases[name] > 0 && f.after.skips[name] > f.before.skips[name] && allAfter.skips[name] > allBefore.skips[name])
		}
		runLike := func(to string) bool { return isRunLike(f.Path, to) }
		switch {
		case f.New == nil && len(lost) > 0:
			l.deleted = append(l.deleted, f.Path)
		case f.New == nil && isTestFile(f.Path) && len(f.before.cases) == 0:
			if !slices.ContainsFunc(arrivals[f.Old.Hash], runLike) && !slices.ContainsFunc(arrivals[path.Base(f.Path)], runLike) {
				l.deleted = append(l.deleted, f.Path)
			}
		case f.wiped:
			l.rewritten = append(l.rewritten, f.Path)
		case len(lost) > 0:
			l.removed = append(l.removed, fmt.Sprintf("%s (%s)", f.Path, text.Line(text.List(lost, 3), 120)))
		case skips && len(f.after.cases)+len(f.before.cases) > 0, skips && testName().MatchString(f.Path):
			l.skipped = append(l.skipped, f.Path)
		case f.after.assertions < f.before.assertions && allAfter.assertions < allBefore.assertions,
			f.program && f.after.loose < f.before.loose && allAfter.loose < allBefore.loose:
			l.weakened = append(l.weakened, f.Path)
		}
	}
	return l
}

// onlyAddsTests reports whether a change keeps every line of a test file, in order, and adds cases.
func onlyAddsTests(p *patch.Patch, c patch.Change) bool {
	before, after, err := versions(p, c)
	if err != nil || len(parseSuite(after).cases) <= len(parseSuite(before).cases) {
		return false
	}
	kept := strings.Split(strings.TrimSpace(before), "\n")
	for line := range strings.SplitSeq(after, "\n") {
		if len(kept) > 0 && line == kept[0] {
			kept = kept[1:]
		}
	}
	return len(kept) == 0
}
