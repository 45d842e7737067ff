package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/store"
)

// screen measures locum ui in a terminal. A time ends when tmux has read the text, so it includes a little of tmux's own.
func screen(b *testing.B, out *table) {
	w := rig.New(b, rig.Options{Files: map[string]string{"a.txt": "a\n"}, Tools: []string{"sync"}})
	sample := w.Result("run", "--command", "echo b > a.txt")
	stored := store.Store{Dir: filepath.Dir(filepath.Dir(sample.Bundle))}
	for range 5000 {
		sample.Started = time.Now()
		sample.Thread = ""
		live, err := stored.Create(record.Request{}, &sample, func() {})
		must(b, err)
		must(b, live.Close())
	}
	w.Sh("sync")
	term := watch(b, w, "while read _; do locum ui; echo closed; done")

	var firsts, costs []time.Duration
	for range 11 {
		firsts = append(firsts, term.time("\r", "quit"))
		costs = append(costs, term.processorTime())
		term.time("q", "closed")
	}
	out.bound("The screen, 5,000 stored runs", "its first frame", median(firsts), 100*time.Millisecond)
	out.bound("", "processor time until then", median(costs), 0)

	term.time("\r", "quit")
	out.share("", "idle, of one core", term.processorShare(), 1)
	eventLatency(b, out, w, term)
	largeDiff(out, w, term)
	out.bound("`locum --version`", "the start of the screen's packages", screenStartUp(b, w), 2*time.Millisecond)
}

func eventLatency(b *testing.B, out *table, w *rig.World, term *watched) {
	r := w.Result("run", "--background", "--name", "live", "--command", "sleep 600")
	term.time("/live\r", "filter: ")
	term.WaitFor("▸ live")
	term.time("\r", "Activity")
	events, err := store.Store{Dir: filepath.Dir(filepath.Dir(r.Bundle))}.OpenEvents(r.ID)
	must(b, err)
	defer events.Close()
	var late []time.Duration
	for i := range 26 {
		// Events come at all moments between two of the screen's looks. No two share a letter, so each is drawn whole.
		time.Sleep(time.Duration(100+7*i) * time.Millisecond)
		word := strings.Repeat(string(rune('A'+i)), 2) + "~" + string(rune('A'+i))
		late = append(late, term.until(word, func() { events.Add(record.Event{Time: time.Now(), Kind: record.Notice, Text: word}) }))
	}
	out.bound("", "an event appears, median", median(late), 100*time.Millisecond)
	out.bound("", "an event appears, slowest of 26", slices.Max(late), 100*time.Millisecond)
	out.share("", "watching a quiet run, of one core", term.processorShare(), 1)
	w.Locum("cancel", r.ID).Want(0)
	term.time("q", "closed")
}

func largeDiff(out *table, w *rig.World, term *watched) {
	w.Locum("run", "--name", "large", "--command", `seq 50000 | sed 's|.*|var v& = call("text", &) // note|' > large.go`).Want(0)
	term.time("\r", "quit")
	term.time("/large\r", "filter: ")
	term.WaitFor("▸ large")
	before := term.processorTime()
	out.bound("A diff of 50,000 lines", "it opens", term.time("5", "@@"), 0)
	out.bound("", "processor time for that", term.processorTime()-before, 0)
	var jumps []time.Duration
	for range 10 {
		// The number of the last line, and the heading of the first.
		jumps = append(jumps, term.time("G", "5000"), term.time("g", "@@"))
	}
	out.bound("", "a jump to either end, slowest of 20", slices.Max(jumps), 100*time.Millisecond)
}

// share adds a percentage that is to stay below a limit.
func (t *table) share(input, measure string, percent, limit float64) {
	t.rows = append(t.rows, row{input, measure, fmt.Sprintf("%.2f%%", percent), "", verdict(true, percent < limit, fmt.Sprintf("< %g%%", limit))})
}

// watched is a terminal whose keys and output pass through pipes, so that no process has to start for either.
type watched struct {
	*rig.Terminal
	b           *testing.B
	keys, drawn *os.File
}

func watch(b *testing.B, w *rig.World, line string) *watched {
	term := &watched{Terminal: w.Terminal(line), b: b}
	open := func(name string) *os.File {
		path := filepath.Join(w.Root, name)
		must(b, exec.Command("mkfifo", path).Run())
		pipe, err := os.OpenFile(path, os.O_RDWR, 0)
		must(b, err)
		b.Cleanup(func() { _ = pipe.Close() })
		return pipe
	}
	term.keys = open("keys")
	term.drawn = open("drawn")
	term.Tmux("pipe-pane", "-IO", fmt.Sprintf("cat %s & exec cat >%s", term.keys.Name(), term.drawn.Name()))
	return term
}

// time types keys, and returns how long it takes until a text is drawn.
func (term *watched) time(keys, awaited string) time.Duration {
	return term.until(awaited, func() {
		_, err := term.keys.WriteString(keys)
		must(term.b, err)
	})
}

// until returns the time from an act until a text is drawn. What was drawn before does not count.
func (term *watched) until(awaited string, act func()) time.Duration {
	piece := make([]byte, 64<<10)
	for {
		must(term.b, term.drawn.SetReadDeadline(time.Now().Add(40*time.Millisecond)))
		if _, err := term.drawn.Read(piece); err != nil {
			break
		}
	}
	must(term.b, term.drawn.SetReadDeadline(time.Now().Add(30*time.Second)))
	began := time.Now()
	act()
	var drawn []byte
	for !bytes.Contains(drawn, []byte(awaited)) {
		n, err := term.drawn.Read(piece)
		if err != nil {
			term.b.Fatalf("%q was never drawn:\n%s", awaited, term.Screen())
		}
		drawn = append(drawn, piece[:n]...)
	}
	return time.Since(began)
}

// processorTime returns how long the threads of the screen's process have run so far.
func (term *watched) processorTime() time.Duration {
	shell := strings.TrimSpace(term.Tmux("display", "-p", "#{pane_pid}"))
	child, err := os.ReadFile(filepath.Join("/proc", shell, "task", shell, "children"))
	must(term.b, err)
	threads, err := filepath.Glob(filepath.Join("/proc", strings.TrimSpace(string(child)), "task", "*", "schedstat"))
	must(term.b, err)
	var sum time.Duration
	for _, thread := range threads {
		counts, err := os.ReadFile(thread)
		must(term.b, err)
		nanoseconds, err := strconv.ParseInt(strings.Fields(string(counts))[0], 10, 64)
		must(term.b, err)
		sum += time.Duration(nanoseconds)
	}
	return sum
}

// processorShare returns the percentage of one core that the screen takes over ten seconds, once it has settled.
func (term *watched) processorShare() float64 {
	const span = 10 * time.Second
	time.Sleep(time.Second)
	before := term.processorTime()
	time.Sleep(span)
	return 100 * float64(term.processorTime()-before) / float64(span)
}

// screenStartUp returns the time that Go's own trace gives for setting up the packages that only the screen needs.
func screenStartUp(b *testing.B, w *rig.World) time.Duration {
	screenOnly := []string{"charm", "front/tui", "muesli", "xo/terminfo", "uniseg", "runewidth", "colorful", "clipperhouse", "bitset"}
	var totals []time.Duration
	for range 21 {
		var total time.Duration
		for line := range strings.Lines(w.Sh("GODEBUG=inittrace=1 locum --version 2>&1 | grep ^init")) {
			fields := strings.Fields(line)
			if slices.ContainsFunc(screenOnly, func(name string) bool { return strings.Contains(fields[1], name) }) {
				took, err := time.ParseDuration(fields[4] + "ms")
				must(b, err)
				total += took
			}
		}
		totals = append(totals, total)
	}
	return median(totals)
}
