package toolchain

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/util/text"
)

var shellName = text.Pattern(`\w+`)

// library finds the functions and variables that some code uses of the user's shell scripts, directly or through others.
type library struct {
	// inherits reports whether a variable is kept even though nothing names it.
	inherits func(name string) bool
	// used holds the words of the code that runs, and unused the definitions that none of it has named yet.
	used   map[string]bool
	unused []definition
}

// definition is a statement that defines a function, or that sets variables outside any function.
type definition struct {
	names     []string
	statement *syntax.Stmt
	// isHarmless says that it sets only plain values, or variables that processes inherit anyway.
	isHarmless bool
}

func newLibrary(inherits func(string) bool, code string) *library {
	l := &library{inherits: inherits, used: map[string]bool{}}
	l.use(code)
	return l
}

// use notes that code runs, and with it all that it names.
func (l *library) use(code string) {
	for _, word := range shellName().FindAllString(code, -1) {
		// direnv's "use NAME" and "layout NAME" call these.
		l.used[word] = true
		l.used["use_"+word] = true
		l.used["layout_"+word] = true
	}
	if i := slices.IndexFunc(l.unused, l.isUsed); i >= 0 {
		next := l.unused[i]
		l.unused = slices.Delete(l.unused, i, i+1)
		l.use(printed(next.statement))
	}
}

func (l *library) isUsed(d definition) bool {
	return d.isHarmless || slices.ContainsFunc(d.names, func(name string) bool { return l.used[name] })
}

// add takes a script's definitions, and notes that the rest of it runs.
func (l *library) add(script string) {
	rest, taken := l.without(script, func(definition) bool { return true })
	l.unused = append(l.unused, taken...)
	l.use(rest)
}

// keepUsed is the filter for a script that was added. It drops the comments too.
func (l *library) keepUsed(script string) (string, []string) {
	kept, taken := l.without(script, func(d definition) bool { return !l.isUsed(d) })
	var left []string
	for _, d := range taken {
		left = append(left, d.names...)
	}
	return kept, left
}

// without returns a script with an empty command in place of each chosen definition. One that cannot be parsed is empty.
func (l *library) without(script string, chosen func(definition) bool) (string, []definition) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return "", nil
	}
	var taken []definition
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, isStatement := node.(*syntax.Stmt)
		if !isStatement {
			return true
		}
		d := l.define(*statement)
		if len(d.names) > 0 && chosen(d) {
			taken = append(taken, d)
			nothing := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: ":"}}}
			statement.Cmd = &syntax.CallExpr{Args: []*syntax.Word{nothing}}
		}
		return len(d.names) == 0
	})
	return printed(file), taken
}

// define describes a copy of a statement. One that defines nothing has no names.
func (l *library) define(statement syntax.Stmt) definition {
	d := definition{statement: &statement}
	var assignments []*syntax.Assign
	switch command := statement.Cmd.(type) {
	case *syntax.FuncDecl:
		// A name such as use_a-b is found by its first word.
		d.names = shellName().FindAllString(command.Name.Value, 1)
		return d
	case *syntax.DeclClause:
		assignments = command.Args
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			assignments = command.Assigns
		}
	}
	d.isHarmless = true
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			continue
		}
		d.names = append(d.names, a.Name.Value)
		_, value, _ := strings.Cut(printed(a), "=")
		d.isHarmless = d.isHarmless && (isPlain(strings.Trim(value, `"'`)) || l.inherits(a.Name.Value))
	}
	return d
}

func printed(node syntax.Node) string {
	var out strings.Builder
	_ = syntax.NewPrinter().Print(&out, node) // It prints whatever the parser made.
	return out.String()
}
