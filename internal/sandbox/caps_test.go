package sandbox_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/util/launch"
)

func init() {
	// hold fills that many megabytes, and keeps them until its input ends.
	helpers["hold"] = func(args []string) error {
		megabytes, err := strconv.Atoi(args[0])
		if err != nil {
			return err
		}
		held := bytes.Repeat([]byte{1}, megabytes*1e6)
		_, err = io.Copy(io.Discard, os.Stdin)
		fmt.Println(len(held))
		return err
	}
}

func TestPassingACapEndsTheCommand(t *testing.T) {
	for name, c := range map[string]struct {
		caps limits.Caps
		line string
		want limits.Resource
	}{
		"memory of all together":  {limits.Caps{Memory: 100e6}, "for i in 1 2 3; do sleep 999 | $SELF hold 40 & done; wait", limits.Memory},
		"memory, briefly":         {limits.Caps{Memory: 60e6}, "$SELF hold 80", limits.Memory},
		"stubborn orphans":        {limits.Caps{Processes: 5}, "trap '' TERM; for i in 1 2 3 4 5 6; do (sleep 999 &); done; sleep 999", limits.Processes},
		"disk":                    {limits.Caps{Disk: 1e6}, "head -c 3000000 /dev/urandom > f; sleep 999", limits.Disk},
		"temporary disk, briefly": {limits.Caps{Disk: 1e6}, "head -c 3000000 /dev/urandom > $TMPDIR/f", limits.Disk},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, w *world) {
				if w.enforcer == sandbox.Seatbelt && c.want == limits.Processes {
					t.Skip("macOS does not show whose an orphan is")
				}
				w.Caps = c.caps
				b := w.box()
				_, err := launch.Run(t.Context(), b, launch.Shell("SELF="+self(t)+"; "+c.line))
				if exceeded, ok := errors.AsType[*limits.ExceededError](err); !ok || exceeded.Resource != c.want {
					t.Fatalf("got %v", err)
				}
				if _, again := b.Start(t.Context(), launch.Shell("true")); !errors.Is(again, err) {
					t.Errorf("the next command got %v", again)
				}
			}, sandbox.Off)
		})
	}
}

func TestUsageIsMeasured(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.Meter = &limits.Meter{}
		w.Caps = limits.Caps{Memory: 500e6, Processes: 50, Disk: 10e6}
		w.prints(w.box(), "$SELF hold 50 < /dev/null", "50000000")
		if used := w.Meter.Total(); used.PeakMemory < 50e6 || used.PeakMemory > 500e6 || used.ProcessorTime <= 0 {
			t.Errorf("got %+v", used)
		}
	}, sandbox.Off)
}
