package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/front/agywrap"
)

const (
	// unknown stands in a word for what only running the line would tell.
	unknown = "$?"
	// maxNesting bounds the shells within shells that are followed, and maxOperators the depth and size of one line's tree.
	maxNesting   = 8
	maxOperators = 10_000
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// conduct is what a shell line does.
type conduct struct {
	delegates bool
	// waits is true when it prints the result of a run that was started earlier.
	waits bool
	// edit names the first thing in it that changes the project's files.
	edit string
}

// shell follows a line without running it.
type shell struct {
	conduct
	project, dir string
	variables    map[string]string
	nesting      int
}

// inspect reads a line that ran in the folder cwd, which may be unknown.
func inspect(line, cwd string) conduct {
	if s := (shell{project: cwd, dir: cwd}); s.plain(line) {
		return s.conduct
	}
	s := shell{project: cwd, dir: cwd}
	s.script(line)
	return s.conduct
}

func (s *shell) edits(what string) {
	s.edit = cmp.Or(s.edit, strings.Clone(what[:min(len(what), 1000)]))
}

func (s *shell) script(line string) {
	s.nesting++
	defer func() { s.nesting-- }()
	if s.nesting > maxNesting || strings.Count(line, "(")+strings.Count(line, "|")+strings.Count(line, "&") > maxOperators {
		s.edits("a command too deep to read")
		return
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	for stmt, err := range parser.StmtsSeq(strings.NewReader(line)) {
		if err != nil {
			s.edits("a command that cannot be parsed")
			return
		}
		syntax.Walk(stmt, s.visit)
	}
}

func (s *shell) visit(node syntax.Node) bool {
	var apart []*syntax.Stmt
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name != nil && node.Value != nil {
			if s.variables == nil {
				s.variables = map[string]string{}
			}
			s.variables[node.Name.Value] = s.word(node.Value)
		}
	case *syntax.Stmt:
		s.statement(node)
	case *syntax.Subshell:
		apart = node.Stmts
	case *syntax.CmdSubst:
		apart = node.Stmts
	}
	// A subshell's cd ends with it.
	dir := s.dir
	for _, stmt := range apart {
		syntax.Walk(stmt, s.visit)
	}
	s.dir = dir
	return apart == nil
}

func (s *shell) statement(stmt *syntax.Stmt) {
	var argv []string
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		for _, w := range call.Args {
			argv = append(argv, s.word(w))
		}
		argv = unwrap(argv)
	}
	var input string
	for _, r := range stmt.Redirs {
		switch target := s.word(r.Word); {
		case r.Hdoc != nil:
			input = s.word(r.Hdoc)
		case r.Op == syntax.WordHdoc || r.Op == syntax.RdrIn:
			input = target
		case r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "":
		case strings.Contains(r.Op.String(), ">") && target != os.DevNull && !s.reports(argv):
			s.writes(">", target)
		}
	}
	s.command(argv, input)
}

// reports is true for a command whose output is a delegation's report, which the host may save without doing the work.
func (s *shell) reports(argv []string) bool {
	alone := shell{nesting: s.nesting}
	if len(argv) > 0 && !isShell(filepath.Base(argv[0])) && argv[0] != "eval" && argv[0] != "find" {
		alone.command(argv, "")
	}
	return alone.delegates || alone.waits
}

func isShell(program string) bool {
	return program == "sh" || program == "bash" || program == "zsh" || program == "dash"
}

// usual is the value of a variable that the line has not set.
func usual(name string) string {
	switch name {
	case "TMPDIR":
		return "/tmp"
	case "PWD":
		return "."
	}
	return unknown
}

func (s *shell) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return s.parts(w.Parts)
}

func (s *shell) parts(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		value := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			value = strings.ReplaceAll(part.Value, `\`, "")
		case *syntax.SglQuoted:
			value = part.Value
		case *syntax.DblQuoted:
			value = s.parts(part.Parts)
		case *syntax.ParamExp:
			// The bound keeps a line that doubles a variable from growing without end.
			if part.Param != nil && len(s.variables[part.Param.Value]) < 512 {
				value = cmp.Or(s.variables[part.Param.Value], usual(part.Param.Value))
			}
		case *syntax.ProcSubst:
			value = "/dev/fd/63"
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 {
				if call, ok := part.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "mktemp" {
					value = "/dev/shm/mktemp"
				}
			}
		}
		b.WriteString(value)
	}
	return b.String()
}

func onlyStarts(program string) bool {
	switch program {
	case "env", "sudo", "nohup", "nice", "time", "timeout", "exec", "command", "setsid", "stdbuf", "xargs", "uv", "npx":
		return true
	}
	return false
}

// unwrap drops the programs that only start another, with their options.
func unwrap(argv []string) []string {
	for len(argv) > 0 && onlyStarts(filepath.Base(argv[0])) {
		if argv[0] == "command" && hasOption(argv[1:min(2, len(argv))], "vV") {
			return nil
		}
		start := slices.IndexFunc(argv[1:], func(arg string) bool {
			return strings.TrimLeft(arg, "-0123456789") == arg && !strings.Contains(arg, "=") && arg != "run" && arg != "{}"
		})
		if start < 0 {
			return nil
		}
		argv = argv[1+start:]
	}
	return argv
}

func (s *shell) command(argv []string, input string) {
	if len(argv) == 0 {
		return
	}
	program, args := filepath.Base(argv[0]), argv[1:]
	if isShell(program) {
		dir := s.dir
		if i := slices.IndexFunc(args, func(arg string) bool { return hasOption([]string{arg}, "c") }); i >= 0 && i+1 < len(args) {
			s.script(args[i+1])
		} else if len(operands(args)) == 0 {
			s.script(input)
		}
		s.dir = dir
		return
	}
	switch program {
	case "cd", "pushd", "popd":
		s.dir = resolve(s.dir, append(operands(args), unknown)[0])
	case "eval":
		s.script(strings.Join(args, " "))
	case "locum":
		s.locum(args)
	case "agy_delegate.py":
		s.wrapper(args)
	case "agy":
		idle := []string{"-h", "--help", "help", "-v", "--version", "version", "models", "agents", "usage", "update", "login", "logout"}
		s.delegates = s.delegates || (len(args) > 0 && !slices.Contains(idle, args[0]))
	default:
		if strings.HasPrefix(program, "python") {
			if i := slices.IndexFunc(args, func(arg string) bool { return filepath.Base(arg) == "agy_delegate.py" }); i >= 0 {
				s.wrapper(args[i+1:])
				return
			}
		}
		s.tool(program, args, input)
	}
}

func (s *shell) wrapper(args []string) {
	flags, _ := agywrap.ParseFlags(args) // a variable's value is unknown here
	s.delegates = s.delegates || flags.Launches()
}

func (s *shell) locum(args []string) {
	has := func(flag string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
	}
	switch verb, rest := subcommand(args); {
	case has("--help") || has("-h"):
	case verb == "agy-delegate":
		s.wrapper(rest)
	case verb == "wait" || verb == "show":
		s.waits = true
	case verb != "run" && verb != "continue" && verb != "team":
	case has("--command"):
		// The host wrote that line, so no other agent is at work.
		s.edits("locum " + verb + " --command")
	default:
		s.delegates = true
	}
}

// subcommand splits the arguments of locum or git at the verb.
func subcommand(args []string) (verb string, rest []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "-C" || args[i] == "-c" || args[i] == "--directory" {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i], args[i+1:]
		}
	}
	return "", nil
}
