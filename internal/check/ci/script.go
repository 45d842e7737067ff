package ci

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBrackets bounds how deeply the parser can be made to recurse.
const maxBrackets = 2000

// script gathers the commands of one shell, and follows it from folder to folder.
type script struct {
	file, dir string
	// source is the text that is being read.
	source   string
	commands []Command
}

// read adds the commands of some lines. Lines that no shell could run say nothing about the checks.
func (s *script) read(source string, decisive bool) {
	if strings.Count(source, "(")+strings.Count(source, "{") > maxBrackets {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return
	}
	s.source = source
	s.statements(file.Stmts, decisive)
}

func (s *script) statements(list []*syntax.Stmt, decisive bool) {
	for _, statement := range list {
		s.statement(statement, decisive)
	}
}

func (s *script) statement(statement *syntax.Stmt, decisive bool) {
	decisive = decisive && !statement.Negated && !statement.Background
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.call(command, decisive)
	case *syntax.BinaryCmd:
		both := decisive && command.Op == syntax.AndStmt
		s.statement(command.X, both)
		s.statement(command.Y, both)
	case *syntax.Subshell:
		outer := s.dir
		s.statements(command.Stmts, decisive)
		s.dir = outer
	default:
		s.inner(command)
	}
}

// inner adds the commands inside a condition, a loop or a word. They are evidence, but they may never run.
func (s *script) inner(node syntax.Node) {
	outer := s.dir
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, isStatement := node.(*syntax.Stmt)
		if isStatement {
			s.statement(statement, false)
		}
		return !isStatement
	})
	s.dir = outer
}

func (s *script) call(call *syntax.CallExpr, decisive bool) {
	s.inner(call)
	var words, spelled []string
	for _, word := range call.Args {
		end := min(int(word.End().Offset()), len(s.source))
		spelled = append(spelled, s.source[min(int(word.Pos().Offset()), end):end])
		words = append(words, literal(word.Parts))
	}
	switch {
	case len(words) == 0:
	case words[0] == "cd" && len(words) == 2 && !path.IsAbs(words[1]):
		s.dir = path.Join(s.dir, words[1])
	case words[0] == "cd" || words[0] == "pushd":
		s.dir = Unknown
	default:
		s.commands = append(s.commands, Command{File: s.file, Dir: path.Clean(s.dir), Words: words, Line: strings.Join(spelled, " "), Decisive: decisive})
	}
}

// literal returns a word without its quotes, or Unknown.
func literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		piece := Unknown
		switch part := part.(type) {
		case *syntax.Lit:
			piece = strings.ReplaceAll(part.Value, `\`, "")
		case *syntax.SglQuoted:
			piece = part.Value
		case *syntax.DblQuoted:
			piece = literal(part.Parts)
		}
		if piece == Unknown {
			return Unknown
		}
		word.WriteString(piece)
	}
	return word.String()
}
