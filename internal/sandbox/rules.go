package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/sandbox/homedir"
	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// maxLinks is how many symbolic links one path may pass through, as in the kernel.
const maxLinks = 40

// rules turn a policy into a view.
type rules struct {
	*view.View
	project string
	// scratch are the folders that all programs share. They are out of sight, but hold no secret by being so:
	// whatever in them a process is meant to use is shown.
	scratch []string
	// homes are hidden too, and opened lists the paths in them that are shown because a run needs them.
	homes  homedir.Homes
	opened []string
}

// scratchDirs include the one that holds the sockets of the user's session.
func scratchDirs() []string {
	session := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid()))
	return append([]string{"/dev/shm", dirs.Real("/tmp"), dirs.Real("/var/tmp"), dirs.Real(absolute(session))}, userFolders()...)
}

// newRules returns the view for p, whose box keeps its own files in temp.
func newRules(e Enforcer, p Policy, temp string) rules {
	r := rules{View: &view.View{Loopback: p.Loopback, HostPorts: p.HostPorts}, project: p.Project, scratch: scratchDirs()}
	for _, dir := range r.scratch {
		r.Set(view.Rule{Path: dir})
	}
	for _, rule := range systemRules() {
		r.Set(rule)
	}
	if e == Namespace {
		for _, dir := range []string{"/tmp", "/var/tmp"} {
			if exists(dir) {
				r.Set(view.Rule{Path: dirs.Real(dir), Access: view.Write, Source: filepath.Join(temp, "tmp")})
			}
		}
	}
	// The project's neighbours may be its dependencies.
	for _, path := range absolutes([]string{p.Project, os.Getenv("HOME")}) {
		r.showScratch(path)
	}
	r.homes = homedir.Find()
	for _, path := range absolutes(slices.Concat(r.homes, secretPaths(), p.Hide)) {
		// Where the workspace stands in for the project, what is at the project's paths is the workspace's.
		if path = dirs.Real(path); !dirs.Within(p.Project, path) || p.Workspace == p.Project {
			r.Set(view.Rule{Path: path})
		}
	}
	if p.Project != "" {
		r.Set(view.Rule{Path: p.Project})
	}
	r.hideOtherMounts()

	r.Set(view.Rule{Path: temp, Access: view.Read})
	r.Set(view.Rule{Path: filepath.Join(temp, "tmp"), Access: view.Write})
	cache := view.Rule{Path: p.cacheRoot(e), Access: view.Write}
	if cache.Path != p.Cache {
		cache.Source = p.Cache
	}
	r.Set(cache)
	r.except(p)

	workspace := view.Rule{Path: p.Workspace, Access: view.Write}
	if p.ReadOnly {
		workspace.Access = view.Read
	}
	if e == Namespace && p.Project != "" && p.Project != p.Workspace {
		workspace.Path, workspace.Source = p.Project, p.Workspace
	}
	r.Set(workspace)
	return r
}

// except adds the policy's exceptions.
func (r *rules) except(p Policy) {
	for _, path := range slices.Sorted(slices.Values(p.Write)) {
		if resolved, ok := r.follow(path); ok && exists(resolved) {
			r.Set(view.Rule{Path: resolved, Access: view.Write})
		}
	}
	for _, path := range p.Read {
		resolved, ok := r.follow(path)
		info, err := os.Stat(resolved)
		rule := r.At(resolved)
		// Naming a path for reading never takes writing away, nor shows the project.
		if !ok || err != nil || rule.Access == view.Write && rule.Source == "" || dirs.Within(p.Project, resolved) && p.Workspace != p.Project {
			continue
		}
		access := view.Read
		if info.Mode().Type() == os.ModeSocket {
			access = view.Connect
		}
		r.Set(view.Rule{Path: resolved, Access: access})
	}
}

// follow resolves path, and keeps each link on the way usable.
// It refuses a link in a writable folder, which an earlier process could have pointed anywhere.
func (r *rules) follow(path string) (resolved string, ok bool) {
	resolved, links := trace(path)
	for _, link := range links {
		switch rule := r.At(link.Path); {
		case dirs.Within(r.project, link.Path):
		case rule.Access == view.Hidden || rule.Source != "":
			r.Set(link)
		case rule.Access == view.Write:
			return resolved, false
		}
	}
	return resolved, true
}

// trace returns path with its links resolved, and those links.
func trace(path string) (resolved string, links []view.Rule) {
	resolved = "/"
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			resolved = next
			continue
		}
		links = append(links, view.Rule{Path: next, Access: view.Read, Link: target})
		if rest = target + "/" + rest; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, links
}

// showScratch makes readable each entry of a scratch folder that the way to path passes through.
func (r *rules) showScratch(path string) {
	resolved, links := trace(path)
	for _, step := range append(links, view.Rule{Path: resolved, Access: view.Read}) {
		rule := r.At(step.Path)
		if !slices.Contains(r.scratch, rule.Path) || rule.Path == step.Path || !exists(step.Path) {
			continue
		}
		if rule.Access == view.Write && rule.Source == "" && rule.Path != "/dev/shm" {
			continue // The user opened this folder.
		}
		if entry, _, deeper := strings.Cut(step.Path[len(rule.Path)+1:], "/"); deeper {
			step = view.Rule{Path: filepath.Join(rule.Path, entry), Access: view.Read}
		}
		r.Set(step)
	}
}

// showNamed shows what text, such as a shell line or a variable's value, names in the scratch folders.
func (r *rules) showNamed(text string, folders bool) {
	written := false
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, ">", " > "), func(c rune) bool { return c != '>' && isSeparator(c) }) {
		if strings.HasPrefix(word, "/") && !written {
			info, err := os.Stat(word)
			// A folder right inside /tmp is more likely a place to build than something to read.
			if err == nil && (info.Mode().IsRegular() || info.IsDir() && (folders || strings.Count(filepath.Clean(word), "/") > 2)) {
				r.showScratch(word)
			}
		}
		written = word == ">" || word == "-o" || word == "tee"
	}
}

// showProgram makes a program runnable wherever it is, outside the project.
func (r *rules) showProgram(name string) {
	path, err := exec.LookPath(name)
	if err != nil || !filepath.IsAbs(path) {
		return
	}
	r.showScratch(path)
	for _, needed := range r.homes.Program(path, r.project) {
		r.showHome(needed, homedir.SearchInstallation)
	}
	resolved, ok := r.follow(path)
	if !ok || r.At(resolved).Access != view.Hidden || dirs.Within(r.project, resolved) {
		return
	}
	// A Node program needs the packages around it.
	if before, _, found := strings.Cut(resolved, "/node_modules/"); found && r.At(before).Access == view.Hidden {
		resolved = before + "/node_modules"
	}
	r.Set(view.Rule{Path: resolved, Access: view.Read})
}
