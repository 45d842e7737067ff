package check

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

var (
	// harmlessProgram only reports, tidies up or steers the shell.
	harmlessProgram = text.Pattern(`^(echo|printf|rm|rmdir|mkdir|touch|tee|tail|head|cat|sed|sort|uniq|cut|tr|wc|ls|pwd|date|sleep|kill|` +
		`true|:|exit|return|break|continue|set|unset|shift|trap|export|cd|pushd|popd|fi|done)$`)
	// otherCommand builds or inspects, and runs no test.
	otherCommand = text.Pattern(`^(\[|test|e?grep|diff|cmp|cp|mv|ln|chmod|git|cc|gcc|g\+\+|c\+\+|clang(\+\+)?|\$[({](CC|CXX)[)}]|cmake|meson (setup|compile)|rustc|javac|` +
		`tsc|eslint|prettier|gofmt|ruff|mypy|black|flake8|shellcheck|pip3?|(go|cargo) (build|vet|generate|mod|fmt|clippy|check))( |$)`)
	// testCommand is a runner, or a program or script that is named like one.
	testCommand = text.Pattern(`^(\S*(test|spec)\S*|jest|mocha|ava|tap|bats|phpunit|prove)( |$)|` +
		`^(go|\$[({]GO[)}]|cargo|bun|deno|dotnet|meson|mix|swift|rake|rails|node|tsx|ruby|python[\d.]*|coverage)( \S+)*? \S*(test|spec)`)
	// launcher is the start of a command that only starts the rest, with its own options.
	launcher = text.Pattern(`^(\w+=\S*|exec|command|env|time|nice|npx|bunx|uvx|cross-env|c8|nyc|xvfb-run|timeout( -\S+)* \d\S*|` +
		`(uv|poetry|pipenv|pdm|hatch) run|(bundle|npm|pnpm|yarn) (exec|dlx))( --(with|group|extra|python|project) \S+| -\S+)* `)
	// eachPackage is an option that runs a script in several packages of a workspace.
	eachPackage = text.Pattern(`^(-r|--recursive|-ws|--workspaces|workspaces|(--filter=)?\S*(\*|\.\.\.)\S*)$`)
	// laterPhase is a goal of Maven, or a task of Gradle, that goes on to other work once the tests pass.
	laterPhase = text.Pattern(`^(\S*:)?(verify|package|install|deploy|integration-test|check|build)$`)
)

// withoutLaunchers returns the command that a line such as "env A=1 npx jest" comes down to.
func withoutLaunchers(words []string) []string {
	for {
		// A space inside a word must not count as the end of it.
		var line strings.Builder
		for _, word := range words {
			line.WriteString(strings.Join(strings.Fields(word), "_") + " ")
		}
		count := strings.Count(launcher().FindString(line.String()), " ")
		if count == 0 {
			return words
		}
		words = words[count:]
	}
}

// command sums up a simple command.
func (r *stepReader) command(words []string) steps {
	words = withoutLaunchers(words)
	if len(words) == 0 {
		return steps{}
	}
	r.delivers = r.delivers || isDelivery(words)
	if function, found := r.functions[words[0]]; found {
		return function
	}
	args := words[1:]
	switch path.Base(words[0]) {
	case "cd":
		if len(args) > 0 && !strings.Contains(args[0], "$") {
			r.at = r.at.in(args[0])
		}
	case "make", "gmake", "$(MAKE)", "${MAKE}":
		return r.makeTargets(args)
	case "just":
		return r.justTargets(args)
	case "npm", "pnpm", "yarn", "bun":
		return r.packageManager(words)
	case "run-s", "run-p", "npm-run-all", "concurrently":
		return r.scriptList(words)
	case "turbo", "nx", "lerna", "tox", "nox":
		return severalSteps
	case "task", "go-task", "composer":
		return r.namedTasks(words)
	case "xargs", "find", "parallel":
		return eachOf(args)
	case "mvn", "mvnw", "gradle", "gradlew":
		return r.javaBuild(args)
	case "sh", "bash", "dash", "zsh", ".", "source":
		return r.shell(args)
	}
	if first, _, _ := strings.Cut(r.scriptFile(words[0]), "\n"); path.Ext(words[0]) == ".sh" || shellHeader().MatchString(first) {
		return r.shell(words)
	}
	return program(words)
}

// namedTasks sums up the task of a Taskfile or of Composer, whose lines run until one fails.
func (r *stepReader) namedTasks(words []string) steps {
	t, ok := taskOf(r.at, words)
	if !ok {
		return program(words)
	}
	return r.script(r.at, t.body)
}

var shellHeader = text.Pattern(`^#!.*\b(ba|da|z)?sh\b`)

// program judges a command by its words alone.
func program(words []string) steps {
	name := path.Base(words[0])
	line := name + " " + strings.Join(words[1:], " ")
	switch {
	case harmlessProgram().MatchString(name):
		return steps{}
	case otherCommand().MatchString(line):
		return otherStep
	case testCommand().MatchString(line):
		return testStep
	}
	return unknownStep
}

// eachOf sums up the command that xargs or find starts again and again, wherever among args it begins.
func eachOf(args []string) steps {
	for i := range args {
		if program(args[i:]).tests {
			return severalSteps
		}
	}
	return otherStep
}

// scriptFile returns the text of a script that a word names by its path, or "".
func (r *stepReader) scriptFile(word string) string {
	return r.at.peek(leadingFolder().ReplaceAllString(word, ""))
}

// shell sums up what a shell does with its arguments.
func (r *stepReader) shell(args []string) steps {
	for i, arg := range args {
		isOption := strings.HasPrefix(arg, "-") || arg == "pipefail"
		if isOption && strings.HasSuffix(arg, "c") && i+1 < len(args) {
			return r.script(r.at, args[i+1])
		}
		if isOption {
			continue
		}
		if content := r.scriptFile(arg); content != "" {
			return r.script(r.at, content)
		}
		return program(args[i:])
	}
	return unknownStep
}

func (r *stepReader) javaBuild(args []string) steps {
	var all steps
	for i, arg := range args {
		isValue := i > 0 && slices.Contains([]string{"--tests", "-x", "-p", "-pl", "-f", "-P", "-s", "-T"}, args[i-1])
		switch {
		case isValue || strings.HasPrefix(arg, "-"):
		case laterPhase().MatchString(arg):
			return severalSteps
		case strings.HasSuffix(strings.ToLower(arg), "test") && arg != "cleanTest":
			all = all.then(testStep)
		default:
			all = all.then(otherStep)
		}
	}
	// A module whose tests fail keeps those that depend on it from being built.
	if strings.Contains(r.at.peek("pom.xml"), "<module>") {
		return all.repeated()
	}
	return all
}
