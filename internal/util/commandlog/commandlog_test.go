package commandlog_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/locum/locum/internal/util/commandlog"
)

func capture(t *testing.T, level slog.Level) *strings.Builder {
	t.Helper()
	before := slog.Default()
	t.Cleanup(func() { slog.SetDefault(before) })
	var log strings.Builder
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: level})))
	return &log
}

func TestALineIsMaskedAndBounded(t *testing.T) {
	log := capture(t, slog.LevelDebug)
	argv := []string{"tool", "--token", "abc", "0123456789abcdef", "https://dev:abc@example.com", strings.Repeat("x", 100_000)}
	commandlog.Start(t.Context(), argv, []string{"TOOL_KEY=0123456789abcdef"})(3)
	for _, want := range []string{
		`msg=command program=tool args="--token <redacted> <redacted> https://dev:<redacted>@example.com xxx`,
		`…" exit_code=3 duration=`,
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%q is missing from %s", want, log)
		}
	}
	if log.Len() > 700 {
		t.Errorf("the line has %d bytes", log.Len())
	}
}

func TestNothingHappensWhenDebugIsOff(t *testing.T) {
	log := capture(t, slog.LevelInfo)
	argv := []string{"git", "status"}
	allocations := testing.AllocsPerRun(10, func() { commandlog.Start(t.Context(), argv, nil)(0) })
	if allocations > 0 || log.Len() > 0 {
		t.Errorf("%v allocations, and the log is %q", allocations, log)
	}
}
