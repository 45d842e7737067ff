// Package commandlog writes a debug line for each program that locum runs.
package commandlog

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// maxArguments bounds the characters logged of a command's arguments, which can hold a whole prompt.
const maxArguments = 500

// NoExitCode is the exit code of a program that did not start, or whose end is unknown.
const NoExitCode = -1

// Start notes the time at which a program starts, and returns the function that logs its end.
// The credentials in environ, which is the program's environment, are masked in its arguments.
// With debug logging off, or with no argv, neither call does any work.
func Start(ctx context.Context, argv, environ []string) (logEnd func(exitCode int)) {
	if len(argv) == 0 || !slog.Default().Enabled(ctx, slog.LevelDebug) {
		return func(int) {}
	}
	began := time.Now()
	return func(exitCode int) {
		duration := time.Since(began).Round(time.Microsecond)
		// Masking comes before shortening, which could cut a key in two.
		arguments := strings.Join(secret.MaskArguments(argv[1:]), " ")
		arguments = text.Line(secret.Mask(arguments, environ), maxArguments)
		slog.DebugContext(ctx, "command", "program", text.Name(argv[0]), "args", arguments, "exit_code", exitCode, "duration", duration)
	}
}
