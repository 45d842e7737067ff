package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/util/text"
)

// maxBrackets bounds how deeply the parser can be made to recurse.
const maxBrackets = 2000

var (
	// makeVariable is a Makefile's $(NAME), which a shell would read as a command.
	makeVariable = text.Pattern(`^\$\(\w+\)$`)
	unquoter     = strings.NewReplacer(`"`, "", `'`, "", `\`, "")
)

// commands splits a shell script into the words of its simple commands, without quotes, comments or output files.
// It expands nothing: it serves to find the files that a script names, never to run it. No command or word is empty.
// A script within the script, such as a command substitution, is given as "sh -c script".
func commands(script string) [][]string {
	if strings.Count(script, "(")+strings.Count(script, "{") > maxBrackets {
		return fragments(script)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return fragments(script)
	}
	reader := shellReader{script: script}
	syntax.Walk(file, reader.visit)
	return reader.commands
}

// fragments splits text that is not a whole shell script, such as one line of a just recipe, at operators and spaces.
// The files that it names must be guarded all the same.
func fragments(text string) [][]string {
	var reader shellReader
	isOperator := func(r rune) bool { return strings.ContainsRune(";&|`", r) }
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line, _, _ = strings.Cut(" "+line, " #")
		for part := range strings.FieldsFuncSeq(line, isOperator) {
			part, _, _ = strings.Cut(part, ">")
			words := strings.Fields(unquoter.Replace(part))
			for i, word := range words {
				if !makeVariable().MatchString(word) {
					words[i] = strings.Trim(word, "()<")
				}
			}
			reader.add(words...)
		}
	}
	return reader.commands
}

// shellReader gathers the commands of a parsed script.
type shellReader struct {
	script   string
	commands [][]string
}

func (r *shellReader) add(words ...string) {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	if len(words) > 0 {
		r.commands = append(r.commands, words)
	}
}

func (r *shellReader) visit(node syntax.Node) (descend bool) {
	switch node := node.(type) {
	case *syntax.Stmt:
		r.statement(node)
	case *syntax.WordIter:
		r.add(append([]string{"for"}, r.words(node.Items)...)...)
	case *syntax.ArrayElem:
		r.add(r.word(node.Value))
	case *syntax.CmdSubst:
		// It is a script of its own, so a cd in it does not move the commands after it.
		if len(node.Stmts) > 0 && r.makeVariable(node) == "" {
			r.add("sh", "-c", r.source(node.Stmts[0].Pos(), node.Right))
		}
		return false
	}
	return true
}

// statement adds a statement's own command, with the files that it reads as further words.
func (r *shellReader) statement(statement *syntax.Stmt) {
	words := r.commandWords(statement.Cmd)
	startsShell := slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "sh" || path.Base(word) == "bash" })
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrIn {
			words = append(words, r.word(redirect.Word))
		}
		if redirect.Hdoc != nil && startsShell {
			r.add("sh", "-c", r.word(redirect.Hdoc))
		}
	}
	r.add(words...)
}

// commandWords returns nothing for a compound command, whose parts are visited in their turn.
func (r *shellReader) commandWords(command syntax.Command) []string {
	switch command := command.(type) {
	case *syntax.CallExpr:
		return append(r.assignments(command.Assigns), r.words(command.Args)...)
	case *syntax.DeclClause:
		return append([]string{command.Variant.Value}, r.assignments(command.Args)...)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return []string{"test"}
	}
	return nil
}

func (r *shellReader) assignments(assignments []*syntax.Assign) []string {
	var words []string
	for _, assignment := range assignments {
		if assignment.Name != nil {
			words = append(words, assignment.Name.Value+"="+r.word(assignment.Value))
		}
	}
	return words
}

func (r *shellReader) words(words []*syntax.Word) []string {
	var texts []string
	for _, word := range words {
		texts = append(texts, r.word(word))
	}
	return texts
}

func (r *shellReader) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return r.join(word.Parts)
}

// join removes the quotes from the parts of a word. A variable stays as it is written, and a command substitution is emptied.
func (r *shellReader) join(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(r.join(part.Parts))
		case *syntax.CmdSubst:
			text.WriteString(cmp.Or(r.makeVariable(part), "$()"))
		default:
			text.WriteString(unquoter.Replace(r.source(part.Pos(), part.End())))
		}
	}
	return text.String()
}

// makeVariable returns the text of a substitution that is a Makefile's variable, and otherwise "".
func (r *shellReader) makeVariable(substitution *syntax.CmdSubst) string {
	return makeVariable().FindString(r.source(substitution.Pos(), substitution.End()))
}

// source returns the script's text between two positions.
func (r *shellReader) source(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(r.script))
	return r.script[min(int(from.Offset()), end):end]
}
