package check

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	// keepGoing is make's option to go on after a failure.
	keepGoing = text.Pattern(`^(-[a-z]*k[a-z]*|--keep-going)$`)
	jobCount  = text.Pattern(`^(\d+|\$\(\))$`)
)

// makeTargets sums up what make does with its arguments.
func (r *stepReader) makeTargets(args []string) steps {
	f := r.at
	names := makefiles
	var targets []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			f = f.in(args[i])
		case arg == "-f" && i+1 < len(args):
			i++
			names = args[i : i+1]
		case arg[0] != '-' && !strings.Contains(arg, "=") && !jobCount().MatchString(arg):
			targets = append(targets, arg)
		}
	}
	if targets == nil {
		targets = []string{""}
	}
	// The targets of a Makefile that cannot be read are judged by their names.
	rules, _, _ := makeRules(f, f.first(names...))
	book := recipeBook{reader: r, at: f, recipes: rules, done: map[string]bool{}}
	book.keepGoing = slices.ContainsFunc(args, keepGoing().MatchString)
	return book.targets(targets)
}

// justTargets sums up what just does with its arguments.
func (r *stepReader) justTargets(args []string) steps {
	f := r.at
	for above := range r.at.upwards() {
		if len(justfiles(f)) == 0 {
			f = above
		}
	}
	book := recipeBook{reader: r, at: f, recipes: justRecipes(f.peek(f.first(justfiles(f)...))), done: map[string]bool{}}
	targets := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return book.recipes[arg] == nil })
	if len(targets) == 0 {
		return unknownStep
	}
	return book.targets(targets)
}

// recipeBook is one run of make or just, which runs each recipe at most once.
type recipeBook struct {
	reader    *stepReader
	at        folder
	recipes   map[string]*recipe
	done      map[string]bool
	keepGoing bool
}

func (b recipeBook) targets(names []string) steps {
	var parts []steps
	for _, name := range names {
		parts = append(parts, b.target(name))
	}
	if b.keepGoing {
		return unordered(parts)
	}
	return inTurn(parts)
}

func (b recipeBook) target(name string) steps {
	if b.done[name] || b.at.has(name) && b.recipes[name] == nil {
		return steps{}
	}
	b.done[name] = true
	found := b.recipes[name]
	if found == nil {
		return namedStep(name)
	}
	all := b.targets(found.needs)
	lines := make([]string, len(found.lines))
	for i, line := range found.lines {
		// Make hands $$ to the shell as $.
		lines[i] = strings.ReplaceAll(strings.TrimLeft(line, " \t@-+"), "$$", "$")
	}
	return all.then(b.reader.script(b.at, strings.Join(lines, "\n")))
}

// namedStep judges a target or script that cannot be read.
func namedStep(name string) steps {
	if name == "test" || name == "check" {
		return testStep
	}
	return unknownStep
}

func inTurn(parts []steps) steps {
	var all steps
	for _, part := range parts {
		all = all.then(part)
	}
	return all
}

// packageManager sums up a command of npm or its like.
func (r *stepReader) packageManager(words []string) steps {
	f := r.at
	var rest []string
	several := false
	for i := 1; i < len(words) && words[i] != "--"; i++ {
		word := words[i]
		switch {
		case slices.Contains([]string{"--prefix", "--cwd", "--dir", "-C"}, word) && i+1 < len(words):
			i++
			f = f.in(words[i])
		case slices.Contains([]string{"-w", "--workspace", "workspace", "--filter", "-F"}, word), strings.HasPrefix(word, "--filter="),
			strings.HasPrefix(word, "--workspace="), eachPackage().MatchString(word):
			// The scripts of other packages are not read, so they may hold any steps.
			several = true
		case word[0] != '-' && word != "run" && word != "run-script":
			rest = append(rest, word)
		}
	}
	f, _ = nearest(f, "package.json")
	switch {
	case len(rest) == 0 || slices.Contains([]string{"ci", "install", "i"}, rest[0]):
		return otherStep
	case several && slices.ContainsFunc(rest, func(word string) bool { return strings.Contains(word, "test") }):
		return severalSteps
	case several:
		return unknownStep.repeated()
	case words[0] == "bun" && words[1] == "test":
		return testStep
	case rest[0] == "t":
		return r.packageScript(f, "test")
	case f.nodePackage().script(rest[0]) == "" && rest[0] != "test":
		return program(rest)
	}
	return r.packageScript(f, rest[0])
}

// packageScript sums up a script of f's package.json, with those that run before and after it.
func (r *stepReader) packageScript(f folder, name string) steps {
	pkg := f.nodePackage()
	if pkg.script(name) == "" {
		return namedStep(name)
	}
	return r.script(f, pkg.script("pre"+name)).then(r.script(f, pkg.script(name))).then(r.script(f, pkg.script("post"+name)))
}

// scriptList sums up a program such as run-s, which takes scripts by name or pattern.
func (r *stepReader) scriptList(words []string) steps {
	f, _ := nearest(r.at, "package.json")
	names := slices.Sorted(maps.Keys(f.nodePackage().scripts()))
	var parts []steps
	for _, word := range words[1:] {
		if words[0] == "concurrently" && word[0] != '-' && !strings.HasPrefix(word, "npm:") {
			parts = append(parts, r.script(f, word))
			continue
		}
		for _, name := range names {
			if matches, _ := path.Match(strings.TrimPrefix(word, "npm:"), name); matches {
				parts = append(parts, r.packageScript(f, name))
			}
		}
	}
	if words[0] == "run-p" || words[0] == "concurrently" || slices.Contains(words, "-p") || slices.Contains(words, "--parallel") {
		return unordered(parts)
	}
	return inTurn(parts)
}
