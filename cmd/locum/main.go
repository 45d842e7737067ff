// Locum hands a task to another coding agent, and gives back a patch that it has checked.
package main

import (
	"cmp"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"github.com/locum/locum/internal/check/results"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/acp"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/engine/claude"
	"github.com/locum/locum/internal/engine/codex"
	"github.com/locum/locum/internal/engine/command"
	"github.com/locum/locum/internal/engine/pi"
	"github.com/locum/locum/internal/front/cli"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/doctor/sealcheck"
	"github.com/locum/locum/internal/sandbox"
)

// version is set by the release script. Other builds take it from the Go toolchain.
var version string

func main() {
	sandbox.Main()
	results.Main()
	sealcheck.Main()
	postponeFirstCollection()
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	os.Exit(cli.Program{Version: version, Engines: engines, Streams: term.System()}.Main(os.Args[1:]))
}

// engines are in the order in which they are tried when none is named.
func engines(s config.Settings) []engine.Engine {
	all := []engine.Engine{
		agy.New(agy.Config{Auth: s.Agy.Auth}), pi.New(), claude.New(), codex.New(), acp.Gemini(), acp.OpenCode(), command.New(),
	}
	for _, name := range slices.Sorted(maps.Keys(s.Engines)) {
		if argv := s.Engines[name].ACP; len(argv) > 0 {
			all = slices.DeleteFunc(all, func(e engine.Engine) bool { return e.Name() == name })
			all = append(all, acp.Custom(name, argv))
		}
	}
	return all
}
