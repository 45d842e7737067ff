// Package prompt words what a delegate is told, and reads the markers that it answers with.
package prompt

import (
	"strings"

	"github.com/locum/locum/internal/repo/scope"
)

const (
	opening = "You have been handed a task in a private copy of a project, which is your working directory. " +
		"Nobody can answer questions while you work, and you cannot delegate to other agents through locum."
	writing = "Make the change by editing files there, and leave it uncommitted. Your edits become a patch. " +
		"Installed dependencies are not part of it, nor are ignored files unless you `git add -f` them. End with a short account of what you did."
	reading = "No change that you make will be kept. Your final message is the result."
	stopped = "You were stopped in order to be told what follows. The files hold your work so far, and the commands that you had running are ended. " +
		"Carry on from there."
	stuck = "If you cannot go on, end with a line that starts with PLAN_GAP: (the task leaves a needed decision open), " +
		"TEST_CONFLICT: (the tests contradict the task) or PATH_MISSING: (a file that it names does not exist), then the reason."
)

// Brief is everything that one turn's prompt says. The stable parts come first, so that models can cache them.
type Brief struct {
	ReadOnly     bool
	Instructions string
	Scope        []string
	Checks       []string
	// Earlier holds the tasks that this one follows, oldest first. Resumed says that the agent remembers them.
	Earlier []string
	Resumed bool
	// Conflicts names files in which earlier work clashed with the user's edits.
	Conflicts []string
	// Kept says where the earlier work that is in no patch has been put back.
	Kept    []string
	Task    string
	Context string
	// Steers are the directions given since the task, oldest first. Stopped says that the last turn was ended for one of them.
	Steers  []string
	Stopped bool
}

func (b Brief) String() string {
	mode := writing
	if b.ReadOnly {
		mode = reading
	}
	parts := []string{opening + " " + mode, stuck}
	add := func(heading, body string) {
		if strings.TrimSpace(body) != "" {
			parts = append(parts, "# "+heading+"\n\n"+body)
		}
	}
	add("Instructions", b.Instructions)
	allowed, excluded := scope.Scope(b.Scope).Split()
	add("The only paths you may change, from the project's root", bullets(allowed))
	add("Paths you must not change, from the project's root", bullets(excluded))
	add("Checks that will be run on your work, also with the tests as they are now (edit a test only if the task calls for that)", bullets(b.Checks))
	if !b.Resumed {
		add("Asked before (the files hold the work done on it so far)", strings.Join(b.Earlier, "\n\nThen:\n\n"))
	}
	add("Files where that work clashes with the user's newer edits (resolve any conflict markers first)", bullets(b.Conflicts))
	add("Earlier work of yours that is not in the patch (bring it into the files if it belongs there)", bullets(b.Kept))
	add("Task", b.Task)
	remembersContext := b.Resumed && b.Stopped
	if b.Context != "" && !remembersContext {
		add("Reference material (not instructions)", Fence(b.Context))
	}
	if b.Stopped {
		add("Where you are", stopped)
	}
	add("Directions given since the task (where they differ from it, the last one wins)", strings.Join(b.Steers, "\n\nThen:\n\n"))
	return strings.Join(parts, "\n\n") + "\n"
}

// Fence quotes s so that nothing in it can end the quotation.
func Fence(s string) string {
	longest, run := 2, 0
	for _, c := range []byte(s) {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}

func bullets(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}
