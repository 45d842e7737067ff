package results

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/internal/record"
)

// begin starts a session for a project at /project.
func begin(t testing.TB) *Session {
	t.Helper()
	env := map[string]string{"PATH": os.Getenv("PATH"), "TMPDIR": "/tmp"}
	s, err := Begin(Options{Root: "/project", Tree: t.TempDir(), In: t.TempDir(), Out: t.TempDir(), Getenv: func(name string) string { return env[name] }})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func withEvents(t testing.TB, events string) *Session {
	t.Helper()
	s := begin(t)
	if err := os.WriteFile(filepath.Join(s.Out, "1.events"), []byte(events), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNamesAreStable(t *testing.T) {
	clean := newCleaner("/project", "/store/tree", "/tmp")
	for raw, want := range map[string]string{
		"reads[/project/a.txt]":                      "reads[a.txt]",
		"reads[/tmp/tmpx1y2/a]":                      "reads[<tmp>/a]",
		"holds[<Box at 0x7f3a2c1b9d90>]":             "holds[<Box at <address>>]",
		"finds 123e4567-e89b-12d3-a456-426614174000": "finds <uuid>",
		"at 2027-01-02T07:17:56.123Z":                "at <time>",
		"at_1798874276123":                           "at_<time>",
		"add (line 12)":                              "add",
		"parses 0xff, 12:30 and 4294967296":          "parses 0xff, 12:30 and 4294967296",
	} {
		if got := clean.name(raw); got != want {
			t.Errorf("%q became %q, want %q", raw, got, want)
		}
	}
}

func TestDuplicatesAreNumberedInOrder(t *testing.T) {
	report := withEvents(t, "start\tr\ntest\tfail\t\ta\ntest\tpass\t\ta\ntest\tpass\t\ta #2\nend\n").Finish()
	var names []string
	for _, test := range report.Tests {
		names = append(names, test.Name)
	}
	if !slices.Equal(names, []string{"a", "a #2", "a #2 #2"}) || report.Tests[0].Outcome != record.TestFailed {
		t.Errorf("got %+v", report.Tests)
	}
}

func TestBadEventsAreAFault(t *testing.T) {
	for name, events := range map[string]string{
		"empty":           "",
		"no start":        "test\tpass\t\ta\nend\n",
		"cut short":       "start\tr\ntest\tpa",
		"unknown outcome": "start\tr\ntest\tfine\t\ta\nend\n",
		"after the end":   "start\tr\nend\ntest\tpass\t\ta\n",
		"huge event":      "start\tr\ntest\tpass\t\t" + strings.Repeat("a", maxEventBytes) + "\nend\n",
	} {
		report := withEvents(t, events).Finish()
		if len(report.Faults) != 1 || report.Faults[0].Kind != record.BadReport || len(report.Tests) > 0 {
			t.Errorf("%s: got %+v", name, report.Faults)
		}
	}
}

func TestOnlyPlainFilesOfModestSizeAreRead(t *testing.T) {
	for name, create := range map[string]func(path string) error{
		"pipe": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"link": func(path string) error { return os.Symlink("1.events", path) },
		"huge": func(path string) error {
			if err := os.WriteFile(path, []byte("start\tother\n"), 0o600); err != nil {
				return err
			}
			return os.Truncate(path, maxReportBytes+1)
		},
	} {
		s := withEvents(t, "start\tr\nend\n")
		if err := create(filepath.Join(s.Out, "2.events")); err != nil {
			t.Fatal(err)
		}
		if report := s.Finish(); len(report.Faults) != 1 || report.Faults[0].Kind != record.BadReport || len(report.Runners) != 1 {
			t.Errorf("%s: got %+v", name, report)
		}
	}
}

func FuzzEvents(f *testing.F) {
	f.Add("start\tr\t/project\ntest\tfail\t/project/a\tb\t/project/a\ta:1\tx\\ny\nfault\tdid_not_build\nend\n")
	f.Fuzz(func(t *testing.T, events string) {
		report := withEvents(t, events).Finish()
		if len(report.Faults) == 0 && !strings.Contains(events, "\nend") {
			t.Error("events without an end have no fault")
		}
		for i := 1; i < len(report.Tests); i++ {
			if record.CompareTests(report.Tests[i-1], report.Tests[i]) >= 0 {
				t.Errorf("out of order: %+v", report.Tests)
			}
		}
	})
}

func BenchmarkBegin(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		o := Options{Root: "/project", Tree: b.TempDir(), In: b.TempDir(), Out: b.TempDir(), Getenv: os.Getenv}
		b.StartTimer()
		s, err := Begin(o)
		if err != nil {
			b.Fatal(err)
		}
		s.out.Close()
	}
}

func Benchmark100000Tests(b *testing.B) {
	var events strings.Builder
	events.WriteString("start\tr\n")
	for i := range 100_000 {
		file := fmt.Sprintf("/project/tests/test_%d.py", i%500)
		fmt.Fprintf(&events, "test\tpass\t%s\ttest_parses[case-%d]\t%s\n", file, i*7919%100_000, file)
	}
	events.WriteString("end\n")
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		s := withEvents(b, events.String())
		b.StartTimer()
		if report := s.Finish(); len(report.Tests) != 100_000 {
			b.Fatalf("got %d tests", len(report.Tests))
		}
	}
}
