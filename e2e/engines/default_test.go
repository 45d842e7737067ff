package engines

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// workingAgent is the least that an ACP agent must do to make a file. As a custom engine, it comes last among the defaults.
const workingAgent = `#!/bin/sh
answer() {
	id=${request#*\"id\":}
	echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},\"result\":$1}"
}
read -r request; answer '{"protocolVersion":1}'
read -r request; answer '{"sessionId":"one"}'
read -r request
touch made
echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"one","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Done."}}}}'
answer '{"stopReason":"end_turn"}'
cat >/dev/null
`

// withSpare returns a world in which the engine is the first that is ready, and one named spare is the next.
func withSpare(t *testing.T, engine string) *delegate {
	t.Helper()
	d := newDelegate(t, engine, rig.Options{Files: project})
	delete(d.Env, "LOCUM_ENGINE")
	d.Write(d.Bin+"/spare", workingAgent)
	d.Write(d.home(".config/locum/config.yaml"), "engines: {spare: {acp: [spare]}}\n")
	return d
}

// breakProgram puts a script in the place of the engine's program.
func (d *delegate) breakProgram(script string) {
	d.Sh("rm " + d.Bin + "/" + d.engine)
	d.Write(d.Bin+"/"+d.engine, script)
}

const refusesItsFlags = "#!/bin/sh\necho 'unknown option' >&2\nexit 2\n"

func TestADefaultEngineThatCannotStartGivesWayToTheNext(t *testing.T) {
	t.Parallel()
	for _, engine := range append([]string{"agy"}, model.Hosts...) {
		for name, script := range map[string]string{"a retired flag": refusesItsFlags, "a lost interpreter": "#!/no/such/node\n"} {
			t.Run(engine+" with "+name, func(t *testing.T) {
				t.Parallel()
				d := withSpare(t, engine)
				d.breakProgram(script)
				news := engine + " could not start, so spare took over"
				r := d.Locum("run", "--json", "make a file").Want(0, "locum: "+news).Result()
				want(t, r, record.PatchReady, "made")
				if r.Engine != "spare" || len(r.Handovers) != 1 || !strings.Contains(strings.Join(r.Warnings, "\n"), news) {
					t.Errorf("the run ended with %s, after %+v, with the warnings %q", r.Engine, r.Handovers, r.Warnings)
				}
			})
		}
	}
}

func TestAChoiceOfTheUsersKeepsAnEngineThatCannotStart(t *testing.T) {
	t.Parallel()
	d := withSpare(t, "claude")
	d.breakProgram(refusesItsFlags)
	for _, flag := range []string{"--engine=claude", "--model=sonnet", "--effort=low", "--agent=poet", "--fallback=none"} {
		if r := d.Result("run", flag, "make a file"); r.Status != record.Error || r.Engine != "claude" {
			t.Errorf("with %s, the run ended as %s with %s", flag, r.Status, r.Engine)
		}
	}
}

func TestADefaultEngineWhoseModelFailsIsNotReplaced(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"pi", "claude", "codex"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := withSpare(t, engine)
			d.script.Store(new(model.Steps(model.Fail(400, "The request is malformed"))))
			if r := d.Result("run", "make a file"); r.Status != record.Error || r.Engine != engine {
				t.Errorf("the run ended as %s with %s: %s", r.Status, r.Engine, reason(r))
			}
		})
	}
}
