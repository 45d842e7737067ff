package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// command is the process that runs c from the project's root.
func (c Check) command() launch.Command {
	line := strictLine(c.Command)
	if dir := path.Clean(c.Dir); dir != "." {
		line = "cd " + text.ShellWord("./"+dir) + " || exit\n" + line
	}
	command := launch.Shell(line)
	// CI keeps test runners out of watch mode, and package managers from asking questions.
	command.Env = []string{"CI=true"}
	return command
}

// parseLine returns nil for text that is no whole shell script, or that is nested too deeply to be read safely.
func parseLine(line string) *syntax.File {
	if strings.Count(line, "(")+strings.Count(line, "{") > maxBrackets {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	return file
}

// RunsNothing reports whether a line holds only space and comments.
func RunsNothing(line string) bool {
	file := parseLine(strings.TrimSpace(line))
	return file != nil && len(file.Stmts) == 0
}

// strictLine rewrites a check so that any POSIX shell fails it for a failure inside a pipe, or on an earlier line.
// A line that needs no change, or cannot be parsed, is returned as it is.
func strictLine(line string) string {
	file := parseLine(line)
	if file == nil {
		return line
	}
	rewriter := lineRewriter{spare: spareDescriptors(file)}
	file.Stmts = rewriter.list(file.Stmts, true)
	if !rewriter.changed {
		return line
	}
	return shellText(file)
}

func shellText(node syntax.Node) string {
	var script strings.Builder
	// A builder takes every write, and the printer knows every node that the parser makes.
	_ = syntax.NewPrinter().Print(&script, node)
	return script.String()
}

// lineRewriter changes a parsed check in place. It leaves conditions and command substitutions alone,
// since their status answers a question of the author's.
type lineRewriter struct {
	// spare holds the file descriptors that the check does not use.
	spare   []string
	changed bool
	// lenient is true once the check has said, by "set +e", that it looks after failures itself.
	lenient bool
}

// stopIfFailed follows a line. Unlike "|| exit", it leaves a "set -e" of the author's at work inside that line.
const stopIfFailed = `locum_status=$?; [ "$locum_status" = 0 ] || exit "$locum_status"`

// list rewrites statements that run in turn. With mayExit, a line that fails ends the shell.
func (r *lineRewriter) list(statements []*syntax.Stmt, mayExit bool) []*syntax.Stmt {
	var rewritten []*syntax.Stmt
	for i, statement := range statements {
		r.noteErrorMode(statement)
		stops := mayExit && !r.lenient && i+1 < len(statements) && leavesUnchecked(statement, statements[i+1])
		r.statement(statement, mayExit)
		rewritten = append(rewritten, statement)
		if stops {
			rewritten = append(rewritten, r.stopAfter(statement)...)
		}
	}
	return rewritten
}

// loopBody is list for a loop, whose last line comes before the next round.
func (r *lineRewriter) loopBody(statements []*syntax.Stmt, done syntax.Pos, mayExit bool) []*syntax.Stmt {
	if len(statements) == 0 {
		return nil
	}
	last := statements[len(statements)-1]
	endsLine := last.End().Line() < done.Line()
	rewritten := r.list(statements, mayExit)
	if mayExit && endsLine && !r.lenient {
		rewritten = append(rewritten, r.stopAfter(last)...)
	}
	return rewritten
}

// stopAfter returns the statements that end the shell if the given one has failed.
// It turns a line such as "test -f x && echo y" into the "if" that it stands for.
func (r *lineRewriter) stopAfter(statement *syntax.Stmt) []*syntax.Stmt {
	r.changed = true
	if and, ok := statement.Cmd.(*syntax.BinaryCmd); ok && isGuarded(and) {
		statement.Cmd = &syntax.IfClause{Cond: []*syntax.Stmt{and.X}, Then: []*syntax.Stmt{and.Y}}
	}
	return parseLine(stopIfFailed).Stmts
}

func (r *lineRewriter) noteErrorMode(statement *syntax.Stmt) {
	words := literalWords(statement)
	if len(words) > 1 && words[0] == "set" && strings.Contains(words[1], "e") {
		r.lenient = words[1][0] == '+'
	}
}

func (r *lineRewriter) statement(statement *syntax.Stmt, mayExit bool) {
	if statement.Negated || statement.Background {
		return
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe {
			r.pipeline(statement)
			return
		}
		if !isGuarded(command) {
			r.statement(command.X, mayExit && command.Op == syntax.AndStmt)
		}
		r.statement(command.Y, mayExit)
	case *syntax.Block:
		command.Stmts = r.list(command.Stmts, mayExit)
	case *syntax.Subshell:
		command.Stmts = r.list(command.Stmts, true)
	case *syntax.ForClause:
		command.Do = r.loopBody(command.Do, command.DonePos, mayExit)
	case *syntax.WhileClause:
		command.Do = r.loopBody(command.Do, command.DonePos, mayExit)
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			branch.Then = r.list(branch.Then, mayExit)
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			item.Stmts = r.list(item.Stmts, mayExit)
		}
	case *syntax.FuncDecl:
		// Its caller may be asking a question, so a function must not end the shell.
		r.statement(command.Body, false)
	}
}

// leavesUnchecked reports whether a statement ends its line, and the next one does not look at how it went.
func leavesUnchecked(statement, next *syntax.Stmt) bool {
	firstLine, _, _ := strings.Cut(shellText(next), "\n")
	return statement.End().Line() < next.Pos().Line() && !strings.Contains(firstLine, "$?")
}

// isGuarded reports whether the left of "a && b" only decides if the right runs, as in "grep -q TODO x && exit 1".
func isGuarded(command *syntax.BinaryCmd) bool {
	if command.Op != syntax.AndStmt {
		return false
	}
	last := command.Y
	if block, ok := last.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		last = block.Stmts[len(block.Stmts)-1]
	}
	return runsOneOf(last, "exit", "false", "continue", "break") || (isQuestion(command.X) && !isQuestion(command.Y))
}

// isQuestion reports whether a statement only asks about a file, a value or a program.
func isQuestion(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return isQuestion(command.X) && isQuestion(command.Y)
	case *syntax.TestClause:
		return true
	}
	words := literalWords(statement)
	return runsOneOf(statement, "test", "[", "which", "type") || (runsOneOf(statement, "command") && slices.Contains(words, "-v"))
}

func runsOneOf(statement *syntax.Stmt, programs ...string) bool {
	words := literalWords(statement)
	return len(words) > 0 && slices.Contains(programs, words[0])
}

// literalWords returns the words of a simple command, with "" for each that is quoted or expanded.
func literalWords(statement *syntax.Stmt) []string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	return words
}
