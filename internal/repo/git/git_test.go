package git_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/git"
)

func TestEveryCallIsLoggedForDebugging(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	var log strings.Builder
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))

	if _, err := git.Line(t.Context(), t.TempDir(), "check-ref-format", "a..b"); err == nil {
		t.Error("git took a bad name")
	}
	t.Setenv("PATH", "")
	if _, err := git.Line(t.Context(), t.TempDir(), "version"); err == nil {
		t.Error("git started without a PATH")
	}
	for _, want := range []string{"msg=command program=git ", `check-ref-format a..b" exit_code=1 duration=`, `version" exit_code=-1 `} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, log.String())
		}
	}
}
