// Package role reads roles, says whether a project has what one needs, and reads the verdict in a role's answer.
package role

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/integrations/roles"
	"github.com/locum/locum/internal/repo/scope"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

// The built-in roles.
const (
	Worker     = "worker"
	Verifier   = "verifier"
	Reviewer   = "reviewer"
	Decomposer = "decomposer"
)

// Access says what a role may do to its copy of the project.
type Access string

// The kinds of access, narrowest first.
const (
	// Read cannot write at all.
	Read Access = "read"
	// Run may build and run, and what it writes is thrown away.
	Run Access = "run"
	// Write delivers a patch.
	Write Access = "write"
)

// Role is instructions, a choice of model, limits and the kind of verdict that ends its answer.
// The zero Role is that of a run without one.
type Role struct {
	Name, Description, Instructions string
	// Source is the strongest file that defines it, or "built in".
	Source                string
	Engine, Model, Effort string
	// PiModel comes from an agent file of Pi's, and means nothing to another engine.
	PiModel string
	// FromPi is true when a file in a project's AgentsDir has a part in the role.
	FromPi  bool
	Access  Access
	Verdict Kind
	// Scopes holds the scope of each file that set one. A path must be in all of them.
	Scopes []scope.Scope
	// Requires holds paths from the project's root, and Programs names on PATH.
	Requires, Programs []string
}

// Delivers reports whether the role's edits become a patch.
func (r Role) Delivers() bool { return r.Access != Read && r.Access != Run }

// Judges reports whether the role passes or fails the work of others.
func (r Role) Judges() bool { return r.Verdict == PassKind && !r.Delivers() }

// Library is where roles are looked up.
type Library struct {
	// Config is the user's folder of settings.
	Config string
	// Root is the project, or "" for none, and Sub the user's folder inside it.
	Root, Sub string
}

const builtIn = "built in"

// shelf is one folder of role files.
type shelf struct {
	// dir is "" for the built-in roles.
	dir string
	// base is the folder, from the project's root, that a file's paths start at.
	base string
	// shared is true inside the project, and foreign where the files also serve other tools.
	shared, foreign bool
}

// shelves are ordered weakest first.
func (l Library) shelves() []shelf {
	all := []shelf{{base: "."}, {dir: filepath.Join(l.Config, "roles"), base: "."}}
	for _, base := range l.folders() {
		all = append(all,
			shelf{dir: filepath.Join(l.Root, base, AgentsDir), base: base, shared: true, foreign: true},
			shelf{dir: filepath.Join(l.Root, base, ".locum", "roles"), base: base, shared: true})
	}
	return all
}

// folders lead from the project's root down to the user's folder.
func (l Library) folders() []string {
	if l.Root == "" {
		return nil
	}
	folders := []string{"."}
	for dir := filepath.Clean(l.Sub); dir != "."; dir = filepath.Dir(dir) {
		folders = slices.Insert(folders, 1, dir)
	}
	return folders
}

// files maps each role on the shelf to the name of its file.
func (s shelf) files() (map[string]string, error) {
	entries, err := roles.Files.ReadDir(".")
	if s.dir != "" {
		entries, err = os.ReadDir(s.dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the roles: %w", err)
	}
	files := map[string]string{}
	for _, e := range entries {
		if name, ok := strings.CutSuffix(strings.ToLower(e.Name()), ".md"); ok && ValidName(name) && name != "readme" {
			files[name] = e.Name()
		}
	}
	return files, nil
}

// ValidName reports whether name can name a role or a task: one short word, which no path or flag is.
func ValidName(name string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	return name != "" && len(name) <= 64 && strings.ContainsRune(alphanumeric, rune(name[0])) && strings.Trim(name, alphanumeric+"-_.") == ""
}

// Names lists the roles, sorted. A folder that cannot be read adds none, and Load says why.
func (l Library) Names() []string {
	var names []string
	for _, s := range l.shelves() {
		files, _ := s.files()
		for name := range files {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Load returns a role. Each file of its name refines those before it: built in, the user's, then the project's.
func (l Library) Load(name string) (Role, error) {
	r := Role{Name: strings.ToLower(strings.TrimSpace(name))}
	if !ValidName(r.Name) {
		return r, fmt.Errorf("%q cannot name a role: give a name, not a path, such as %s", text.Line(name, 80), text.List(l.Names(), 20))
	}
	for _, s := range l.shelves() {
		files, err := s.files()
		if err != nil {
			return r, err
		}
		if file, ok := files[r.Name]; ok {
			path := filepath.Join(s.dir, file)
			source, err := l.read(s, path)
			if err == nil {
				err = r.refine(source, s, l.Root)
			}
			if err != nil {
				return r, fmt.Errorf("role %s: %s: %w", r.Name, path, err)
			}
			r.FromPi = r.FromPi || s.foreign
			if r.Source = path; s.dir == "" {
				r.Source = builtIn
			}
		}
	}
	switch {
	case r.Source == "":
		return r, fmt.Errorf("there is no role %q: choose one of %s, or write .locum/roles/%[1]s.md", r.Name, text.List(l.Names(), 20))
	case r.Instructions == "":
		return r, fmt.Errorf("role %s has no instructions: write them in %s, below any front matter", r.Name, r.Source)
	}
	r.Access, r.Verdict = cmp.Or(r.Access, Write), cmp.Or(r.Verdict, NoKind)
	return r, nil
}

func (l Library) read(s shelf, path string) (string, error) {
	if s.dir == "" {
		source, err := roles.Files.ReadFile(path)
		return string(source), err
	}
	// The text goes to a model, so a link must not make a secret of the user's into a role.
	if target := dirs.Real(path); s.shared && (!dirs.Within(l.Root, target) || !strings.EqualFold(filepath.Ext(target), ".md")) {
		return "", errors.New("a project's role can link only to a Markdown file of that project: copy the file in, or put it in " + filepath.Join(l.Config, "roles"))
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not a file that can be read: restore it, or remove it")
	}
	return text.ReadFile(path, yamlfile.Limit)
}
