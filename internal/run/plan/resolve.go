package plan

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/usage"
)

// Asked is a request that means the same wherever and whenever it is read, and the place that it is about.
type Asked struct {
	// Request has full ids and absolute paths, and all that it takes over from the runs that it continues or combines.
	// It holds nothing that came from the settings or from a role.
	Request record.Request
	Site    confine.Site
	// Earlier is the run that it continues, as that stood when the request came, or nil.
	Earlier *record.Result
	// Parts are the requests of the runs that it combines.
	Parts []record.Request
}

// Combines reports whether the run makes its patch out of other runs' patches, without a delegate.
func (a Asked) Combines() bool { return len(a.Request.Combine) > 0 }

// Proves reports whether the run's patch is the user's own changes.
func (a Asked) Proves() bool { return a.Request.Against != "" }

// Delegates reports whether a delegate works in the run.
func (a Asked) Delegates() bool { return !a.Combines() && !a.Proves() }

// Resolve finds the runs and the project that a request refers to. It leaves the request as it is.
func (p Planner) Resolve(ctx context.Context, request record.Request) (Asked, error) {
	var asked Asked
	var err error
	request = attribute(request)
	if request.Continue != "" {
		request, asked.Earlier, err = p.inherit(ctx, request)
		if err != nil {
			return Asked{}, err
		}
	}
	request, asked.Parts, err = p.gather(ctx, request)
	if err != nil {
		return Asked{}, err
	}
	site, err := confine.ProjectSite(p.Paths, request.Dir)
	if err != nil {
		return Asked{}, err
	}
	if request.Against != "" {
		request.MergeBase, site, err = atMergeBase(ctx, site, request.Against)
		if err != nil {
			return Asked{}, err
		}
	}
	request = anchor(request, site)
	asked.Site, err = site.With(request.Exceptions)
	if err != nil {
		return Asked{}, err
	}
	asked.Request, err = p.nameRuns(ctx, request, site.Project.Root)
	return asked, err
}

// attribute records who named the checks, and takes out of a model's request what only the user can allow.
func attribute(request record.Request) record.Request {
	chooser := record.ByUser
	if request.FromModel {
		chooser = record.ByModel
		request.SkipChecks = request.Unchecked()
		request.Consent = record.Consent{}
	}
	request.ChecksBy = ""
	if len(request.Checks) > 0 {
		request.ChecksBy = chooser
	}
	return request
}

// anchor ties a request's paths to the site's real folders.
func anchor(request record.Request, site confine.Site) record.Request {
	request.Dir = site.Dir()
	request.Scope = respell(site.Project.Root, request.Scope)
	request.Include = respell(site.Project.Root, request.Include)
	request = withAbsolutePaths(request, request.Dir)
	if strings.Contains(request.Program, "/") {
		request.Program = config.Expand(request.Dir, request.Program)
	}
	return request
}

// withAbsolutePaths makes the paths that may lie outside the project absolute, as they were typed in dir.
func withAbsolutePaths(request record.Request, dir string) record.Request {
	request.Images = config.ExpandAll(dir, request.Images)
	request.AllowRead = config.ExpandAll(dir, request.AllowRead)
	request.AllowWrite = config.ExpandAll(dir, request.AllowWrite)
	return request
}

// respell gives the project's real root to absolute paths that reach it through a symlink, as $PWD often does.
func respell(root string, paths []string) []string {
	respelled := slices.Clone(paths)
	for i, typed := range paths {
		mark, name := scope.CutMark(typed)
		clean := filepath.Clean(name)
		for top := clean; filepath.IsAbs(top) && top != "/"; top = filepath.Dir(top) {
			if dirs.Real(top) == root {
				respelled[i] = mark + root + strings.TrimPrefix(clean, top)
			}
		}
	}
	return respelled
}

// gather gives a combining request the folder, the base, the exceptions and the waivers of the runs that it combines.
func (p Planner) gather(ctx context.Context, request record.Request) (record.Request, []record.Request, error) {
	typedIn := request.Dir
	var ids []string
	var parts []record.Request
	for i, ref := range request.Combine {
		r, err := p.Ledger.GetPatch(ctx, typedIn, ref)
		if err != nil {
			return request, nil, err
		}
		part, err := p.Ledger.Request(r.ID)
		if err != nil {
			return request, nil, err
		}
		if i == 0 {
			request, err = moveTo(request, r)
			if err != nil {
				return request, nil, err
			}
		}
		request.On = lists.Union(request.On, part.On)
		request.Exceptions = inheritExceptions(request.Exceptions, part)
		// A team's patch has only the waivers that the team was given, and a model cannot borrow any.
		if !request.Whole && !request.FromModel {
			request.AllowTestChanges = request.AllowTestChanges || part.AllowTestChanges
			request.AllowFailing = request.AllowFailing || part.AllowFailing
		}
		ids = append(ids, r.ID)
		parts = append(parts, part)
	}
	request.Combine = ids
	request.On = lists.Filter(request.On, func(id string) bool { return !slices.Contains(ids, id) })
	return request, parts, nil
}

// nameRuns turns the references in On and Combine into the ids of finished runs, with patches, of the project at root.
func (p Planner) nameRuns(ctx context.Context, request record.Request, root string) (record.Request, error) {
	under, err := p.patches(ctx, request.Dir, root, request.On)
	if err != nil {
		return request, err
	}
	// A patch needs those that it builds on. Combined runs have brought theirs already.
	request.On = nil
	for _, r := range under {
		request.On = lists.Union(request.On, append(p.Ledger.Beneath(r), r.ID))
	}
	if request.Recheck {
		// Its run has been named by its id, and is still going if it has asked for this itself.
		return request, nil
	}
	parts, err := p.patches(ctx, request.Dir, root, request.Combine)
	if err != nil {
		return request, err
	}
	request.Combine = nil
	for _, r := range parts {
		request.Combine = lists.Union(request.Combine, []string{r.ID})
	}
	return request, nil
}

// patches returns the runs that refs name. It leaves out one that is gone, if its work is in the project.
func (p Planner) patches(ctx context.Context, dir, root string, refs []string) ([]record.Result, error) {
	var runs []record.Result
	for _, ref := range refs {
		r, err := p.Ledger.GetPatch(ctx, dir, ref)
		if err != nil && !p.Ledger.Landed(root, ref).IsZero() {
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := ledger.Here(dir, r); err != nil {
			return nil, err
		}
		if err := ledger.HasPatch(r); err != nil {
			return nil, usage.Wrap(err)
		}
		if err := ledger.NotProof(r); err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, nil
}
