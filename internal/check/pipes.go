package check

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shell's pipefail option is no use here: old versions of dash lack it, and it counts SIGPIPE as a failure.
// So each writer reports its status on the descriptor CODES, while the pipe's output goes round by OUTPUT.
const (
	// pipeWriter runs a stage other than the last. The trap reports even under "set -e".
	pipeWriter = "(trap 'echo $? >&CODES' EXIT; RUN) | "
	// pipeStart is the RUN of the first stage.
	pipeStart = "(\nSTAGE\n) CODES>&- OUTPUT>&-"
	// pipeReader is the RUN of each later one. If the stage stops reading early, the rest of its input is thrown away,
	// so that the writer can finish and tell how it went. Many programs take a closed pipe for their own failure,
	// and those that die of it never say whether they had failed. An endless writer meets the closed pipe in the end.
	pipeReader = `(
exec CODES>&- OUTPUT>&-
trap 'locum_status=$?
set +e
exec OUTPUT<&0 >/dev/null 2>&1
head -c 33554432 <&OUTPUT &
locum_drain=$!
exec <&- 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
(sleep 10; kill $locum_drain) &
wait $locum_drain
kill $!
exit $locum_status' EXIT
(
STAGE
)
)`
	// pipeWhole ends with the last stage's status, or else with that of a writer that failed. 141 is death by SIGPIPE.
	pipeWhole = `(
{ locum_codes=$({ WRITERSRUN; } CODES>&1 >&OUTPUT); } OUTPUT>&1
locum_status=$?
[ "$locum_status" = 0 ] || exit "$locum_status"
unset IFS
for locum_status in $locum_codes; do
	[ "$locum_status" = 0 ] || [ "$locum_status" = 141 ] || exit "$locum_status"
done
)`
)

// pipeline makes a pipe fail when any of its stages does.
func (r *lineRewriter) pipeline(statement *syntax.Stmt) {
	stages := pipeStages(statement)
	for _, stage := range stages {
		r.statement(stage, true)
	}
	writers := stages[:len(stages)-1]
	// A lone echo cannot fail, and may print the $? that a rewrite would lose.
	if len(r.spare) < 2 || (len(writers) == 1 && runsOneOf(writers[0], "echo", "printf")) {
		return
	}
	fill := func(template, before string, stage *syntax.Stmt) string {
		run := pipeReader
		if stage == stages[0] {
			run = pipeStart
		}
		template = strings.Replace(template, "RUN", run, 1)
		return strings.NewReplacer("CODES", r.spare[0], "OUTPUT", r.spare[1], "WRITERS", before, "STAGE", shellText(stage)).Replace(template)
	}
	var before strings.Builder
	for _, writer := range writers {
		before.WriteString(fill(pipeWriter, "", writer))
	}
	if file := parseLine(fill(pipeWhole, before.String(), stages[len(writers)])); file != nil {
		statement.Cmd = file.Stmts[0].Cmd
		r.changed = true
	}
}

func pipeStages(statement *syntax.Stmt) []*syntax.Stmt {
	if pipe, ok := statement.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		return append(pipeStages(pipe.X), pipeStages(pipe.Y)...)
	}
	return []*syntax.Stmt{statement}
}

// spareDescriptors returns those that every shell can name, and that a script does not open.
func spareDescriptors(file *syntax.File) []string {
	spare := []string{"9", "8", "7", "6", "5", "4", "3"}
	syntax.Walk(file, func(node syntax.Node) bool {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.N != nil {
			spare = slices.DeleteFunc(spare, func(number string) bool { return number == redirect.N.Value })
		}
		return true
	})
	return spare
}
