// Package ahead tests the shortcuts to a verdict: passes that run early, side by side or on fewer tests.
package ahead

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestMain(m *testing.M) { rig.Main(m) }

// patchedIsOver is what the debug log says when an early patched pass has ended, for whatever cause.
const patchedIsOver = `"an early pass is over" pass=patched`

// overrun is what it says when such a pass is ended only because it has gone on for too long.
const overrun = "an early pass has overrun the budget"

// slowCheck takes long enough to be worth a shortcut, and passes unless a.txt says "bad".
const slowCheck = "sleep 0.6; ! grep -q bad a.txt"

// delegation is a run whose delegate takes one step at a time, when the test says so.
type delegation struct {
	*rig.Process
	world *rig.World
	// gates is the folder of the files that let the delegate go on, and opened counts them.
	gates  string
	opened int
}

// delegate starts a run that takes the first step at once. After each step, the last too, it waits for proceed.
func delegate(w *rig.World, steps []string, flags ...string) *delegation {
	// A change to the allowed folder itself would make locum forget its base passes.
	allowed := filepath.Join(w.Root, "gates-"+rig.Marker())
	d := &delegation{world: w, gates: filepath.Join(allowed, "open")}
	w.Write(d.gates+"/", "")
	var script strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&script, "%s\nuntil test -e %s/%d; do sleep 0.02; done\n", step, rig.Quote(d.gates), i)
	}
	args := append([]string{"run", "--json", "--allow-read", allowed, "--command", script.String()}, flags...)
	command := w.Command("locum", args...)
	command.Env = append(command.Env, "LOCUM_DEBUG=1")
	d.Process = w.Start(command)
	return d
}

func (d *delegation) proceed() {
	d.world.Write(filepath.Join(d.gates, strconv.Itoa(d.opened)), "")
	d.opened++
}

// awaitLog waits until the debug log has said something that many times.
func (d *delegation) awaitLog(text string, times int) {
	d.world.T.Helper()
	rig.Eventually(d.world.T, text, func() bool { return strings.Count(d.SoFar().Stderr, text) >= times })
}

// finish lets the delegate stop, and returns the run's result.
func (d *delegation) finish() record.Result {
	d.proceed()
	return d.Wait().Result()
}
