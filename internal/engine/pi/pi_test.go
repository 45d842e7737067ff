package pi

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	et "github.com/locum/locum/internal/engine/enginetest"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/launch"
)

func ending(reason, text string) string {
	return `{"type":"message_end","message":{"role":"assistant","stopReason":"` + reason + `","errorMessage":"` + text +
		`","content":[{"type":"text","text":"` + text + `"}]}}` + "\n"
}

const settled = `{"type":"agent_settled"}`

func TestCaptures(t *testing.T) {
	for name, want := range map[string]et.Verdict{
		"read-tool-success":   {Says: "The tool returned: the launch code word is maple", Usage: et.Tokens(200, 24, 40)},
		"model-error-retries": {Status: record.Error, Says: "upstream failure"},
		"extension-tool-progress": {
			Says:  "The tool returned: all steps done [final]",
			Usage: record.Usage{InputTokens: 100, OutputTokens: 10, CacheReadTokens: 50, ThinkingTokens: 4},
		},
	} {
		t.Run(name, func(t *testing.T) {
			et.Play(t, New(), et.Printing(et.Capture(t, "pi", name), 0), engine.Options{}, engine.Prompt{}).Want(t, want)
		})
	}
}

func TestExitCodeZeroIsNoVerdict(t *testing.T) {
	for output, want := range map[string]et.Verdict{
		ending("stop", "401 is fixed") + settled:                {Says: "401 is fixed"},
		ending("error", "500") + ending("stop", "ok") + settled: {Says: "ok"},
		ending("stop", "") + settled:                            {Status: record.NoOutput},
		ending("stop", "ok"):                                    {Status: record.Error, Says: "no result"},
		ending("length", "half") + settled:                      {Status: record.Error, Says: "cut off"},
		ending("error", "401: bad key") + settled:               {Status: record.AuthRequired, Says: "/login"},
		ending("error", "429 slow down") + settled:              {Status: record.QuotaExhausted},
		"No API key found for the selected model.":              {Status: record.AuthRequired},
	} {
		et.Play(t, New(), et.Printing(output, 0), engine.Options{}, engine.Prompt{}).Want(t, want)
	}
}

func TestPromptIsNeverACommand(t *testing.T) {
	var sent []byte
	et.Play(t, New(), et.Agent(func(_ context.Context, c launch.Command) int {
		sent, _ = io.ReadAll(c.Stdin)
		return 0
	}), engine.Options{}, engine.Prompt{Text: " /share it"})
	if !strings.HasPrefix(string(sent), "Task:") || !strings.HasSuffix(string(sent), "/share it") {
		t.Errorf("sent %q", sent)
	}
}

func TestReplacedDefaultProviderIsNoticed(t *testing.T) {
	output := strings.Replace(ending("stop", "ok"), `"role"`, `"provider":"mock","model":"m","role"`, 1) + settled
	for provider, warnings := range map[string]int{"mock": 0, "agy": 1} {
		o := engine.Options{State: t.TempDir()}
		if err := home.WriteFile(o.State, "pi/settings.json", []byte(`{"defaultProvider":"`+provider+`"}`)); err != nil {
			t.Fatal(err)
		}
		if p := et.Play(t, New(), et.Printing(output, 0), o, engine.Prompt{}); len(p.Warnings) != warnings {
			t.Errorf("with %s the warnings are %q", provider, p.Warnings)
		}
	}
}

func TestModelsAreListedAndCached(t *testing.T) {
	o := engine.Options{Program: "/bin/sh", Cache: t.TempDir()}
	table := et.Printing("a banner\nprovider  model  context\nmock      a/b    128K\n", 0)
	for _, f := range []engine.Freshness{engine.Fresh, engine.CacheOnly} {
		list, err := agent{}.Models(t.Context(), table, o, f)
		if err != nil || !slices.Equal(list.Models, []engine.Model{{ID: "mock/a/b", Label: "a/b"}}) {
			t.Errorf("got %+v, %v", list, err)
		}
		table = nil
	}
}

func FuzzStream(f *testing.F) { et.Fuzz(f, New(), ending("stop", "ok")+settled) }

func TestPiIsAskedForItsModel(t *testing.T) {
	const state = `{"type":"response","command":"get_state","data":{"model":{"id":"a/b","provider":"own"}}}`
	for name, c := range map[string]struct {
		pi           et.Agent
		projectHooks bool
		want         string
		fails        bool
	}{
		"it names one":                    {pi: et.Printing("a warning\n"+state+"\n", 0), want: "own/a/b"},
		"it has none":                     {pi: et.Printing(`{"type":"response","data":{}}`, 0)},
		"it refuses the model":            {pi: et.Printing("", 1), fails: true},
		"an extension may know the model": {pi: et.Printing("", 1), projectHooks: true},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := agent{}.FindModel(t.Context(), c.pi, engine.Options{Program: "/bin/sh", Model: "b", ProjectHooks: c.projectHooks})
			if got != c.want || (err != nil) != c.fails {
				t.Errorf("got %q: %v", got, err)
			}
		})
	}
}
