// Package godot runs a Godot 3 or 4 project and says what is wrong with it. It confines nothing: the core does that.
package godot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// ProjectFile marks the root of a Godot project.
const ProjectFile = "project.godot"

const projectFileLimit = 16 << 20

// ErrNoProject is returned for a folder that is in no Godot project.
var ErrNoProject = errors.New("there is no " + ProjectFile + " here or in a folder above: go to a Godot project")

// Project is what a ProjectFile says.
type Project struct {
	Root string `json:"root"`
	Name string `json:"name"`
	// Major is the version of Godot that it is written for: 3 or 4, or 0 if it does not say.
	Major     int    `json:"major"`
	MainScene string `json:"main_scene"`
}

// Root returns the nearest folder, from dir upwards, that has a ProjectFile, or "".
func Root(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if isFile(filepath.Join(dir, ProjectFile)) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Open reads the project that holds dir. Without one, the error is ErrNoProject and the root is dir.
func Open(dir string) (Project, error) {
	p := Project{Root: Root(dir)}
	if p.Root == "" {
		return Project{Root: dir}, ErrNoProject
	}
	source, err := text.ReadFile(filepath.Join(p.Root, ProjectFile), projectFileLimit)
	section := ""
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, _, _ = strings.Cut(line[1:], "]")
		}
		key, value, _ := strings.Cut(line, "=")
		switch section + "/" + strings.TrimSpace(key) {
		case "/config_version":
			var format int
			if _, err := fmt.Sscanf(value, "%d", &format); err == nil {
				p.Major = max(3, format-1)
			}
		case "application/config/name":
			p.Name = unquote(value)
		case "application/run/main_scene":
			p.MainScene = unquote(value)
		}
	}
	return p, err
}

func unquote(value string) string {
	quoted, _ := strconv.QuotedPrefix(strings.TrimSpace(value)) // what is no string names nothing
	plain, _ := strconv.Unquote(quoted)
	return plain
}

// Scene returns the res:// path of the scene that was typed, or of the main scene if none was.
func (p Project) Scene(typed string) (string, error) {
	what := "the scene"
	if typed == "" {
		if what, typed = "the main scene", p.MainScene; typed == "" {
			return "", errors.New("the project has no main scene: set run/main_scene under [application] in " + ProjectFile + ", or name a scene")
		}
		// Only Godot can look an id up.
		if strings.HasPrefix(typed, "uid://") {
			return typed, nil
		}
	}
	path := strings.TrimPrefix(typed, "res://")
	if filepath.IsAbs(path) && dirs.Within(p.Root, filepath.Clean(path)) {
		path, _ = filepath.Rel(p.Root, path) // it is within
	}
	switch {
	case !filepath.IsLocal(path) || !isScene(path):
		return "", fmt.Errorf("%s %s is not a .tscn or .scn file inside the project: give its path from the project's root", what, text.Name(typed))
	case !isFile(filepath.Join(p.Root, path)):
		return "", fmt.Errorf("%s %s does not exist", what, text.Name(typed))
	}
	return "res://" + filepath.Clean(path), nil
}

// files are paths from a project's root.
type files struct {
	scenes, scripts, resources []string
	// sidecars are what the editor writes beside a file that it has seen.
	sidecars []string
	// assets is true when something has to be imported before it loads.
	assets bool
}

// survey lists what Godot takes for part of the project.
func (p Project) survey() (f files, err error) {
	err = fs.WalkDir(os.DirFS(p.Root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		has := func(name string) bool { return isFile(filepath.Join(p.Root, path, name)) }
		switch ext := strings.ToLower(filepath.Ext(path)); {
		case entry.IsDir():
			// The editor's script templates are full of placeholders.
			if hidden || path == "script_templates" || has(".gdignore") || has(ProjectFile) {
				return fs.SkipDir
			}
		case hidden:
		case isScene(path):
			f.scenes = append(f.scenes, path)
		case ext == ".gd":
			f.scripts = append(f.scripts, path)
		case ext == ".tres":
			f.resources = append(f.resources, path)
		case ext == ".import" || ext == ".uid" || ext == ".translation":
			f.sidecars = append(f.sidecars, path)
			f.assets = f.assets || ext == ".import"
		case slices.Contains(strings.Fields(".png .jpg .jpeg .webp .svg .bmp .tga .exr .hdr .wav .ogg .mp3 .obj .dae .gltf .glb .fbx .csv"), ext):
			f.assets = true
		}
		return nil
	})
	return f, err
}

// Count returns how many scenes and scripts the project has.
func (p Project) Count() (scenes, scripts int, err error) {
	f, err := p.survey()
	return len(f.scenes), len(f.scripts), err
}

func isScene(path string) bool {
	return slices.Contains([]string{".tscn", ".scn", ".escn"}, strings.ToLower(filepath.Ext(path)))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
