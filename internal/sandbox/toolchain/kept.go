package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Movable reports whether a top folder of the caches also works at another path than it was filled at.
// The others can hold absolute paths into themselves, as links, scripts and build scripts' output do.
func Movable(name string) bool {
	return slices.Contains([]string{"cargo", "ccache", "corepack", "go", "go-build", "maven", "npm", "pip", "pnpm", "sccache", "yarn"}, name)
}

// CompilesDependencies reports whether the project in dir builds downloaded source, which it does again in caches at another path.
func CompilesDependencies(dir string) bool {
	return slices.ContainsFunc([]string{"go.sum", "Cargo.toml"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// Lasts reports whether the content of a folder in the caches may be kept for later passes. What uv built from a
// local folder may not, because uv would use it again for as long as that folder's pyproject.toml is unchanged.
func Lasts(folder string) bool {
	if !strings.HasPrefix(folder, "uv/sdists-") || strings.Count(folder, "/") != 2 {
		return true
	}
	kind := path.Base(folder)
	return kind != "path" && kind != "editable"
}

// KeptTime returns the mtime that a file of the caches gets when it is kept for later passes.
func KeptTime(file string, modified time.Time) time.Time {
	const (
		day        = 24 * time.Hour
		postdating = 3 * day
	)
	switch {
	case strings.HasPrefix(file, "cargo-build/") && modified.Year() >= 2000:
		// Cargo takes output that is newer than a source as built from it, which is untrue in another workspace.
		// Fifty years back, it is older than every source, so the project's own crates are built again.
		// Downloaded crates stay fresh: their sources' times are not looked at, and the outputs keep their order.
		return modified.Add(-50 * 365 * day)
	case strings.HasPrefix(file, "go-build/") && isWithinLast(day, modified):
		// Go touches each entry that it uses once that is an hour old, and a touched file must be copied again.
		// Entries that no base pass uses still grow old, and expire.
		return modified.Add(postdating)
	}
	return modified
}

func isWithinLast(span time.Duration, moment time.Time) bool {
	age := time.Since(moment)
	return age >= 0 && age < span
}
