package role

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

// Paths in a project that was published for Pi.
const (
	AgentsDir = ".pi/agents"
	// PublishedFile holds a Published, as JSON. It is what marks a folder as published.
	PublishedFile = ".pi/locum.json"
)

// Published is what publishing wrote into a folder.
type Published struct {
	// Version is that of the locum that wrote it.
	Version string `json:"version"`
	// Files maps each path, from that folder, to the SHA-256 of what was written.
	Files map[string]string `json:"files"`
}

// ReadPublished reads the PublishedFile of dir. Without one, it has no files.
func ReadPublished(dir string) (Published, error) {
	var p Published
	file := filepath.Join(dir, PublishedFile)
	source, err := text.ReadFile(file, yamlfile.Limit)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(source), &p)
	}
	if err != nil {
		return p, fmt.Errorf("%s is damaged (%w): restore it, or delete it and run \"locum publish\" again", file, err)
	}
	return p, nil
}

// Ready says what r needs and the project lacks, if anything.
func (l Library) Ready(r Role) error {
	if lost := Missing(l.Root, r.Requires); len(lost) > 0 {
		return fmt.Errorf("role %s requires %s, which the project lacks: add that, or change requires in %s", r.Name, text.List(lost, 10), r.Source)
	}
	for _, program := range r.Programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("role %s requires the program %s, which is not on PATH: install it", r.Name, text.Name(program))
		}
	}
	for _, base := range l.folders() {
		dir := filepath.Join(l.Root, base)
		published, err := ReadPublished(dir)
		if err != nil {
			return err
		}
		if lost := Missing(dir, published.neededBy(r.Name)); len(lost) > 0 {
			return fmt.Errorf("the published project is incomplete: role %s needs %s; \"locum publish --agent pi %s\" restores what is missing", r.Name, text.List(lost, 10), text.Name(dir))
		}
	}
	return nil
}

// neededBy is all that was published under .pi, but for other roles' files and single skills.
func (p Published) neededBy(name string) []string {
	const skills = ".pi/skills"
	needed := map[string]bool{}
	for path := range p.Files {
		switch {
		case strings.HasPrefix(path, skills+"/"):
			needed[skills] = true
		case strings.HasPrefix(path, AgentsDir+"/") && path != AgentsDir+"/"+name+".md":
		case strings.HasPrefix(path, ".pi/"):
			needed[path] = true
		}
	}
	return slices.Sorted(maps.Keys(needed))
}

// Missing returns those of the paths that are not in dir.
func Missing(dir string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(filepath.Join(dir, path))
		return err == nil
	})
}
