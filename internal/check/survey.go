package check

import (
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/check/ci"
	"github.com/locum/locum/internal/util/spread"
	"github.com/locum/locum/internal/util/text"
)

// Project is a folder of the tree that has a manifest, or in which the CI runs something.
type Project struct {
	// Dir is relative to the tree's root.
	Dir string `json:"dir"`
	// Checks are its tests and then its gates. It may have neither, and still matter to the projects that depend on it.
	Checks []Check `json:"checks,omitempty"`
	// Unavailable are the tests that it has, and that cannot run on this machine.
	Unavailable []Unavailable `json:"unavailable,omitempty"`
	// Notes say what was passed over, and what has to be installed.
	Notes []string `json:"notes,omitempty"`

	markers []string
	// mayStartRunners reports whether its checks could start the task runners in the folders below it.
	mayStartRunners func() bool
	// dependents are the projects that name this one as a dependency, and members those of its Node workspace.
	dependents, members []*Project
}

// Unavailable is a check that cannot run.
type Unavailable struct {
	// Command is empty when the manifest that would have named it cannot be read.
	Command string `json:"command,omitempty"`
	Cause   string `json:"cause"`

	language language
	note     string
}

func (p *Project) hasMarker(markers string) bool {
	for marker := range strings.FieldsSeq(markers) {
		if slices.Contains(p.markers, marker) {
			return true
		}
	}
	return false
}

// tests reports whether the project has a check, other than a gate, for exactly that language.
func (p *Project) tests(l language) bool {
	return slices.ContainsFunc(p.Checks, func(c Check) bool { return !c.Gate && c.language == l })
}

func (p *Project) hasTests() bool {
	return slices.ContainsFunc(p.Checks, func(c Check) bool { return !c.Gate })
}

// survey finds every project in the tree, each after those around it, and notes the workflows that cannot be read.
// The folders from start upwards are taken as projects even where others would be passed over, since the user works there.
func survey(top folder, start string, g Given) (projects []*Project, notes []string) {
	commands, unreadable := ci.Read(top.root)
	for _, err := range unreadable {
		notes = append(notes, "no check was taken from "+text.Line(err.Error(), 300))
	}
	list := g.List
	if list == nil {
		list = listingOnDisk(top.root)
	}
	markers := findMarkers(list, start, g.OnlyAtStart)
	for _, c := range commands {
		if !slices.Contains(markers[c.Dir], ciMarker) && filepath.IsLocal(c.Dir) && top.hasFolder(c.Dir) {
			markers[c.Dir] = append(markers[c.Dir], ciMarker)
		}
	}
	dirs := slices.SortedFunc(maps.Keys(markers), outerFirst)
	top.ci = commands
	top.packages = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !slices.Contains(markers[dir], "package.json") })

	if g.OnlyAtStart {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !isWithin(start, dir) })
	}
	byDir := detectProjects(top, start, dirs, markers)
	for _, dir := range dirs {
		if p := byDir[dir]; p != nil {
			projects = append(projects, p)
		}
	}
	link(top, projects)
	for _, p := range projects {
		p.detectPreparedBuild(top)
	}
	return projects, notes
}

// detectProjects returns the projects among the folders. Each depends only on those around it, so all of one depth are read side by side.
func detectProjects(top folder, start string, dirs []string, markers map[string][]string) map[string]*Project {
	byDepth := map[int][]*Project{}
	for _, dir := range dirs {
		depth := strings.Count(dir, "/")
		if dir == "." {
			depth = -1
		}
		byDepth[depth] = append(byDepth[depth], &Project{Dir: dir, markers: markers[dir]})
	}
	byDir := map[string]*Project{}
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		level := byDepth[depth]
		isProject := make([]bool, len(level))
		// No step fails.
		_ = spread.Each(len(level), func(i int) error {
			p := level[i]
			isProject[i] = p.examine(top.in(p.Dir), around(byDir, p.Dir), isWithin(start, p.Dir))
			return nil
		})
		for i, p := range level {
			if isProject[i] {
				byDir[p.Dir] = p
			}
		}
	}
	return byDir
}

// examine finds the checks of a folder, and reports whether it is a project at all. chosen says that the user works there.
func (p *Project) examine(f folder, outer []*Project, chosen bool) bool {
	if !chosen && p.isTestData(outer) {
		return false
	}
	p.yieldPythonTests(outer)
	last := loose
	if !chosen {
		last = lastRankBelow(outer)
	}
	p.detect(f, last)
	p.detectGates(f)
	p.mayStartRunners = sync.OnceValue(func() bool { return namesRunner(f, p.Checks) })
	return true
}

// lastRankBelow returns the worst rank of check that the task runners of the outer projects leave to a folder.
// They are taken to run its loose tests, and to start its own task runner if they can start one at all.
func lastRankBelow(outer []*Project) rank {
	last := loose
	for _, o := range outer {
		if !o.tests(anyLanguage) {
			continue
		}
		if o.mayStartRunners() {
			return perLanguage
		}
		last = fallback
	}
	return last
}

// runnerWord matches the words with which a recipe or a script starts a task runner, or takes in another's file.
var runnerWord = text.Pattern(`(?im)\b(g?make|just|task|includes?|import)\b|^mod\b`)

// namesRunner reports whether any file that the checks in f start has such a word.
func namesRunner(f folder, checks []Check) bool {
	g := newGuards()
	for _, c := range checks {
		g.follow(f, c.Command)
	}
	top := folder{root: f.root, dir: "."}
	files := slices.Concat(slices.Collect(maps.Keys(g.files)), slices.Collect(maps.Keys(g.scripts)))
	return slices.ContainsFunc(files, func(file string) bool { return runnerWord().MatchString(top.peek(file)) })
}

// outerFirst orders folders by name, with the root first.
func outerFirst(a, b string) int {
	key := func(dir string) string {
		if dir == "." {
			return ""
		}
		return dir
	}
	return strings.Compare(key(a), key(b))
}

// around returns the projects in dir and above it, the nearest first.
func around(byDir map[string]*Project, dir string) []*Project {
	var chain []*Project
	for at := range (folder{dir: dir}).upwards() {
		if p := byDir[at.dir]; p != nil {
			chain = append(chain, p)
		}
	}
	return chain
}

// isWithin reports whether name is dir, or lies below it.
func isWithin(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

var testsFolder = text.Pattern(`(^|/)(tests?|spec|__tests__|src/it)/`)

// isTestData reports whether a manifest lies among the tests of a project that would run them, and so is their input.
// Go and .NET keep real projects there.
func (p *Project) isTestData(outer []*Project) bool {
	if p.hasMarker("go.mod .csproj .fsproj .vbproj " + ciMarker) {
		return false
	}
	return slices.ContainsFunc(outer, func(o *Project) bool {
		return o.hasTests() && testsFolder().MatchString(strings.TrimPrefix(p.Dir, o.Dir+"/")+"/")
	})
}

// yieldPythonTests leaves test files without a manifest of their own to the Python project around them.
func (p *Project) yieldPythonTests(outer []*Project) {
	if slices.ContainsFunc(outer, func(o *Project) bool { return o.tests(python) || o.lacks(python) }) {
		p.markers = slices.DeleteFunc(p.markers, func(marker string) bool { return marker == looseMarker })
	}
}

// foreignFolders hold what is installed, built, borrowed or only data. So does a folder whose name starts with . or _.
var foreignFolders = []string{"node_modules", "vendor", "third_party", "third-party", "subprojects", "testdata", "fixtures", "fixture", "site-packages"}

// foreignMarks are files that mark their folder as an environment or as the output of a build.
var foreignMarks = []string{"pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"}

var knownMarkers = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for _, d := range detectors {
		for marker := range strings.FieldsSeq(d.markers) {
			known[marker] = true
		}
	}
	return known
})

// markerSearch lists the folders of a tree, several at a time.
type markerSearch struct {
	list  Listing
	start string
	// onlyAtStart keeps the search to the folders around start, and to their folders of tests.
	onlyAtStart bool
	// turns bounds the folders that are open at once.
	turns   chan struct{}
	running sync.WaitGroup

	lock  sync.Mutex
	found map[string][]string
}

// findMarkers returns the markers of each folder that has any. It follows no links.
func findMarkers(list Listing, start string, onlyAtStart bool) map[string][]string {
	s := markerSearch{list: list, start: start, onlyAtStart: onlyAtStart, turns: make(chan struct{}, 4), found: map[string][]string{}}
	s.visit(".")
	s.running.Wait()
	return s.found
}

func (s *markerSearch) visit(dir string) {
	entries := s.list(dir)
	for name := range entries {
		if slices.Contains(foreignMarks, name) && !isWithin(s.start, dir) {
			return
		}
	}
	for name, isFolder := range entries {
		if isFolder {
			s.enter(path.Join(dir, name))
		} else {
			s.see(dir, name)
		}
	}
}

// enter visits a folder beside the others if a turn is free, and otherwise at once.
func (s *markerSearch) enter(dir string) {
	name := path.Base(dir)
	isForeign := name[0] == '.' || name[0] == '_' || slices.Contains(foreignFolders, name)
	isElsewhere := s.onlyAtStart && !testsFolder().MatchString(dir+"/")
	if (isForeign || isElsewhere) && !isWithin(s.start, dir) {
		return
	}
	select {
	case s.turns <- struct{}{}:
		s.running.Go(func() {
			s.visit(dir)
			<-s.turns
		})
	default:
		s.visit(dir)
	}
}

func (s *markerSearch) see(dir, file string) {
	switch {
	case knownMarkers()[file]:
		s.mark(dir, file)
	case knownMarkers()[path.Ext(file)]:
		s.mark(dir, path.Ext(file))
	case isPythonTest(file):
		s.mark(ownerOfTests(dir), looseMarker)
	}
}

func (s *markerSearch) mark(dir, marker string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !slices.Contains(s.found[dir], marker) {
		s.found[dir] = append(s.found[dir], marker)
	}
}

// ownerOfTests returns the folder whose code is tested by the files in dir: the one above a folder of tests, or dir itself.
func ownerOfTests(dir string) string {
	if place := testsFolder().FindStringIndex(dir + "/"); place != nil {
		return path.Clean(dir[:place[0]])
	}
	return dir
}

func listingOnDisk(root string) Listing {
	return func(dir string) iter.Seq2[string, bool] {
		entries := listUnsorted(filepath.Join(root, dir))
		return func(yield func(string, bool) bool) {
			for _, entry := range entries {
				if !yield(entry.Name(), entry.IsDir()) {
					return
				}
			}
		}
	}
}

// listUnsorted returns what a folder holds, or nothing if it cannot be read.
func listUnsorted(dir string) []os.DirEntry {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1)
	return entries
}
