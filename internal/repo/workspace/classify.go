package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/ignore"
	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/secret"
)

// readRules updates the record of a folder's .gitignore.
func (r *repoScan) readRules(ctx context.Context, dir fsys.Dir, v *visit) error {
	f := v.node.Folder
	rules, stamp := "", fsys.Stamp(0)
	if n := f.Find(ignore.File); n != nil && n.Kind == fsys.File {
		var st fsys.Stat
		if err := dir.Stat(n.Name, &st); err != nil {
			return err
		}
		if rules, stamp = f.Rules, st.StampBefore(r.start); stamp == 0 || stamp != f.RulesStamp {
			data, err := dir.ReadAll(n.Name)
			if err != nil && !fsys.Gone(err) {
				return err // going on without the rules could copy secrets
			}
			rules = string(data)
		}
	} else if i := v.tracked.Find(ignore.File, -1); i >= 0 && r.repo.Index.Entries[i].Sparse() {
		var err error
		if rules, err = r.repo.LiveBlob(ctx, r.repo.Index.Entries[i].OID); err != nil {
			return err
		}
	}
	v.newRules = v.newRules || rules != f.Rules
	f.Rules, f.RulesStamp, v.rules.Rules = rules, stamp, rules
	return nil
}

// ask gets a verdict on each name that needs one and has none.
func (r *repoScan) ask(ctx context.Context, v visit) error {
	var questions []ignore.Question
	var asked []*manifest.Node
	for i := range v.node.Folder.Nodes {
		n := &v.node.Folder.Nodes[i]
		if v.newRules {
			n.Verdict = manifest.Unasked
		}
		if n.Verdict != manifest.Unasked || isGit(n.Name) {
			continue
		}
		if !isTracked(v, n) || n.Kind == fsys.Folder && v.region == inVendored {
			questions = append(questions, ignore.Question{Name: n.Name, IsFolder: n.Kind == fsys.Folder})
			asked = append(asked, n)
		}
	}
	answers, err := r.judge.Ignored(ctx, v.rules, questions)
	for i, ignored := range answers {
		asked[i].Verdict = manifest.Kept
		if ignored {
			asked[i].Verdict = manifest.Ignored
		}
	}
	return err
}

func isTracked(v visit, n *manifest.Node) bool {
	return n.Entry != 0 || n.Kind == fsys.Folder && !v.tracked.Below(n.Name).Empty()
}

// assign gives each name its role, and returns the subfolders that are copied.
func (r *repoScan) assign(dir fsys.Dir, v visit) (below []visit) {
	for i := range v.node.Folder.Nodes {
		n := &v.node.Folder.Nodes[i]
		role, inside := r.role(dir, v, n)
		if role != n.Role || role == manifest.Source && n.Kind != fsys.Folder && len(n.OID) != r.repo.HashSize {
			omit(v.node, n)
			n.Role, v.node.Copy = role, 0
		}
		if role == manifest.Omitted || n.Kind != fsys.Folder {
			continue
		}
		if n.Folder == nil {
			n.Folder = &manifest.Folder{}
		}
		next := visit{path: fsys.Join(v.path, n.Name), node: n, up: v.node, region: inside, newRules: v.newRules}
		if role == manifest.Source {
			next.tracked, next.rules = v.tracked.Below(n.Name), &ignore.Folder{Up: v.rules, Path: fsys.Join(v.rules.Path, n.Name)}
		}
		if inside == inSearch {
			r.mu.Lock()
			r.searched = append(r.searched, next)
			r.mu.Unlock()
		}
		below = append(below, next)
	}
	return below
}

// role decides what a name is to the workspace and, for a folder, how the names in it are judged.
func (r *repoScan) role(dir fsys.Dir, v visit, n *manifest.Node) (manifest.Role, region) {
	folder, tracked := n.Kind == fsys.Folder, isTracked(v, n)
	included := len(r.includes) > 0 && r.includes.match(fsys.Join(v.path, n.Name), n.Kind, v.region == inIncluded)
	ignored := v.region == inSearch || n.Verdict == manifest.Ignored
	switch {
	case n.Kind == fsys.Missing || n.Kind == fsys.Special || isGit(n.Name):
		return manifest.Omitted, 0
	case v.region == inDependency && folder && n.Name == bytecodeFolder && isInPythonPackages(v.path):
		// Without it, every pass would compile all the packages that it imports.
		return manifest.Dependency, inDependency
	case folder && !tracked && (isLitter(v.path, n.Name) || r.isPool(dir, n.Name)):
		return manifest.Omitted, 0
	case v.region == inDependency && !folder && !included && isOwnEnvFile(v.path, n.Name):
		return manifest.Omitted, 0
	case v.region == inDependency:
		return manifest.Dependency, inDependency
	case v.region != inSearch && folder && !tracked && isInstalled(dir, n.Name):
		return manifest.Dependency, inDependency
	case (tracked || !ignored) && included:
		return manifest.Source, inIncluded
	case !ignored && folder && !tracked && isTaggedCache(dir, n.Name):
		return manifest.Omitted, 0
	case !ignored && isDependency(n.Name, n.Kind), tracked && ignored && (v.region == inVendored || isDependency(n.Name, n.Kind)):
		return manifest.Source, inVendored
	case tracked || !ignored:
		return manifest.Source, inSource
	case included, v.region != inSearch && isDependency(n.Name, n.Kind), v.region == inVendored && !secret.IsEnvFile(n.Name):
		return manifest.Dependency, inDependency
	case folder && r.includes.mayMatchBelow(fsys.Join(v.path, n.Name)):
		return manifest.Dependency, inSearch
	}
	return manifest.Omitted, 0
}

// isOwnEnvFile reports whether a file among the dependencies is more likely the user's .env than a package's.
// Packages from npm and PyPI ship such files as templates, so only the top of their folders counts.
func isOwnEnvFile(parent, name string) bool {
	if !secret.IsEnvFile(name) || !secret.IsFile(name) {
		return false
	}
	folders := strings.Split(parent, "/")
	return slices.Contains(folders, "vendor") || isDependency(folders[len(folders)-1], fsys.Folder)
}

// isPool keeps a workspace from being copied into itself when locum's home is inside the project.
func (s *scan) isPool(dir fsys.Dir, name string) bool {
	pool := filepath.Dir(s.slot.dir)
	return strings.HasSuffix(pool, name) && dir.Path(name) == pool
}
