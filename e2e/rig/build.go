package rig

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/util/dirs"
)

// programs maps what Main builds to its package.
var programs = map[string]string{"locum": "./cmd/locum", "agy": "./e2e/fakeagy"}

// Checkout is the root of locum's source tree.
func Checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// cacheDir holds fetched tools and built programs. scripts/env.sh follows the same rule.
// Root's is outside its home, which the unprivileged test user cannot enter.
func cacheDir(elem ...string) string {
	dir := os.Getenv("LOCUM_TEST_CACHE")
	switch {
	case dir != "":
	case os.Getuid() == 0:
		dir = "/var/cache/locum-test"
	case os.Getenv("XDG_CACHE_HOME") != "":
		dir = filepath.Join(os.Getenv("XDG_CACHE_HOME"), "locum-test")
	default:
		dir = filepath.Join(os.Getenv("HOME"), ".cache", "locum-test")
	}
	return filepath.Join(dir, filepath.Join(elem...))
}

// locked makes dir and runs work while no other test process does so for that folder.
func locked(dir string, work func() error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return work()
}

func shortHash(parts ...any) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

func withRace() bool { return os.Getenv("LOCUM_TEST_RACE") != "" }

// build returns a new folder of up-to-date programs, so that a later build cannot swap them under running tests.
// They are copies. Making or removing another link to locum would change its stamp, and it would then forget its base passes.
// The go command does not relink an output that is current.
func build() (bin string, err error) {
	shared := cacheDir("build", shortHash(Checkout(), withRace()))
	err = locked(shared, func() error {
		if bin, err = openTempDir(shared, "bin"); err != nil {
			return err
		}
		for name, pkg := range programs {
			race, cgo := "-race=false", "CGO_ENABLED=0"
			if name == "locum" && withRace() {
				race, cgo = "-race", "CGO_ENABLED=1"
			}
			cmd := exec.Command("go", "build", race, "-buildvcs=false", "-o", filepath.Join(shared, name), pkg)
			cmd.Dir, cmd.Env = Checkout(), append(os.Environ(), cgo)
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("build %s: %w\n%s", pkg, err, out)
			}
			if err := dirs.CopyFile(filepath.Join(shared, name), filepath.Join(bin, name)); err != nil {
				return err
			}
			if err := os.Chmod(filepath.Join(bin, name), 0o755); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		removeTree(bin)
	}
	return bin, err
}

// noteSources lists the folders that the programs are built from. The go command records what a running test
// opens, so this makes any change to them invalidate its cached result.
var noteSources = sync.OnceFunc(func() {
	withRace()
	for _, source := range []string{"go.mod", "go.sum", "cmd", "internal", "integrations", programs["agy"]} {
		_ = filepath.WalkDir(filepath.Join(Checkout(), source), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			return nil
		})
	}
})

// binDir is read before the tests start: read by one, its changing value would defeat the result cache.
var binDir string

func program(t testing.TB, name string) string {
	t.Helper()
	if binDir == "" {
		t.Fatal("this package's TestMain must call rig.Main")
	}
	noteSources()
	return filepath.Join(binDir, name)
}
