package check

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// namesShown bounds the files that one warning names.
const namesShown = 10

// BlindSpots returns warnings that name the files of a patch which the checks may not see.
func (pl Plan) BlindSpots(p *patch.Patch) []string {
	pl = pl.For(p.Paths())
	if len(pl.Checks) == 0 {
		return nil
	}
	var warnings []string
	if files := pl.unreached(p); len(files) > 0 {
		warnings = append(warnings, "the patch changes files that the detected check may not reach: "+text.List(files, namesShown))
	}
	return warnings
}

// unreached returns the changed files that no detected check reaches. A check that the user gave is taken to reach all.
func (pl Plan) unreached(p *patch.Patch) []string {
	if !pl.detected {
		return nil
	}
	return slices.DeleteFunc(p.Paths(), func(file string) bool {
		// The verdict already names a file whose check cannot run.
		named := slices.ContainsFunc(pl.Unchecked, func(u Unchecked) bool { return u.File == file })
		return named || slices.ContainsFunc(pl.Checks, func(c Check) bool { return !c.Gate && pl.reaches(c, file) })
	})
}

// unrunFolder is one that test runners pass over, or a file that Go does.
var unrunFolder = text.Pattern(`(^|/)((testdata|fixtures|node_modules|[._][^/_][^/]*)/|[._][^/]*\.go$)`)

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
