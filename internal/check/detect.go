package check

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// buildFolder is where detected checks build and report, when their tool has no usual place. A workspace never captures it.
const buildFolder = ".locum-build"

// rank says how a detector stands beside others that match in the same folder.
type rank int

const (
	// whole is a project's own line for everything. It runs alone.
	whole rank = iota
	// perLanguage checks one language. The first that can run is taken for each.
	perLanguage
	// fallback runs when nothing else can.
	fallback
	// loose takes test files that have no manifest, when there is not even a fallback.
	loose
)

// detector finds one kind of check in a folder.
type detector struct {
	rank     rank
	language language
	// markers are the names, or the endings, of the files that make a folder worth asking about.
	markers string
	detect  func(folder) (finding, error)
}

const (
	justMarkers   = "justfile Justfile JUSTFILE .justfile"
	taskMarkers   = "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml"
	pythonMarkers = "pyproject.toml setup.py setup.cfg requirements.txt tox.ini tox.toml pytest.ini .pytest.ini pytest.toml .pytest.toml"
	// looseMarker and ciMarker are no files. They mark a folder that has Python tests, and one in which the CI runs a command.
	looseMarker = "/python-tests"
	ciMarker    = "/ci"
)

// detectors are tried in order, which is also that of their ranks. A new kind of project needs a row here, and
// perhaps its files in languageFiles and its way of naming dependencies in linkers.
var detectors = []detector{
	{whole, anyLanguage, justMarkers, justRecipe("ci")},
	{whole, anyLanguage, taskMarkers, taskfileTask("ci")},
	{whole, anyLanguage, "package.json", nodeScript("ci")},
	{perLanguage, javaScript, "package.json", nodeScript("test")},
	{perLanguage, javaScript, "deno.json deno.jsonc", detectDeno},
	{perLanguage, golang, "go.mod go.work", detectGo},
	{perLanguage, rust, "Cargo.toml", detectCargo},
	{perLanguage, python, pythonMarkers, detectPytest},
	{perLanguage, python, "tox.ini tox.toml pyproject.toml", detectTox},
	{perLanguage, python, pythonMarkers, detectUnittest},
	{perLanguage, gdScript, godot.ProjectFile, detectGodot},
	{perLanguage, jvm, "pom.xml", detectMaven},
	{perLanguage, jvm, gradleFiles, detectGradle},
	{perLanguage, cFamily, "CMakeLists.txt", detectCMake},
	{perLanguage, cFamily, "meson.build", detectMeson},
	{perLanguage, ruby, rubyMarkers, detectRuby},
	{perLanguage, php, "composer.json", detectComposer},
	{perLanguage, dotNet, ".sln .slnx .csproj .fsproj .vbproj", detectDotNet},
	{fallback, anyLanguage, ciMarker, detectFromCI},
	{fallback, anyLanguage, "GNUmakefile makefile Makefile", detectMake},
	{fallback, anyLanguage, taskMarkers, taskfileTask("test")},
	{fallback, anyLanguage, justMarkers, justRecipe("test")},
	{loose, python, looseMarker, detectLoosePytest},
	{loose, python, looseMarker, detectUnittest},
}

// finding is a detector's answer. Without a command, it found nothing.
type finding struct {
	command, reason string
	// needs is a program that must be on PATH.
	needs string
	// lacks and coveredBy are as in Check.
	lacks, coveredBy string
}

// found is the finding of a command that needs the program with which it starts.
func found(command, reason string) finding {
	program, _, _ := strings.Cut(command, " ")
	return finding{command: command, reason: reason, needs: program}
}

// detect fills in the project's tests: those of the best rank that can run. It takes none of a worse rank than last.
func (p *Project) detect(f folder, last rank) {
	var best rank
	for _, d := range detectors {
		if d.rank > last || (len(p.Checks) > 0 && (d.rank != perLanguage || best != perLanguage)) {
			break
		}
		if !p.hasMarker(d.markers) || p.tests(d.language) {
			continue
		}
		if p.try(f, d) {
			best = d.rank
		}
	}
	p.Unavailable = slices.DeleteFunc(p.Unavailable, p.hasStandIn)
	for _, u := range p.Unavailable {
		p.Notes = append(p.Notes, u.note)
	}
}

// try adds what a detector finds, and reports whether that is a check which can run.
func (p *Project) try(f folder, d detector) bool {
	result, err := d.detect(f)
	switch {
	case err != nil:
		cause := text.Line(err.Error(), 300)
		p.Unavailable = append(p.Unavailable, Unavailable{Cause: cause, language: d.language, note: "no check was taken from " + cause})
	case result.command == "":
	case result.needs != "" && !f.installed(result.needs):
		cause := result.needs + " is not installed"
		note := result.reason + ", but " + cause + ", so that check is left out"
		p.Unavailable = append(p.Unavailable, Unavailable{Command: result.command, Cause: cause, language: d.language, note: note})
	default:
		p.Checks = append(p.Checks, Check{
			Command: result.command, Reason: result.reason, ChosenBy: record.ByDetection, Dir: f.dir,
			Lacks: result.lacks, language: d.language, coveredBy: result.coveredBy,
		})
		if result.lacks != "" {
			p.Notes = append(p.Notes, result.lacks)
		}
		return true
	}
	return false
}

// hasStandIn reports whether another check runs the tests that one which is not installed would have run.
// A task runner is trusted with that only for Python, whose tests can run without the missing runner.
func (p *Project) hasStandIn(u Unavailable) bool {
	if u.Command == "" || u.language == anyLanguage {
		return false
	}
	return p.tests(u.language) || (u.language == python && p.tests(anyLanguage))
}

func detectCargo(f folder) (finding, error) {
	manifest, err := f.read("Cargo.toml")
	if manifest == "" {
		return finding{}, err
	}
	if isCargoWorkspace(manifest) {
		return found("cargo test --workspace", f.shown("Cargo.toml")+" makes this a Cargo workspace"), nil
	}
	crate := found("cargo test", f.shown("Cargo.toml")+" makes this a Cargo package")
	home, _ := f.above("Cargo.toml")
	// Cargo refuses a package under a workspace that neither includes nor excludes it.
	if outer := home.peek("Cargo.toml"); home.dir != f.dir && isCargoWorkspace(outer) {
		first, _, _ := strings.Cut(f.from(home), "/")
		if !strings.Contains(settings(outer, under("workspace.exclude")), first) {
			crate.coveredBy = home.dir
		}
	}
	return crate, nil
}

func isCargoWorkspace(manifest string) bool { return settings(manifest, under("workspace")) != "" }

// detectGodot names no program that it needs, so that a missing Godot fails the check instead of leaving it out.
func detectGodot(f folder) (finding, error) {
	return finding{command: "locum godot headless", reason: f.shown(godot.ProjectFile) + " makes this a Godot project"}, nil
}
