package godot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/locum/locum/internal/util/dirs"
)

const importTime = 15 * time.Minute

// importAssets lets the editor build what a fresh checkout lacks. What it prints is dropped: a first import
// complains of all that it has not reached yet, and real faults show again when the files are loaded.
func (j *job) importAssets(ctx context.Context) error {
	args := []string{"--editor", "--quit"}
	switch v := j.version; {
	case v.Major > 3 && v.Minor >= 3:
		args = []string{"--import"}
	case v.Major > 3:
		args = []string{"--editor", "--quit-after", "200"}
	}
	file := filepath.Join(j.project.Root, ProjectFile)
	before, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, importTime)
	defer cancel()
	_, err = j.execute(limited, new(Log), args, nil)
	if limited.Err() != nil {
		err = fmt.Errorf("the assets were not imported after %s: open the project in Godot's editor once", importTime)
	}
	// The editor may repair this file, and it is the file as it was saved that has to work.
	if after, _ := os.ReadFile(file); !slices.Equal(before, after) {
		err = errors.Join(err, os.WriteFile(file, before, 0o644))
	}
	return err
}

// tidier returns a function that removes the files which an import has added since, so that they reach no patch.
func (p Project) tidier(before files) func() {
	caches := slices.DeleteFunc([]string{".godot", ".import"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(p.Root, name))
		return err == nil
	})
	slices.Sort(before.sidecars)
	return func() {
		after, _ := p.survey() // what cannot be listed or removed stays, and shows in the patch
		added := slices.DeleteFunc(after.sidecars, func(path string) bool {
			_, had := slices.BinarySearch(before.sidecars, path)
			return had
		})
		for _, path := range append(added, caches...) {
			_ = dirs.Remove(filepath.Join(p.Root, path))
		}
	}
}
