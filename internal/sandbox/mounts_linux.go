package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"

	"github.com/locum/locum/internal/sandbox/homedir"
	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// hideOtherMounts hides each hidden folder at its other paths too. WSL, for one, mounts the whole system a second time.
func (r *rules) hideOtherMounts() {
	mounts, _ := mountinfo.GetMounts(nil) // Without /proc, no enforcer starts.
	for _, rule := range slices.Clone(r.Rules) {
		if rule.Access != view.Hidden && rule.Source == "" {
			continue
		}
		// Containers mount single devices and temporary files wherever programs need them.
		parts := rule.Path != "/dev" && !slices.Contains(r.scratch, rule.Path)
		for _, other := range otherPaths(mounts, rule.Path, parts) {
			// What is mounted over a system folder is there for every program to use.
			if homedir.IsSystem(other) || dirs.Within("/etc", other) || dirs.Within(r.project, other) || r.At(other).Path == other {
				continue
			}
			if r.At(other).Access == view.Hidden && slices.Contains(r.homes, rule.Path) {
				continue
			}
			r.Set(view.Rule{Path: other})
			// Tools may be used through either path.
			if slices.Contains(r.homes, rule.Path) {
				r.homes = append(r.homes, other)
			}
		}
	}
}

// otherPaths lists where else a path is mounted and, if parts is set, where a part of what is beneath it is.
func otherPaths(mounts []*mountinfo.Info, path string, parts bool) []string {
	var own *mountinfo.Info
	for _, m := range mounts {
		if dirs.Within(m.Mountpoint, path) && (own == nil || len(m.Mountpoint) >= len(own.Mountpoint)) {
			own = m
		}
	}
	if own == nil {
		return nil
	}
	onDevice := filepath.Join(own.Root, strings.TrimPrefix(path, own.Mountpoint))
	var others []string
	for _, m := range mounts {
		if m.Major != own.Major || m.Minor != own.Minor || m.Mountpoint == own.Mountpoint {
			continue
		}
		here, there := path, filepath.Join(m.Mountpoint, strings.TrimPrefix(onDevice, m.Root))
		if !dirs.Within(m.Root, onDevice) {
			if !parts || !dirs.Within(onDevice, m.Root) {
				continue
			}
			here = filepath.Join(path, strings.TrimPrefix(m.Root, onDevice))
			there = m.Mountpoint
		}
		if !dirs.Within(path, there) && sameFile(here, there) {
			others = append(others, there)
		}
	}
	return others
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
