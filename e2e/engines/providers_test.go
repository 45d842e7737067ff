package engines

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// Each user has two providers whose credentials cannot stay outside, and only the agent knows which it will use.
func TestARunGetsOnlyTheCredentialsOfTheProviderThatTheAgentChooses(t *testing.T) {
	t.Parallel()
	const search = `all() { env; grep -rah -e -of-th[e]- "$PI_CODING_AGENT_DIR$XDG_DATA_HOME"; }; ` +
		`echo found $(all | grep -ao 'toke[n]-of-the-[a-z]*' | sort -u) and no more`
	for engine, arrange := range map[string]func(*delegate) (flags []string){
		"pi": func(d *delegate) []string {
			d.Write(d.home(".pi/agent/auth.json"), `{"mock":{"type":"api_key","key":"sk-ant-oat-token-of-the-used"},`+
				`"openai-codex":{"type":"oauth","access":"token-of-the-unused","expires":9999999999999}}`)
			d.Env["COPILOT_GITHUB_TOKEN"] = "token-of-the-forge"
			return []string{"--model", "script"}
		},
		"opencode2": func(d *delegate) []string {
			d.replace(".config/opencode/opencode.json", `"model":"mock/scripted",`, `"enabled_providers":["mock"],`)
			d.replace(".config/opencode/opencode.json", `"apiKey":"`+model.Key+`",`, "")
			d.Write(d.home("saved.json"), `[{"id":"cred_1","integrationID":"mock","label":"A","active":true,"value":`+
				`{"type":"oauth","methodID":"oauth","access":"token-of-the-used","refresh":"r","expires":9999999999999}},`+
				`{"id":"cred_2","integrationID":"rare","label":"B","active":true,"value":{"type":"key","key":"token-of-the-unused"}}]`)
			d.Run("opencode", "auth", "import", "--standalone", d.home("saved.json")).Want(0)
			return nil
		},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := &delegate{World: rig.New(t, rig.Options{Files: project}), engine: engine}
			d.server = model.Start(t, model.Steps(model.Shell(search), model.Say("Searched.")))
			d.server.Setup(d.World, engine)
			flags := arrange(d)

			r := d.Result("run", append([]string{"--engine", engineOf(engine), "look for tokens"}, flags...)...)
			want(t, r, record.NoChanges)
			last := d.lastRequest()
			if !strings.HasSuffix(last.Key, "token-of-the-used") || !strings.Contains(last.Result(), "found token-of-the-used and no more") {
				t.Errorf("the model got the key %q, and the search printed %q", last.Key, last.Result())
			}
		})
	}
}

func TestAConversationKeepsItsProviderWhenTheDefaultChanges(t *testing.T) {
	t.Parallel()
	const token = "sk-ant-oat-token-of-the-first"
	d := newDelegate(t, "pi", rig.Options{Files: project})
	d.Write(d.home(".pi/agent/auth.json"), `{"mock":{"type":"api_key","key":"`+token+`"},"xai":{"type":"api_key","key":"`+login+`"}}`)
	d.will(turn{answer: "Done."})
	first := d.Result("run", "begin")

	d.replace(".pi/agent/models.json", `"providers":{`, `"providers":{"xai":{"baseUrl":"`+d.server.URL+`/v1"},`)
	d.replace(".pi/agent/settings.json", `"mock"`, `"xai"`)
	want(t, d.Result("continue", first.ID, "go on"), record.NoChanges)
	if key := d.lastRequest().Key; key != token {
		t.Errorf("the model got the key %q", key)
	}
}
