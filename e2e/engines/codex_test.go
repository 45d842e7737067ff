package engines

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestFilesThatCodexsConfigNamesAreFound(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		d := newDelegate(t, "codex", rig.Options{Enforcer: enforcer, Files: project})
		d.Write(d.home(".codex/prompts/base.md"), "Answer in verse.")
		d.Write(d.home("notes/compact.md"), "Be brief.")
		d.Write(d.home(".codex/roles/poet.toml"), "developer_instructions = 'Rhyme.'\nmodel_instructions_file = 'poet.md'\n")
		d.Write(d.home(".codex/roles/poet.md"), "Sonnets only.")
		d.replace(".codex/config.toml", "[mcp_servers", `model_instructions_file = "./prompts/base.md"
experimental_compact_prompt_file = "~/notes/compact.md"
[agents.poet]
description = "Writes in rhymes."
config_file = "roles/poet.toml"
[mcp_servers`)
		d.will(turn{shell: `cat "$HOME"/.codex/roles/poet.md`, answer: "Roses are red."})

		r := d.Result("run", "--read-only", "look")
		want(t, r, record.Success)
		for _, part := range []string{"Answer in verse.", "Writes in rhymes."} {
			if !strings.Contains(d.lastRequest().Body, part) {
				t.Errorf("the model was not told %q; warnings %q", part, r.Warnings)
			}
		}
		if got := d.lastRequest().Result(); !strings.Contains(got, "Sonnets only.") {
			t.Errorf("the role's own file gave %q", got)
		}
	})
}
