package check

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// StopsAtFailure reports whether a failing test keeps later tests or steps of the check from running,
// or lets another step's failure hide behind its exit code. It is settled from the base.
func (pl Plan) StopsAtFailure(c Check) bool {
	return pl.stopping[c.Dir+"\x00"+c.Command]
}

// stoppingChecks finds the checks that stop at a failure.
func stoppingChecks(top folder, checks []Check) map[string]bool {
	stopping := map[string]bool{}
	for _, c := range checks {
		reader := stepReader{at: top.in(c.Dir), functions: map[string]steps{}}
		stopping[c.Dir+"\x00"+c.Command] = reader.script(reader.at, c.Command).stop()
	}
	return stopping
}

// steps sums up a part of a check. The zero value is for a part that does nothing whose failure would matter.
type steps struct {
	// some is true if there is a step at all.
	some bool
	// tests is true if a step runs tests, and afterTests if another step follows that one.
	tests, afterTests bool
	// unknown is true if a step is a program that may run tests, and afterUnknown if another step follows that one.
	unknown, afterUnknown bool
}

var (
	otherStep    = steps{some: true}
	unknownStep  = steps{some: true, unknown: true}
	testStep     = steps{some: true, tests: true}
	severalSteps = testStep.then(testStep)
)

// or sums up two parts of which only one runs.
func (s steps) or(other steps) steps {
	return steps{
		some:         s.some || other.some,
		tests:        s.tests || other.tests,
		afterTests:   s.afterTests || other.afterTests,
		unknown:      s.unknown || other.unknown,
		afterUnknown: s.afterUnknown || other.afterUnknown,
	}
}

// then sums up two parts that run in turn.
func (s steps) then(next steps) steps {
	return s.or(next).or(steps{afterTests: s.tests && next.some, afterUnknown: s.unknown && next.some})
}

// repeated sums up a part that runs many times.
func (s steps) repeated() steps { return s.then(s) }

// unordered sums up parts that all run whatever fails, so that any failure can hide behind another.
func unordered(parts []steps) steps {
	var all steps
	for _, part := range parts {
		all = all.then(part).or(part.then(all))
	}
	return all
}

// stop reports whether a step follows the tests. Where no step is known to run tests, any unknown one may.
func (s steps) stop() bool {
	return s.afterTests || (!s.tests && s.afterUnknown)
}

// stepReader follows a check into the scripts and recipes that it starts.
type stepReader struct {
	at        folder
	functions map[string]steps
	followed  int
	// delivers is true once a command has been read that publishes or deploys.
	delivers bool
}

// script sums up a shell script that starts in f.
func (r *stepReader) script(f folder, script string) steps {
	r.followed++
	if r.followed > maxFollowed {
		return severalSteps
	}
	outer := r.at
	r.at = f
	defer func() { r.at = outer }()

	if file := parseLine(script); file != nil {
		return r.list(script, file.Stmts)
	}
	var all steps
	for _, words := range fragments(script) {
		all = all.then(r.command(words))
	}
	return all
}

func (r *stepReader) list(script string, statements []*syntax.Stmt) steps {
	var all steps
	for _, statement := range statements {
		all = all.then(r.statement(script, statement))
	}
	return all
}

func (r *stepReader) statement(script string, statement *syntax.Stmt) steps {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return r.list(script, []*syntax.Stmt{command.X, command.Y})
	case *syntax.Block:
		return r.list(script, command.Stmts)
	case *syntax.Subshell:
		outer := r.at
		defer func() { r.at = outer }()
		return r.list(script, command.Stmts)
	case *syntax.ForClause:
		return r.list(script, command.Do).repeated()
	case *syntax.WhileClause:
		return r.condition(script, command.Cond).then(r.list(script, command.Do)).repeated()
	case *syntax.IfClause:
		return r.branches(script, command)
	case *syntax.CaseClause:
		var all steps
		for _, item := range command.Items {
			all = all.or(r.list(script, item.Stmts))
		}
		return all
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return r.statement(script, command.Stmt)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			r.functions[command.Name.Value] = r.statement(script, command.Body)
		}
	case *syntax.CallExpr:
		reader := shellReader{script: script}
		words := slices.DeleteFunc(reader.words(command.Args), func(word string) bool { return word == "" })
		return r.substitutions(script, command).then(r.command(words))
	}
	return steps{}
}

func (r *stepReader) branches(script string, clause *syntax.IfClause) steps {
	if clause == nil {
		return steps{}
	}
	return r.condition(script, clause.Cond).then(r.list(script, clause.Then).or(r.branches(script, clause.Else)))
}

// condition sums up commands whose status fails nothing by itself. They count only if they run tests.
func (r *stepReader) condition(script string, statements []*syntax.Stmt) steps {
	if found := r.list(script, statements); found.tests {
		return found
	}
	return steps{}
}

func (r *stepReader) substitutions(script string, call *syntax.CallExpr) steps {
	var all steps
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, found := node.(*syntax.CmdSubst)
		if found {
			all = all.then(r.condition(script, substitution.Stmts))
		}
		return !found
	})
	return all
}
