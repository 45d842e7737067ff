package toolchain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/locum/locum/internal/util/dirs"
)

func (s *setup) rust() {
	cargo := orEnv("CARGO_HOME", home(".cargo"))
	s.own("CARGO_HOME", "cargo")
	if s.Offline {
		s.env["CARGO_NET_OFFLINE"] = "true"
	}
	if !s.uses("Cargo.toml") {
		return
	}
	// Cargo also reads the .cargo of every folder above the project, and would apply the same flags twice.
	above := filepath.Base(cargo) == ".cargo" && dirs.Within(filepath.Dir(cargo), s.Root)
	for _, name := range []string{"config", "config.toml"} {
		config := filepath.Join(cargo, name)
		switch clean, withheld := s.scrub("cargo", config, s.keepVariables); {
		case withheld:
			_ = s.cache.MkdirAll("cargo", 0o700)
			_ = replace(s.cache, "cargo/"+name, strings.NewReader(clean))
			if above {
				// cargo stops at a file that it sees and cannot read.
				s.replaceWithheld("")
			}
		case exists(config) && !above:
			s.link(config, "cargo/"+name)
		default:
			_ = s.cache.Remove("cargo/" + name)
		}
	}
	s.lend(loan{
		from: filepath.Join(cargo, "registry"), to: "cargo/registry",
		all: "cache index", copied: "index/", lockfile: "Cargo.lock", wanted: cratesWanted,
	})
	s.lend(loan{
		from: filepath.Join(cargo, "git/db"), to: "cargo/git/db",
		all: "*", copied: "*", lockfile: "Cargo.lock", wanted: repositoriesWanted,
	})
	s.cargoBuildDir(s.cargoTargetDir(cargo))
}

// cargoTargetDir returns where cargo puts the finished programs. A folder outside the project, which the user's
// settings may name, is theirs and holds other builds, so the workspace's own target takes its place.
func (s *setup) cargoTargetDir(cargoHome string) string {
	top := path.Dir(s.files["Cargo.toml"][0])
	usual := filepath.Join(s.Root, top, "target")
	chosen := s.chosenTargetDir(top, cargoHome)
	if chosen == "" {
		return usual
	}
	target, inProject := s.moved(chosen)
	if !inProject {
		target = usual
	}
	s.env["CARGO_TARGET_DIR"] = target
	return target
}

// chosenTargetDir returns the live path of the target folder that is set for the crate in top, or "" if none is.
func (s *setup) chosenTargetDir(top, cargoHome string) string {
	crate := filepath.Join(cmp.Or(s.Project, s.Root), top)
	if named := orEnv("CARGO_TARGET_DIR", os.Getenv("CARGO_BUILD_TARGET_DIR")); named != "" {
		return resolve(crate, named)
	}
	var folders []string
	for dir := crate; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, ".cargo"))
	}
	for _, folder := range append(folders, cargoHome) {
		for _, name := range []string{"config", "config.toml"} {
			var config struct {
				Build struct {
					TargetDir string `toml:"target-dir"`
				}
			}
			// cargo reports a file that cannot be parsed.
			_ = toml.Unmarshal(s.readAnywhere(filepath.Join(folder, name)), &config)
			if config.Build.TargetDir != "" {
				return resolve(filepath.Dir(folder), config.Build.TargetDir)
			}
		}
	}
	return ""
}

// cargoBuildDir keeps compiled crates between runs, while the finished programs still go to the workspace's target.
//
// Cargo trusts mtimes, which only means something for one tree whose every change makes a file newer. So each
// workspace has its own folder, and the workspace's lock keeps it to one run at a time.
// Passes need no such care, since KeptTime makes what they inherit older than every source.
func (s *setup) cargoBuildDir(target string) {
	dir := "cargo-build/" + s.ofWorkspace()
	if s.Pass {
		s.dropIfVendoredChanged(dir)
	}
	s.own("CARGO_BUILD_BUILD_DIR", dir)

	// Many tests look for the project's programs beside their own executable.
	named := regexp.MustCompile(`(?m)^name\s*=\s*["']([\w-]+)["']`)
	programs := filepath.Join(target, "debug")
	for _, manifest := range s.files["Cargo.toml"] {
		var names []string
		for _, match := range named.FindAllSubmatch(s.read(manifest), -1) {
			names = append(names, string(match[1]))
		}
		sources, _ := os.ReadDir(filepath.Join(s.Workspace, path.Dir(manifest), "src/bin"))
		for _, source := range sources {
			names = append(names, strings.TrimSuffix(source.Name(), ".rs"))
		}
		for _, name := range names {
			if !slices.Contains([]string{"build", "deps", "examples", "incremental"}, name) {
				s.link(filepath.Join(programs, name), path.Join(dir, "debug", name))
			}
		}
	}
}

// dropIfVendoredChanged empties a build folder that was filled from other vendored crates than the workspace has.
// Cargo takes those to be fixed by their versions, and would never see that a patch has edited one.
func (s *setup) dropIfVendoredChanged(dir string) {
	digest := s.vendoredDigest()
	note := dir + ".vendored"
	if old, _ := s.cache.Readlink(note); old == digest {
		return
	}
	if s.cache.RemoveAll(dir) == nil {
		s.link(digest, note)
	}
}

// vendoredDigest digests the folders that the project's cargo settings name as sources. It is empty without any.
func (s *setup) vendoredDigest() string {
	source := regexp.MustCompile(`(?m)\bdirectory\s*=\s*["']([^"']+)["']`)
	var folders []string
	for _, manifest := range slices.Concat(s.files["Cargo.toml"], []string{"Cargo.toml"}) {
		top := path.Dir(manifest)
		for _, name := range []string{".cargo/config", ".cargo/config.toml"} {
			for _, match := range source.FindAllSubmatch(s.read(path.Join(top, name)), -1) {
				folders = append(folders, path.Join(top, string(match[1])))
			}
		}
	}
	if len(folders) == 0 {
		return ""
	}
	slices.Sort(folders)
	sum := sha256.New()
	for _, folder := range slices.Compact(folders) {
		_ = fs.WalkDir(s.tree.FS(), folder, func(name string, _ fs.DirEntry, _ error) error {
			content := s.read(name)
			fmt.Fprintf(sum, "%q %d\n", name, len(content))
			sum.Write(content)
			return nil
		})
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

// cratesWanted returns the archive and the index entry of each locked crate.
func cratesWanted(from string, lock []byte) []string {
	crates := regexp.MustCompile(`(?m)^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"`).FindAllSubmatch(lock, -1)
	var names []string
	for _, index := range matches(from, "index/*") {
		names = append(names, path.Join(index, "config.json"))
		for _, crate := range crates {
			names = append(names,
				fmt.Sprintf("cache/%s/%s-%s.crate", path.Base(index), crate[1], crate[2]),
				path.Join(index, ".cache", indexPath(strings.ToLower(string(crate[1])))))
		}
	}
	return names
}

// indexPath is where a registry's index keeps a crate.
func indexPath(name string) string {
	switch len(name) {
	case 1, 2:
		return fmt.Sprintf("%d/%s", len(name), name)
	case 3:
		return path.Join("3", name[:1], name)
	}
	return path.Join(name[:2], name[2:4], name)
}

// repositoriesWanted returns the clone of each locked git dependency.
func repositoriesWanted(_ string, lock []byte) []string {
	var globs []string
	for _, match := range regexp.MustCompile(`"git\+[^"?#]*/([\w.-]+?)(?:\.git)?/?[?#]`).FindAllSubmatch(lock, -1) {
		globs = append(globs, string(match[1])+"-*", strings.ToLower(string(match[1]))+"-*")
	}
	return globs
}
