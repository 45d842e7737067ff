package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// maxFollowed bounds the scripts and recipes read for one plan.
const maxFollowed = 500

// guards are the parts of the base that decide what the checks do.
type guards struct {
	// files are the scripts and other files that the checks name.
	files map[string]bool
	// scripts holds the names of the scripts in use, by the path of their package.json.
	scripts map[string][]string
	// everyPackage says that those scripts are run in a workspace's other packages too.
	everyPackage bool
	followed     map[string]bool
	// inTest is true while a test script is being followed.
	inTest bool
	// examining is true in a script that looks at what its commands print.
	examining bool
	// judges are the files that are sourced, or started for their exit code alone.
	judges map[string]bool
	// awaited is true for the paths that the check lines themselves spell out, and that the base lacks.
	awaited map[string]bool
	// targets holds the names of the make targets in use, by the path of each file of their Makefile.
	targets map[string][]string
	// vacant are the paths at which a new file or folder would make a target in use look up to date.
	vacant map[string]bool
	// git is what the commands expect of the repository, and begun is true once the first of them has been read.
	git   gitState
	begun bool
}

func newGuards() guards {
	return guards{
		files:    map[string]bool{},
		scripts:  map[string][]string{},
		followed: map[string]bool{},
		judges:   map[string]bool{},
		awaited:  map[string]bool{},
		targets:  map[string][]string{},
		vacant:   map[string]bool{},
	}
}

var (
	// inspectors take the code under test as their arguments, and a patch is expected to change that.
	inspectors = text.Pattern(`^(\[\[?|test|e?grep|fgrep|rg|cat|ls|wc|head|tail|stat|echo|printf|rm|cp|mv|touch|mkdir|chmod|` +
		`cc|gcc|g\+\+|c\+\+|clang(\+\+)?|\$[({](CC|CXX)[)}]|rustc|javac|tsc|eslint|prettier|gofmt|ruff|mypy|black|flake8|shellcheck)$`)
	// prefixes come before a command's own name.
	prefixes = text.Pattern(`^(\w+=.*|!|\{|if|then|else|elif|do|while|exec|env|time|npx|cross-env)$`)
	fanOut   = text.Pattern(`^(-r|--recursive|-ws?|--workspaces?(=.*)?|workspaces?|--filter(=.*)?|turbo|nx|lerna)$`)
	// tooling matches the paths that belong to checking, when a test script starts them.
	tooling = text.Pattern(`(?i)test|spec|check|lint|verify|assert|expect|(^|/)(\.?ci|scripts?|hack|tools)[/.]`)
	// leadingFolder is a folder that a script works out for itself, as in "$(dirname "$0")/x" or "$ROOT/x".
	leadingFolder = text.Pattern(`^.*[$}][^/]*/`)
)

// examinesOutput matches a script that compares or searches what a command prints.
var examinesOutput = text.Pattern(`[^|]\|\s*(e?grep|diff|cmp)\b|(\[|\btest)\s+"?\$+\(|\b(diff|cmp)\b.*<\(|>.*&&\s*(e?grep|diff|cmp)\b`)

// takesPaths matches a word after which a command lists the files and folders of its tests.
var takesPaths = text.Pattern(`(^|/)(pytest|unittest|jest|vitest|mocha|rspec|bats|--test)$`)

// followCheck notes the paths that a check's own line names, and follows it.
func (g *guards) followCheck(f folder, line string) {
	at := f
	for _, words := range commands(line) {
		if words[0] == "cd" && len(words) > 1 {
			at = at.in(words[1])
			continue
		}
		for i := range words {
			word := fileWord(words, i)
			// A bare word, such as the "test" of "npm test", is a path only to a test runner.
			if !strings.ContainsAny(word, "./") && !slices.ContainsFunc(words[:i], takesPaths().MatchString) {
				continue
			}
			name := at.name(word)
			_, err := os.Lstat(filepath.Join(f.root, name))
			g.awaited[name] = err != nil
		}
	}
	g.follow(f, line)
}

// fileWord returns the path that one of a command's words would name, if it names a file.
func fileWord(words []string, i int) string {
	word, _, _ := strings.Cut(words[i], "::") // pytest names a case as file::case.
	word = leadingFolder().ReplaceAllString(word[strings.IndexByte(word, '=')+1:], "")
	if i > 0 && (words[i-1] == "-m" || words[i-1] == "unittest" && !strings.HasSuffix(word, ".py")) {
		return strings.ReplaceAll(word, ".", "/") + ".py"
	}
	return word
}

// follow notes what a shell script that runs in f names, and follows the scripts and recipes that it starts.
func (g *guards) follow(f folder, script string) {
	outer := g.examining
	g.examining = outer || examinesOutput().MatchString(script)
	defer func() { g.examining = outer }()

	for _, words := range commands(script) {
		for len(words) > 1 && prefixes().MatchString(words[0]) {
			words = words[1:]
		}
		g.noteGitUse(words)
		program, args := path.Base(words[0]), words[1:]
		switch {
		case program == "cd" && len(args) > 0 && !strings.Contains(args[0], "$"):
			f = f.in(args[0])
		case program == "make" || program == "$(MAKE)":
			g.followMake(f, args)
		case program == "locum" && slices.Contains(args, "godot"):
			g.followGodot(f)
		case program == "just":
			for _, file := range justfiles(f) {
				g.files[f.name(file)] = true
				g.followRecipes(f, file, justRecipes(f.peek(file)), args)
			}
		case program == "task" || program == "go-task":
			g.followTasks(f, taskfile(f), program, args)
		case program == "deno" && slices.Contains(args, "task"):
			g.followTasks(f, denoFile(f), program, args)
		case program == "composer":
			g.followTasks(f, "composer.json", program, args)
		case slices.Contains(nodeManagers, program), slices.Contains([]string{"run-s", "run-p", "npm-run-all", "concurrently", "turbo", "nx", "lerna"}, program):
			g.followPackage(f, words)
		case slices.Contains([]string{"sh", "bash"}, program) && len(args) > 1 && strings.HasPrefix(args[0], "-") && strings.HasSuffix(args[0], "c"):
			g.follow(f, args[1])
		case program == "cmp" || program == "diff":
			g.followFiles(f, withoutSubject(words))
		case !inspectors().MatchString(program):
			g.followFiles(f, words)
		}
	}
}

// expectation matches the name of a file that says what another should hold.
var expectation = text.Pattern(`(?i)expect|want|golden|approved|baseline|snapshot`)

// withoutSubject takes out of a comparison the file that is being judged, where the other one's name shows which that is.
func withoutSubject(words []string) []string {
	expected := lists.Filter(words[1:], expectation().MatchString)
	if len(expected) == 0 {
		return words
	}
	return append([]string{words[0]}, expected...)
}

// once reports whether this is the first visit to something, within the bound.
func (g *guards) once(file, part string) bool {
	key := file + "\x00" + part
	if g.followed[key] || len(g.followed) >= maxFollowed {
		return false
	}
	g.followed[key] = true
	return true
}

func (g *guards) followFiles(f folder, words []string) {
	sourced := words[0] == "." || words[0] == "source"
	for i := range words {
		word := fileWord(words, i)
		file := f.first(word, word+".js")
		// What a test script starts is the code under test, unless it is sourced or named like a part of the checks.
		if file == "" || g.inTest && !sourced && !tooling().MatchString(f.name(file)) {
			continue
		}
		g.files[f.name(file)] = true
		if sourced || !g.inTest && !g.examining {
			g.judges[f.name(file)] = true
		}
		if i > 0 && path.Ext(file) != ".sh" || !g.once(f.name(file), "") {
			continue
		}
		content := f.peek(file)
		if first, _, _ := strings.Cut(content, "\n"); path.Ext(file) == ".sh" || (strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")) {
			outer := g.inTest
			g.inTest = strings.Contains(strings.ToLower(f.name(file)), "test")
			g.follow(f, content)
			g.follow(f.in(path.Dir(file)), content) // Scripts often start from their own folder.
			g.inTest = outer
		}
	}
}

// followGodot notes the file that can name a project's Godot, and that Godot if it is a file of the project.
func (g *guards) followGodot(f folder) {
	g.files[f.name(godot.SettingsFile)] = true
	g.judges[f.name(godot.SettingsFile)] = true
	root := filepath.Join(f.root, f.dir)
	program, _ := godot.Project{Root: root}.Locate("") // what is not found is no file to guard
	if rel, err := filepath.Rel(root, program.Path); err == nil && program.Shared {
		g.followFiles(f, []string{rel})
	}
}

func (g *guards) followMake(f folder, args []string) {
	names, targets := makefiles, []string(nil)
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-C" && i+1 < len(args):
			i++
			f = f.in(args[i])
		case args[i] == "-f" && i+1 < len(args):
			i++
			names = args[i : i+1]
		case args[i][0] != '-' && !strings.Contains(args[i], "="):
			targets = append(targets, args[i])
		}
	}
	if targets == nil {
		targets = []string{""}
	}
	file := f.first(names...)
	if !g.once(f.name(file), "make "+strings.Join(targets, " ")) {
		return
	}
	rules, files, _ := makeRules(f, file)
	// A new file under an earlier name would take the Makefile's place.
	for _, name := range slices.Concat(names, files) {
		g.files[f.name(name)] = true
	}
	inUse := reachedTargets(rules, targets)
	for _, name := range files {
		g.targets[f.name(name)] = append(g.targets[f.name(name)], inUse...)
	}
	for _, target := range inUse {
		_, err := os.Lstat(filepath.Join(f.root, f.name(target)))
		isPhony := rules[".PHONY"] != nil && slices.Contains(rules[".PHONY"].needs, target)
		if err != nil && !isPhony && path.Ext(target) == "" {
			g.vacant[f.name(target)] = true
		}
	}
	g.followRecipes(f, file, rules, targets)
}

// followTasks notes the file that defines the tasks which a program is given, and follows them.
func (g *guards) followTasks(f folder, file, program string, args []string) {
	recipes, _ := recipesOf(f, program)
	if slices.ContainsFunc(args, func(name string) bool { return recipes[name] != nil }) {
		g.files[f.name(file)] = true
		g.judges[f.name(file)] = true
		g.followRecipes(f, file, recipes, args)
	}
}

func (g *guards) followRecipes(f folder, file string, recipes map[string]*recipe, names []string) {
	for _, name := range names {
		if r := recipes[name]; r != nil && g.once(f.name(file), name) {
			g.followRecipes(f, file, recipes, r.needs)
			for _, line := range r.lines {
				g.follow(f, strings.TrimLeft(line, " \t@-+"))
			}
		}
	}
}

func (g *guards) followPackage(f folder, words []string) {
	for i, word := range words[1:] {
		if slices.Contains([]string{"--prefix", "--cwd", "--dir", "-C"}, words[i]) {
			f = f.in(word)
		}
	}
	g.everyPackage = g.everyPackage || slices.ContainsFunc(words, fanOut().MatchString)
	g.followFiles(f, words)
	f, _ = nearest(f, "package.json")
	file, pkg := f.name("package.json"), f.nodePackage()
	var names []string
	for _, word := range words[1:] {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "npm:"), "npm run ")
		names = append(names, "pre"+word, word, "post"+word)
		for name := range pkg.scripts() {
			if matches, _ := path.Match(word, name); matches {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if g.once(file, name) {
			g.scripts[file] = append(g.scripts[file], name)
			g.follow(f, pkg.script(name))
		}
	}
}
