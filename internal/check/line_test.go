package check

import (
	"os/exec"
	"testing"
)

var lineCases = []struct {
	line   string
	code   int
	output string
}{
	{"sh -c 'echo no; exit 3' 2>&1 | tail -5", 3, "no\n"},
	{"echo a | (cat; exit 4) | cat", 4, "a\n"},
	{"seq 2 | grep -q 3", 1, ""},
	{"exit 3 | cat", 3, ""},
	{"seq 200000 | grep -q 1", 0, ""},
	{"(trap '' PIPE; seq 200000) | head -1", 0, "1\n"},
	{"(trap '' PIPE; seq 200000) | head -2 | wc -l | tr -d ' '", 0, "2\n"},
	{"(seq 200000; exit 3) | grep -q 1", 3, ""},
	{"set -e; seq 2 | { false; echo on; }", 1, ""},
	{"yes | cat | head -1", 0, "y\n"},
	{"set -e; yes | head -1; echo on", 0, "y\non\n"},
	{"set -e; { false; echo on; } | cat", 1, ""},
	{"false | cat && echo on", 1, ""},
	{"false | cat || echo else", 0, "else\n"},
	{"{ false | cat; } | cat", 1, ""},
	{"f() { false | cat; }; f", 1, ""},
	{"exec 9>&1; seq 1 | cat >&9", 0, "1\n"},
	{"IFS=,; seq 1 | cat | cat", 0, "1\n"},
	{"CODES=STAGE; seq 1 | sed s/1/$CODES/", 0, "STAGE\n"},
	{"cat <<E | tr a b\n\ta\nE\necho c", 0, "\tb\nc\n"},
	{"cat <<E && seq 1 | cat\na\nE", 0, "a\n1\n"},
	{"cat <<E\na\nE\nfalse\necho on", 1, "a\n"},
	{"false; echo $? | cat", 0, "1\n"},
	{"if false | cat; then echo yes; fi", 0, "yes\n"},
	{"! sh -c 'echo x; exit 1' | grep x", 1, "x\n"},
	{"x=$(false | cat) && echo on", 0, "on\n"},
	{"false || true", 0, ""},
	{"false; echo on", 0, "on\n"},
	{"false; true\necho on", 0, "on\n"},
	{"(exit 3)\necho on", 3, ""},
	{"false | cat # why\necho on", 1, ""},
	{"seq 1 | cat\nseq 2 | tail -1\necho 3", 0, "1\n2\n3\n"},
	{"! grep -q TODO a\necho on", 1, ""},
	{"! grep -q DONE a\necho on", 0, "on\n"},
	{"false && true\necho on", 1, ""},
	{"test -f x && echo y\necho on", 0, "on\n"},
	{"test -f a && false\necho on", 1, ""},
	{"test -f x && test -f a\necho on", 1, ""},
	{"grep -q DONE a && { echo bad; exit 1; }\necho on", 0, "on\n"},
	{"false\ncode=$?\necho $code", 0, "1\n"},
	{"set +e\nfalse\necho on", 0, "on\n"},
	{"true &\nwait\necho on", 0, "on\n"},
	{"for f in x a; do\n test -f $f\ndone", 1, ""},
	{"if true; then\n false\n echo on\nfi", 1, ""},
	{"case a in\na)\n false\n echo on;;\nesac", 1, ""},
	{"{\n false\n false\n} || echo else", 0, "else\n"},
	{"x=1\necho \\\n $x\necho 'a\n b'", 0, "1\na\n b\n"},
}

func TestALineMeansWhatItsAuthorMeant(t *testing.T) {
	dir := tree{"a": "TODO\n"}.write(t, t.TempDir())
	for _, shell := range []string{"dash", "bash"} {
		t.Run(shell, func(t *testing.T) {
			if lookPath(shell) == "" {
				t.Skipf("%s is not installed", shell)
			}
			for _, c := range lineCases {
				command := exec.CommandContext(t.Context(), shell, "-c", strictLine(c.line))
				command.Dir = dir
				// Checks run under /bin/sh, and bash follows POSIX when it is started by that name.
				command.Args[0] = "sh"
				output, _ := command.CombinedOutput()
				if code := command.ProcessState.ExitCode(); code != c.code || string(output) != c.output {
					t.Errorf("%q: got %d and %q, want %d and %q, from:\n%s", c.line, code, output, c.code, c.output, strictLine(c.line))
				}
			}
		})
	}
}

func TestAPlainLineIsLeftAlone(t *testing.T) {
	for _, line := range []string{"go  test ./... # all", "a&&b", "a; b", "! a | b", "echo `a | b`", "unclosed '"} {
		if got := strictLine(line); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestACheckThatIsOnlyACommentIsRefused(t *testing.T) {
	for _, line := range []string{" ", "# make test", "\n # a\n#b\n"} {
		if _, err := Resolve(t.TempDir(), ".", Given{Commands: []string{line}}); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
