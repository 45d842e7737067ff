package keyhelper

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// counting returns a source that runs line with $n set to the number of its runs so far.
func counting(t *testing.T, line string, lifetime time.Duration) *Source {
	return &Source{Command: Command{
		Setting:  "the setting",
		Argv:     Shell(`echo >> "$RUNS"; n=$(grep -c '' "$RUNS"); ` + line),
		Env:      []string{"RUNS=" + filepath.Join(t.TempDir(), "runs")},
		Timeout:  time.Minute,
		Lifetime: lifetime,
	}}
}

func TestWhenTheCommandRunsAgain(t *testing.T) {
	const always, once = `printf ' key-%s\r\n' $n`, `[ $n = 1 ] && echo key-1`
	for name, c := range map[string]struct {
		line          string
		lifetime      time.Duration
		refused, want string
	}{
		"a key without a lifetime stays":      {line: always, want: "key-1"},
		"a young key stays":                   {line: always, lifetime: time.Hour, want: "key-1"},
		"an old key is replaced":              {line: always, lifetime: time.Nanosecond, want: "key-2"},
		"a refused key is replaced":           {line: always, refused: "key-1", want: "key-2"},
		"the refusal of an earlier key":       {line: always, refused: "key-0", want: "key-1"},
		"an old key outlasts a failed helper": {line: once, lifetime: time.Nanosecond, want: "key-1"},
		"a refused key does not":              {line: once, refused: "key-1"},
	} {
		t.Run(name, func(t *testing.T) {
			source := counting(t, c.line, c.lifetime)
			if key, err := source.Key(t.Context(), ""); key != "key-1" {
				t.Fatalf("the first key is %q: %v", key, err)
			}
			if key, err := source.Key(t.Context(), c.refused); key != c.want || (err == nil) != (c.want != "") {
				t.Errorf("the second key is %q: %v", key, err)
			}
		})
	}
}

func TestAFailureNamesItsCauseAndIsFinal(t *testing.T) {
	for line, want := range map[string]string{
		`[ $n = 2 ] && echo key && exit; echo vault is locked >&2; exit 3`: "exit status 3 (vault is locked)",
		`true`:                          "it printed nothing",
		`echo welcome; echo secret-key`: "it must print the key alone",
		`printf %040000d 0`:             "it must print the key alone",
	} {
		source := counting(t, line, 0)
		for range 2 {
			_, err := source.Key(t.Context(), "")
			if err == nil || !strings.Contains(err.Error(), "the setting gave no key: "+want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	source := Source{Command: Command{Argv: Shell("sleep 1000; echo key"), Timeout: time.Millisecond}}
	if _, err := source.Key(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "did not end within 1ms") {
		t.Error(err)
	}
}

func TestACancelIsNoFailureOfTheCommand(t *testing.T) {
	source := counting(t, "echo key", 0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := source.Key(ctx, ""); err == nil || source.Failure() != nil {
		t.Errorf("Key gave %v, and the failure is %v", err, source.Failure())
	}
}

func TestTheCommandStartsInAnEmptyFolder(t *testing.T) {
	if key, err := counting(t, `echo "holds:$(ls -A)"`, 0).Key(t.Context(), ""); key != "holds:" {
		t.Errorf("got %q: %v", key, err)
	}
}
