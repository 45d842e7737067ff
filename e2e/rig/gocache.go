package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// goLauncher stands in for go in a world. Compiling the standard library takes half a minute for each empty
// cache, and locum keeps several, so an empty one first gets links to a warm one. The caches stay apart:
// everything else is still built where locum said. The date in trim.txt stops go from expiring the links.
const goLauncher = `#!/bin/sh
cache=${GOCACHE:-%s}
if [ ! -e "$cache/trim.txt" ]; then
	{ mkdir -p "$cache" && cp -Rs %s/?? "$cache"; date +%%s >"$cache/trim.txt"; } 2>/dev/null
fi
exec %s "$@"
`

// warmTest pulls in what the tests of small Go projects import.
const warmTest = `package warm

import (
	_ "bufio"
	_ "encoding/json"
	_ "log"
	_ "net"
	_ "os/exec"
	"testing"
)

func TestWarm(*testing.T) {}
`

// launchGo returns the text of a script that runs the given go command with a warm cache.
func launchGo(t testing.TB, goPath string) string {
	t.Helper()
	dir := cacheDir("go", shortHash(goPath, runtime.Version(), warmTest))
	cache, done := filepath.Join(dir, "cache"), filepath.Join(dir, "done")
	must(t, locked(dir, func() error {
		if _, err := os.Stat(done); err == nil {
			return nil
		}
		writeFiles(t, dir, map[string]string{"go.mod": "module warm\n\ngo 1.21\n", "warm_test.go": warmTest})
		cmd := exec.Command(goPath, "test", ".")
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GOCACHE=" + cache, "CGO_ENABLED=0"}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("warm the Go cache: %w\n%s", err, out)
		}
		return os.WriteFile(done, nil, 0o644)
	}))
	fallback := "${XDG_CACHE_HOME:-$HOME/.cache}/go-build"
	if runtime.GOOS == "darwin" {
		fallback = "$HOME/Library/Caches/go-build"
	}
	return fmt.Sprintf(goLauncher, fallback, Quote(cache), Quote(goPath))
}

// Quote makes s one word of a shell line.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
