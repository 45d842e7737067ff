package bench_test

import (
	"testing"

	"github.com/locum/locum/e2e/model"
)

// commands times the commands beside run, each with a check that does nothing, and a race through each interface.
func commands(b *testing.B, out *table) {
	for _, name := range []string{"small", "go"} {
		w, input := named(name).open(b)
		w.Sh(`mkdir -p ~/.config/locum && echo 'checks: "true"' >~/.config/locum/config.yaml`)
		warm(w)
		restore := func() { w.Git("checkout", "-q", "edit.txt") }
		measures := []string{"`prove`", "`init`", "`apply`", "`undo`", "`race` of two"}
		times := race(7, status(w),
			contender{before: func() { w.Sh(edit) }, run: locum(w, "prove"), after: restore},
			timed(locum(w, "init", "--json")),
			contender{before: locum(w, "run", "--command", edit), run: locum(w, "apply", "last")},
			timed(locum(w, "undo")),
			timed(locum(w, "race", "--no-review", "--command", edit, "--command", edit+"; "+edit)))
		for i, measure := range measures {
			out.ratio(input, measure, times[i+1], "`git status`", times[0], 0)
			input = ""
		}

		task := "fake: run " + edit
		args := model.Args{"task": task, "race": []string{"agy", "agy"}}
		out.rows = append(out.rows, throughDoors(w, mcpDoor(b, w), piDoor(b, w), doorCall{
			tool: "delegate", label: "`race` of two fake agys", args: args, cli: []string{"race", "--engine", "agy", "-n", "2", task},
		}))
	}
}
