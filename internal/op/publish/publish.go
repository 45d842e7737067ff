// Package publish writes locum's skills, roles and extension into a project, for Pi to find there.
package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/locum/locum/integrations/pi"
	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/op/game"
	"github.com/locum/locum/internal/op/install"
	"github.com/locum/locum/internal/op/install/owned"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// Request asks for a folder to be published.
type Request struct {
	// Dir is absolute. It is made if it does not exist.
	Dir string
	// Version is locum's own.
	Version string
	// Force allows a downgrade, and a Godot project without its Godot. It overwrites nothing.
	Force bool
	// Review, if set, is shown the settings before anything is written, and says whether to go on.
	Review func(settings []string) bool
}

// Result says what was done, with paths from Dir.
type Result struct {
	Dir string `json:"dir"`
	// Godot is true when the Godot skills are among the files.
	Godot   bool     `json:"godot"`
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	// Kept are the user's own files and edits, which stand where locum's would go.
	Kept     []string `json:"kept"`
	Warnings []string `json:"warnings"`
	// Next is the skill to start with.
	Next string `json:"next"`
}

// Publish brings the folder's published files up to date. It can be repeated, and leaves the user's files and edits alone.
func Publish(ctx context.Context, core *run.Core, req Request) (Result, error) {
	r := Result{Dir: dirs.Real(req.Dir), Warnings: []string{}, Next: "locum-build"}
	empty, err := inspect(r.Dir)
	if err != nil {
		return r, usage.Wrap(err)
	}
	before, err := role.ReadPublished(r.Dir)
	if err != nil {
		return r, err
	}
	if _, err := os.Lstat(filepath.Join(r.Dir, role.PublishedFile)); err == nil && before.Files == nil {
		return r, fmt.Errorf("%s is not locum's record of what it published, which has to go there: move it", role.PublishedFile)
	}
	// A build without a version counts as older than any with one.
	if !req.Force && semver.Compare(before.Version, req.Version) > 0 {
		return r, fmt.Errorf("locum %s published this project, and this one is %s: upgrade locum, or go back with --force", before.Version, req.Version)
	}
	settings := []string{"folder: " + r.Dir, "roles: worker, verifier, reviewer and decomposer, on Pi's current model unless their files choose one"}
	_, wasGodot := before.Files[godot.SettingsFile]
	if r.Godot = empty || wasGodot || godot.Root(r.Dir) == r.Dir; r.Godot {
		engine, err := r.findGodot(ctx, core, req.Force)
		if err != nil {
			return r, err
		}
		settings = append(settings, "Godot: "+engine)
	}
	if req.Review != nil && !req.Review(settings) {
		return r, errors.New("nothing was published")
	}
	if err := r.write(before, req.Version); err != nil {
		return r, fmt.Errorf("publish to %s: %w", r.Dir, err)
	}
	r.warn(core)
	return r, nil
}

// inspect refuses what cannot be a project, and reports whether dir has no project in it yet.
func inspect(dir string) (empty bool, err error) {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	// In the home folder, .pi is Pi's own.
	if _, err := workspace.Find(dir); err != nil {
		return false, err
	}
	entries, err := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		name := strings.ToLower(e.Name())
		return !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, ".md") && !strings.HasPrefix(name, "readme") && !strings.HasPrefix(name, "licen")
	}), err
}

// findGodot words which Godot the project gets. A project that exists is refused without one, unless forced.
func (r *Result) findGodot(ctx context.Context, core *run.Core, force bool) (string, error) {
	info, err := game.Info(ctx, core, r.Dir)
	if err != nil {
		return "", err
	}
	if r.Next = "gm-scaffold"; info.Exists {
		r.Next = "gm-build"
	}
	switch {
	case info.Problem == "":
		return info.Version + " at " + info.Godot, nil
	case info.Exists && !force:
		return "", fmt.Errorf("%s; or publish without Godot, with --force", info.Problem)
	}
	r.Warnings = append(r.Warnings, "the Godot skills cannot run yet: "+info.Problem)
	return "none", nil
}

func (r *Result) write(before role.Published, version string) error {
	wanted, err := files(r.Godot)
	if err != nil {
		return err
	}
	namesakes, err := makeWay(r.Dir, wanted)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// The record comes with the project, so it could name any file.
	maps.DeleteFunc(before.Files, func(name, _ string) bool {
		return name != path.Clean(name) || !strings.HasPrefix(name, piDir+"/") || name == role.PublishedFile
	})
	hashes, report, err := owned.Update(root, before.Files, wanted)
	if err != nil {
		return err
	}
	// That file is there to be edited.
	kept := slices.DeleteFunc(append(report.Kept, namesakes...), func(name string) bool { return name == godot.SettingsFile })
	r.Written, r.Removed, r.Kept = append([]string{}, report.Written...), append([]string{}, report.Removed...), append([]string{}, kept...)
	if !maps.Equal(hashes, before.Files) || version != before.Version {
		record, err := json.MarshalIndent(role.Published{Version: version, Files: hashes}, "", "  ")
		if err == nil {
			err = owned.Write(root, role.PublishedFile, string(record)+"\n")
		}
		if err != nil {
			return err
		}
	}
	// The extension looks on PATH by itself.
	local := map[string]string{}
	if self, err := install.Self(); err == nil && !onPath(self) {
		local[pi.PathFile] = self + "\n"
		r.Warnings = append(r.Warnings, "the skills run \"locum\" in a shell, and PATH does not lead to this one: add "+filepath.Dir(self))
	}
	_, err = owned.Sync(filepath.Join(r.Dir, extensionDir), local)
	return err
}

// makeWay refuses a project that cannot take the files. It drops those that would hide a file of the user's whose name
// differs only in letter case, and returns the user's.
func makeWay(dir string, wanted map[string]string) (namesakes []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		folder, file := path.Split(name)
		if !dirs.Within(dir, dirs.Real(filepath.Join(dir, folder))) {
			return nil, fmt.Errorf("a link leads %s out of the project: put a folder in its place", path.Clean(folder))
		}
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w: move what is in the way of %s", err, name)
		}
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() != file && strings.EqualFold(e.Name(), file) }); i >= 0 {
			namesakes = append(namesakes, folder+entries[i].Name())
			delete(wanted, name)
		}
	}
	return namesakes, nil
}

func onPath(self string) bool {
	found, _ := exec.LookPath("locum") // "" is no match
	return found == self
}

// warn says why a role would not start on Pi.
func (r *Result) warn(core *run.Core) {
	library := core.Roles(r.Dir)
	for _, name := range library.Names() {
		cast, err := library.Load(name)
		if err == nil {
			_, err = library.ModelOn("pi", cast)
		}
		if err != nil && !slices.Contains(r.Warnings, err.Error()) {
			r.Warnings = append(r.Warnings, err.Error())
		}
	}
}

// Summary words what changed.
func (r Result) Summary() string {
	if len(r.Written)+len(r.Removed) == 0 {
		return text.Name(filepath.Join(r.Dir, piDir)) + " is up to date"
	}
	summary := "wrote " + text.Count(len(r.Written), "file") + " in " + text.Name(filepath.Join(r.Dir, piDir))
	if len(r.Removed) > 0 {
		summary += fmt.Sprintf(", and removed %d that locum no longer has", len(r.Removed))
	}
	return summary
}
