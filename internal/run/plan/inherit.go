package plan

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/land"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

// inherit completes a continuing request from the run that it continues, and returns that run too.
func (p Planner) inherit(ctx context.Context, request record.Request) (record.Request, *record.Result, error) {
	earlier, err := p.Ledger.Get(ctx, request.Dir, request.Continue)
	if err != nil {
		return request, nil, err
	}
	if earlier.Lead != nil {
		earlier, err = p.outcomeOf(ctx, earlier)
		if err != nil {
			return request, nil, err
		}
	}
	if earlier.IsProof() {
		return request, nil, usage.Errorf("run %s proved your own changes, and has no delegate to continue: "+
			"\"locum run\" starts one on your files as they are", earlier.ID)
	}
	var turns []record.Request
	for _, r := range p.Ledger.History(earlier.ID) {
		turn, err := p.Ledger.Request(r.ID)
		if err != nil {
			return request, nil, err
		}
		turns = append(turns, turn)
	}
	if len(turns) == 0 {
		return request, nil, usage.Errorf("run %s was discarded before it could be continued", earlier.ID)
	}
	request, err = moveTo(request, earlier)
	if err != nil {
		return request, nil, err
	}
	return continued(request, earlier, turns), &earlier, nil
}

// outcomeOf returns the run that is continued in place of a race or a team: its winner, or its combined run.
func (p Planner) outcomeOf(ctx context.Context, lead record.Result) (record.Result, error) {
	r, err := p.Ledger.GetPatch(ctx, lead.Dir, lead.ID)
	if err == nil && r.Lead != nil {
		err = usage.Wrap(ledger.HasPatch(r))
	}
	return r, err
}

// continued fills in what a request leaves open from the earlier turns, which are newest first. What it does say wins.
func continued(request record.Request, earlier record.Result, turns []record.Request) record.Request {
	old := turns[0]
	request.Continue = earlier.ID
	request.Delegate = inheritDelegate(request.Delegate, earlier, afterHandovers(old, earlier))
	if len(request.Fallback) == 0 {
		request.Fallback = old.Fallback
	}
	request.On = lists.Union(old.On, request.On)
	request.Instructions = cmp.Or(request.Instructions, old.Instructions)
	if !request.Writable {
		request.ReadOnly = request.ReadOnly || old.ReadOnly
	}
	if len(request.Scope) == 0 {
		request.Scope = old.Scope
	}
	if len(request.Checks) == 0 && !request.Unchecked() {
		source := checksToInherit(request.ReadOnly, turns)
		request.Checks = source.Checks
		request.ChecksBy = source.ChecksBy
		// Only checks that were named as optional stay so. The project's own never are.
		request.Advisory = source.Advisory && len(source.Checks) > 0
		request.NoCheck = source.NoCheck
	}
	request.AllowTestChanges = request.AllowTestChanges || old.AllowTestChanges
	request.AllowFailing = request.AllowFailing || old.AllowFailing
	if !request.FromModel {
		request.Exceptions = inheritExceptions(request.Exceptions, old)
	}
	// A limit that stopped the earlier run would only stop this one too.
	if earlier.Status != record.Timeout && earlier.Status != record.NoOutput {
		request.Timeout = cmp.Or(request.Timeout, old.Timeout)
		request.Silence = cmp.Or(request.Silence, old.Silence)
	}
	return request
}

// afterHandovers returns a run's request with the choices of the fallback that ended the run, if one did.
func afterHandovers(request record.Request, r record.Result) record.Request {
	if len(r.Handovers) > 0 {
		engine, model := record.SplitEngine(r.Handovers[len(r.Handovers)-1].To)
		request.Delegate = record.Delegate{Engine: engine, Model: model, Role: request.Role, AskPermission: request.AskPermission}
	}
	return request
}

// inheritDelegate keeps the earlier run's program and model, unless the request chooses another engine.
func inheritDelegate(d record.Delegate, earlier record.Result, old record.Request) record.Delegate {
	d.Role = cmp.Or(d.Role, old.Role)
	d.AskPermission = d.AskPermission || old.AskPermission
	if d.Command != "" {
		d.Engine = cmp.Or(d.Engine, record.CommandEngine)
	}
	sameEngine := strings.ToLower(cmp.Or(d.Engine, earlier.Engine)) == earlier.Engine
	if len(old.Combine) > 0 || !sameEngine {
		return d
	}
	d.Engine = earlier.Engine
	d.Command = cmp.Or(d.Command, old.Command)
	d.Program = cmp.Or(d.Program, old.Program)
	d.Agent = cmp.Or(d.Agent, old.Agent)
	if d.Model == "" {
		d.Model = old.Model
		d.Effort = cmp.Or(d.Effort, old.Effort)
	}
	return d
}

// checksToInherit returns the turn whose checks a new one takes over, or a zero request.
// A question does not fail on the checks of the work that it asks about, and does not make that work lose them.
func checksToInherit(readOnly bool, turns []record.Request) record.Request {
	if readOnly && !turns[0].ReadOnly {
		return record.Request{}
	}
	for _, turn := range turns {
		if turn.ReadOnly == readOnly {
			return turn
		}
	}
	return turns[len(turns)-1]
}

// inheritExceptions adds old's exceptions to e. One for a path that has gone since is dropped, as no flag could drop it.
func inheritExceptions(e record.Exceptions, old record.Request) record.Exceptions {
	standing := func(paths []string) []string {
		return slices.DeleteFunc(config.ExpandAll(old.Dir, paths), missing)
	}
	return record.Exceptions{
		Include:    lists.Union(standing(old.Include), e.Include),
		Env:        lists.Union(old.Env, e.Env),
		CheckEnv:   lists.Union(old.CheckEnv, e.CheckEnv),
		AllowRead:  lists.Union(standing(old.AllowRead), e.AllowRead),
		AllowWrite: lists.Union(standing(old.AllowWrite), e.AllowWrite),
		AllowHosts: lists.Union(old.AllowHosts, e.AllowHosts),
		Network:    cmp.Or(e.Network, old.Network),
	}
}

// missing reports whether a path that is no glob names nothing.
func missing(name string) bool {
	_, err := os.Stat(name)
	return err != nil && !strings.ContainsAny(name, "*?[{")
}

// moveTo has a request work in r's folder, while its own paths keep the meaning that they had where they were typed.
func moveTo(request record.Request, r record.Result) (record.Request, error) {
	if err := land.ProjectExists(r); err != nil {
		return request, usage.Wrap(err)
	}
	typedIn := dirs.Real(request.Dir)
	request = withAbsolutePaths(request, typedIn)
	request.Dir = r.Dir
	// From outside the project, paths into it can only be meant from the run's own folder.
	here, _ := workspace.Find(typedIn)
	if here.Root != r.Project {
		return request, nil
	}
	request.Include = config.ExpandAll(typedIn, request.Include)
	if typedIn == r.Dir {
		return request, nil
	}
	// Both paths are absolute, so this cannot fail.
	up, _ := filepath.Rel(r.Dir, r.Project)
	request.Scope = slices.Clone(request.Scope)
	for i, pattern := range request.Scope {
		mark, glob := scope.CutMark(pattern)
		if strings.TrimSpace(glob) != "" && !path.IsAbs(glob) {
			// The dot keeps a name that starts with "!" from becoming an exclusion.
			request.Scope[i] = mark + "./" + path.Join(up, scope.Literal(here.Sub), glob)
		}
	}
	return request, nil
}
