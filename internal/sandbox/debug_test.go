package sandbox_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

func TestEveryProcessIsLoggedForDebugging(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	var log strings.Builder
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	box, err := sandbox.New(sandbox.Off, sandbox.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()

	command := launch.Shell("exit 3 # 0123456789abcdef")
	command.Env = []string{"SERVICE_TOKEN=0123456789abcdef"}
	if _, err := launch.Run(t.Context(), box, command); err != nil {
		t.Fatal(err)
	}
	if _, err := box.Start(t.Context(), launch.Command{Path: "/missing"}); err == nil {
		t.Error("a missing program started")
	}
	for _, want := range []string{
		`msg=command program=/bin/sh args="-c -- exit 3 # <redacted>" exit_code=3 duration=`,
		`msg=command program=/missing args="" exit_code=-1 `,
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, log.String())
		}
	}
}
