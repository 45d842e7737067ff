package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/check/results"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	results.Main()
	home, err := os.MkdirTemp("", "locum-check-")
	if err == nil {
		err = os.Setenv("HOME", home)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	m.Run()
}

func run(ctx context.Context, t *testing.T, c Check, timeout time.Duration) (record.Check, error) {
	t.Helper()
	box, err := sandbox.New(sandbox.Off, sandbox.Policy{Workspace: tree{"-it's $here/marker": ""}.write(t, t.TempDir())})
	must(t, err)
	defer box.Close()
	trial, err := Run(ctx, box, c, RunOptions{Tree: box.Root(), Log: filepath.Join(t.TempDir(), "log"), Timeout: timeout})
	return trial.Check, err
}

func TestRun(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		check   Check
		code    int
		excerpt string
	}{
		{Check{Command: "test -f marker && test $CI = true # a comment", Dir: "-it's $here"}, 0, ""},
		{Check{Command: `echo out; printf '\033[31merr\033[0m\n' >&2; exit 42`}, 42, "out\nerr"},
		{Check{Command: "kill -9 $$"}, 137, ""},
		{Check{Command: "no-such-program"}, 127, "no-such-program"},
		{Check{Command: "echo FAIL first; yes | head -c 50000000; echo last; exit 3"}, 3, "FAIL first"},
	} {
		got, err := run(t.Context(), t, c.check, 0)
		must(t, err)
		if got.ExitCode != c.code || got.Passed != (c.code == 0) || got.TimedOut || !strings.Contains(got.Excerpt, c.excerpt) {
			t.Errorf("got %+v, want exit %d and %q", got, c.code, c.excerpt)
		}
		if info, err := os.Stat(got.Log); err != nil || info.Size() > maxLog+100 {
			t.Errorf("%s: the log is missing or too long: %v", c.check.Command, err)
		}
	}
}

func TestWhatDoesNotFinishDoesNotPass(t *testing.T) {
	t.Parallel()
	if got, err := run(t.Context(), t, Check{Command: "true; true", Dir: "gone"}, 0); err != nil || got.Passed {
		t.Errorf("in a missing folder: %+v, %v", got, err)
	}
	got, err := run(t.Context(), t, Check{Command: "trap 'exit 0' TERM; sleep 999 & wait"}, 200*time.Millisecond)
	if err != nil || got.Passed || !got.TimedOut || !strings.Contains(got.Excerpt, "stopped after 200ms") {
		t.Errorf("out of time: %+v, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := run(ctx, t, Check{Command: "true"}, time.Hour); !errors.Is(err, context.Canceled) || got.Passed || got.TimedOut {
		t.Errorf("cancelled: %+v, %v", got, err)
	}
}

func TestExcerptFindsTheFailure(t *testing.T) {
	t.Parallel()
	var noise strings.Builder
	for i := range 300 {
		fmt.Fprintf(&noise, "--- PASS: TestError%d (0.00s)\nserver.go:%d: listening\n", i, i)
	}
	for _, failure := range []string{
		"--- FAIL: TestAdd (0.00s)\n    add_test.go:9: got 1, want 3",
		">       assert add(1, 2) == 3\nE       assert -1 == 3\ntests/test_add.py:4: AssertionError",
		"error[E0308]: mismatched types\n --> src/lib.rs:2:5",
		"not ok 1 - adds\n  ---\n  location: 'add.test.js:3:1'",
	} {
		got := excerpt(noise.String() + failure + "\n" + noise.String() + strings.Repeat("x", 1e5) + "\n10%\r100%\r\nsummary\n")
		if !strings.Contains(got, failure) || !strings.HasSuffix(got, "\n100%\nsummary") || len(got) > excerptBytes+len(gap) {
			t.Errorf("want %q in:\n%s", failure, got)
		}
	}
}

func TestExcerptIsTheFailedAssertions(t *testing.T) {
	t.Parallel()
	cause := &record.Cause{Place: "add_test.go:9", Message: "got 1,\nwant 3"}
	tests := []record.Test{{Name: "TestLater", Outcome: record.TestSkipped, Cause: cause}}
	for range 200 {
		tests = append(tests, record.Test{Suite: "calc", Name: "TestAdd", Outcome: record.TestFailed, Cause: cause})
	}
	got, err := explain(record.Trial{Report: record.TestReport{Tests: tests}})
	must(t, err)
	const first = "FAIL calc::TestAdd at add_test.go:9\n    got 1,\n    want 3\n"
	if !strings.HasPrefix(got, first) || !strings.HasSuffix(got, "more failed tests") || len(got) > excerptBytes+50 {
		t.Errorf("got:\n%s", got)
	}
}
