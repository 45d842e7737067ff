package plan

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/command"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/agents"
	"github.com/locum/locum/internal/run/ledger/ledgertest"
	"github.com/locum/locum/internal/util/usage"
)

// request reads a request as request.json holds it, which is shorter to write than its nested groups.
func request(t *testing.T, source string) record.Request {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.DisallowUnknownFields()
	var r record.Request
	if err := decoder.Decode(&r); err != nil {
		t.Fatal(err)
	}
	return r
}

// newPlanner returns a planner whose one engine runs shell lines. It confines nothing, since plans start nothing.
func newPlanner(t *testing.T) (Planner, ledgertest.Runs) {
	t.Setenv("LOCUM_SANDBOX", "off")
	runs := ledgertest.New(t)
	engines := func(config.Settings) []engine.Engine { return []engine.Engine{command.New()} }
	return Planner{Paths: runs.Paths, Ledger: runs.Ledger, Agents: agents.Registry{Paths: runs.Paths, Cache: runs.Cache, Engines: engines}}, runs
}

func TestWhatAContinuedRunInherits(t *testing.T) {
	for _, c := range []struct {
		name string
		// turns are newest first. They all ran on the engine pi.
		turns       []string
		status      record.Status
		asked, want string
	}{
		{name: "the delegate, the scope and the limits", asked: `{}`,
			turns: []string{`{"model":"m","effort":"low","role":"worker","scope":["src"],"timeout_ns":5}`},
			want:  `{"engine":"pi","model":"m","effort":"low","role":"worker","scope":["src"],"timeout_ns":5}`},
		{name: "no model on another engine", asked: `{"engine":"codex"}`,
			turns: []string{`{"model":"m","effort":"low"}`}, want: `{"engine":"codex"}`},
		{name: "no effort for another model", asked: `{"model":"n"}`,
			turns: []string{`{"model":"m","effort":"low"}`}, want: `{"engine":"pi","model":"n"}`},
		{name: "no limit that stopped it", asked: `{}`, status: record.Timeout,
			turns: []string{`{"timeout_ns":5}`}, want: `{"engine":"pi"}`},
		{name: "no delivery", asked: `{}`,
			turns: []string{`{"apply":true,"branch":true}`}, want: `{"engine":"pi"}`},
		{name: "checks, with who named them", asked: `{}`,
			turns: []string{`{"checks":["c"],"checks_by":"model"}`}, want: `{"engine":"pi","checks":["c"],"checks_by":"model"}`},
		{name: "the user's consent", asked: `{}`,
			turns: []string{`{"no_check":true}`}, want: `{"engine":"pi","no_check":true}`},
		{name: "no consent beside new checks", asked: `{"checks":["c"]}`,
			turns: []string{`{"no_check":true}`}, want: `{"engine":"pi","checks":["c"]}`},
		{name: "no skipping that was a front's own", asked: `{}`,
			turns: []string{`{"skip_checks":true,"advisory":true}`}, want: `{"engine":"pi"}`},
		{name: "no checks for a question", asked: `{"read_only":true}`,
			turns: []string{`{"checks":["c"]}`}, want: `{"engine":"pi","read_only":true}`},
		{name: "the work's checks after a question", asked: `{"writable":true}`,
			turns: []string{`{"read_only":true}`, `{"checks":["c"]}`}, want: `{"engine":"pi","writable":true,"checks":["c"]}`},
		{name: "exceptions, but for paths that are gone", asked: `{"env":["B"]}`,
			turns: []string{`{"env":["A"],"allow_read":["/","/no/such/path"]}`}, want: `{"engine":"pi","env":["A","B"],"allow_read":["/"]}`},
		{name: "no exceptions for a model", asked: `{"from_model":true}`,
			turns: []string{`{"env":["A"],"allow_write":["/"]}`}, want: `{"engine":"pi","from_model":true}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var turns []record.Request
			for _, turn := range c.turns {
				turns = append(turns, request(t, turn))
			}
			got := continued(request(t, c.asked), record.Result{Engine: "pi", Status: c.status}, turns)
			if got, want := encode(t, got), encode(t, request(t, c.want)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func encode(t *testing.T, r record.Request) string {
	t.Helper()
	data, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOnlyTheUserGivesConsentOrIsCreditedWithChecks(t *testing.T) {
	for asked, want := range map[string]string{
		`{"no_check":true}`:                                     `{"no_check":true}`,
		`{"no_check":true,"from_model":true}`:                   `{"skip_checks":true,"from_model":true}`,
		`{"checks":["c"]}`:                                      `{"checks":["c"],"checks_by":"user"}`,
		`{"checks":["c"],"checks_by":"user","from_model":true}`: `{"checks":["c"],"checks_by":"model","from_model":true}`,
		`{"checks_by":"user"}`:                                  `{}`,
	} {
		if got := attribute(request(t, asked)); !reflect.DeepEqual(got, request(t, want)) {
			t.Errorf("%s became %s, want %s", asked, encode(t, got), want)
		}
	}
}

func TestPlanningLeavesTheRequestAsItIs(t *testing.T) {
	planner, runs := newPlanner(t)
	earlier := runs.Ready(request(t, `{"command":":","env":["A"],"checks":["c"]}`))
	for _, source := range []string{
		`{"command":":","on":["last"],"scope":["` + runs.Root + `/src/"],"allow_read":["/usr/../usr"]}`,
		`{"continue":"last","env":["B"],"include":["*.env"]}`,
		`{"combine":["last"]}`,
	} {
		asked := request(t, source)
		asked.Dir = runs.Root
		before := encode(t, asked)
		plan, err := planner.Make(t.Context(), asked)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if after := encode(t, asked); after != before {
			t.Errorf("the request changed from %s to %s", before, after)
		}
		if planned := encode(t, plan.Request); !strings.Contains(planned, earlier.ID) || strings.Contains(planned, `"last"`) {
			t.Errorf("the plan does not name the run by its id: %s", planned)
		}
	}
}

func TestSettingsReachThePlanButNotItsRequest(t *testing.T) {
	planner, runs := newPlanner(t)
	t.Setenv("LOCUM_TIMEOUT", "90s")
	plan, err := planner.Make(t.Context(), record.Request{Dir: runs.Root, Delegate: record.Delegate{Command: ":", Role: "reviewer"}})
	if err != nil {
		t.Fatal(err)
	}
	if plan.Limits.Timeout != 90*time.Second || plan.Limits.CheckTimeout != 90*time.Second || !plan.Policy.ReadOnly {
		t.Errorf("the limits are %+v, and the policy is %+v", plan.Limits, plan.Policy)
	}
	if plan.Request.Limits != (record.Limits{}) || plan.Request.ReadOnly {
		t.Errorf("the request gained what it never asked: %s", encode(t, plan.Request))
	}
}

func TestTheCheapestFaultIsReportedFirst(t *testing.T) {
	planner, runs := newPlanner(t)
	for source, want := range map[string]string{
		`{"command":":","role":"nobody","repair":99}`:       "nobody",
		`{"command":":","from_model":true,"repair":99}`:     "only for the command line",
		`{"command":":","no_check":true,"checks":[" "]}`:    "contradict",
		`{"command":":","checks":[" "],"repair":99}`:        "a check is empty",
		`{"command":":","repair":99,"images":["no.png"]}`:   "--repair takes",
		`{"command":":","read_only":true,"branch":true}`:    "read-only",
		`{"command":":","images":["no.png"],"branch":true}`: "read the image",
		`{"command":":","role":"worker","branch":true}`:     "a branch needs a git repository",
	} {
		asked := request(t, source)
		asked.Dir = runs.Root
		_, err := planner.Make(t.Context(), asked)
		if !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a usage error with %q", source, err, want)
		}
	}
}
