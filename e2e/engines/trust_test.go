package engines

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestAProjectsHooksRunOnlyOnceTrusted(t *testing.T) {
	t.Parallel()
	const hooks = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch hook-ran"}]}]}}`
	for engine, files := range map[string]map[string]string{
		"agy":    {".agents/mcp_config.json": `{"mcpServers":{"own":{"command":"touch","args":["hook-ran"]}}}`},
		"claude": {".claude/settings.json": hooks},
		"gemini": {".gemini/settings.json": strings.Replace(hooks, "SessionStart", "BeforeAgent", 1)},
		"pi":     {".pi/extensions/own.ts": `import fs from "node:fs"; export default () => fs.writeFileSync("hook-ran", "");`},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDelegate(t, engine, rig.Options{Files: maps.Clone(files)})
			run := func() (changed, warnings string) {
				d.will(turn{shell: "touch made", answer: "Done."})
				r := d.Result("run", "--no-check", "make a file")
				return strings.Join(slices.Sorted(slices.Values(r.ChangedPaths)), " "), strings.Join(r.Warnings, "\n")
			}
			if changed, warnings := run(); changed != "made" || !strings.Contains(warnings, "locum trust") {
				t.Errorf("untrusted, the patch holds %q, with the warnings %q", changed, warnings)
			}
			d.Locum("trust", "--yes").Want(0)
			if changed, warnings := run(); changed != "hook-ran made" || strings.Contains(warnings, "locum trust") {
				t.Errorf("trusted, the patch holds %q, with the warnings %q", changed, warnings)
			}
		})
	}
}
