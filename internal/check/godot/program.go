package godot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

const (
	// Variable names the user's Godot. The core sets it in a workspace, so that the same one is found there.
	Variable = "LOCUM_GODOT"
	// ProblemVariable takes its place when the core found none, and says why.
	ProblemVariable = "LOCUM_GODOT_PROBLEM"
	// SettingsFile may name a Godot for one project.
	SettingsFile = ".pi/godotmaker.yaml"

	remedy = "put Godot on PATH, or name it with " + Variable + " or \"godot\" in your config.yaml"
)

// Program is a Godot executable.
type Program struct {
	Path string
	// Shared is true when the project's own file named it. Such a program earns no access, and only runs confined.
	Shared bool
}

// Locate finds the project's Godot without running it: the one that the user chose, or else the one in its SettingsFile,
// or else one of the usual names.
func (p Project) Locate(chosen string) (Program, error) {
	if chosen != "" {
		return named(Program{Path: chosen}, config.Expand("/", "~"))
	}
	// The file is another tool's too, so its other keys are no error.
	var settings struct {
		Path   string         `yaml:"godot_path"`
		Others map[string]any `yaml:",inline"`
	}
	if err := yamlfile.Read(filepath.Join(p.Root, SettingsFile), &settings); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Program{}, err
	}
	if path := strings.TrimSpace(settings.Path); path != "" {
		program, err := named(Program{Path: path, Shared: !slices.Contains(usualNames(0), path)}, p.Root)
		if err != nil {
			err = fmt.Errorf("godot_path in %s: %w", SettingsFile, err)
		}
		return program, err
	}
	names := usualNames(p.Major)
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return Program{Path: path}, nil
		}
	}
	return Program{}, fmt.Errorf("no Godot is installed (looked for %s): %s", strings.Join(names, ", "), remedy)
}

// Offered is Locate inside a workspace, where the core has had its say.
func (p Project) Offered() (Program, error) {
	if problem := os.Getenv(ProblemVariable); problem != "" {
		return Program{}, errors.New(problem)
	}
	return p.Locate(os.Getenv(Variable))
}

// usualNames puts those of the wanted version first. The others follow, since a mismatch says more than an absence.
func usualNames(major int) []string {
	three := []string{"godot3-server", "godot3-headless", "godot-headless", "godot-server", "godot3"}
	four := []string{"godot4", "godot-4"}
	either := []string{"godot", "Godot", "godot-mono", "/Applications/Godot.app/Contents/MacOS/Godot"}
	if major == 3 {
		return slices.Concat(three, either, four)
	}
	return slices.Concat(four, either, three)
}

// named resolves a program that someone named. A relative path starts at dir.
func named(p Program, dir string) (Program, error) {
	if strings.Contains(p.Path, "/") {
		p.Path = config.Expand(dir, p.Path)
	}
	if strings.HasSuffix(p.Path, ".app") {
		p.Path = filepath.Join(p.Path, "Contents", "MacOS", "Godot")
	}
	path, err := exec.LookPath(p.Path)
	if err != nil {
		return p, fmt.Errorf("%s is missing, is no program, or is out of a workspace's reach: %s", text.Name(p.Path), remedy)
	}
	p.Path = path
	return p, nil
}

// Version is what a Godot says of itself.
type Version struct {
	Major, Minor int
	Text         string
}

// Version asks the Godot at path for its version. It is an error if that cannot run the project.
func (p Project) Version(ctx context.Context, l launch.Launcher, path string) (Version, error) {
	answer, err := ask(ctx, l, path, "--version")
	if err != nil {
		return Version{}, err
	}
	for line := range strings.Lines(answer) {
		v := Version{Text: text.Line(line, 80)}
		if _, err := fmt.Sscanf(v.Text, "%d.%d", &v.Major, &v.Minor); err != nil {
			continue
		}
		switch wanted := cmp.Or(p.Major, v.Major); {
		case wanted != v.Major:
			return v, fmt.Errorf("the project is for Godot %d, and %s is Godot %s: install Godot %[1]d, and %[4]s", wanted, text.Name(path), v.Text, remedy)
		case v.Major != 3 && (v.Major != 4 || v.Minor == 0):
			return v, fmt.Errorf("%s is Godot %s: locum needs Godot 3, or 4.1 or a later 4", text.Name(path), v.Text)
		}
		return v, nil
	}
	return Version{}, fmt.Errorf("%s gave no Godot version, but %q: %s", text.Name(path), text.Line(answer, 200), remedy)
}

// ask returns what a flag makes Godot print. The exit code says nothing: Godot 3 answers with 255.
func ask(ctx context.Context, l launch.Launcher, path, flag string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out Log
	if _, err := launch.Run(ctx, l, launch.Command{Path: path, Args: []string{flag}, Stdout: &out, Stderr: &out}); err != nil {
		return "", fmt.Errorf("start Godot (%w): %s", err, remedy)
	}
	out.Flush()
	return out.Output(), nil
}
