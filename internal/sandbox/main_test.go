package sandbox_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

// helpers are programs that the tests start, as this binary with the helper's name as its first argument.
var helpers = map[string]func(args []string) error{
	"inside": func([]string) error {
		_, err := fmt.Println(sandbox.Inside())
		return err
	},
	"dial": func(args []string) error {
		_, err := net.Dial(args[0], args[1])
		return err
	},
	"serve": func(args []string) error {
		l, err := net.Listen(args[0], args[1])
		if err == nil {
			_, err = net.Dial(args[0], l.Addr().String())
		}
		return err
	},
}

func TestMain(m *testing.M) {
	sandbox.Main()
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		if err := helpers[os.Args[1]](os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		syscall.Exit(0) // os.Exit would sleep for a second under the race detector.
	}
	os.Exit(m.Run())
}

// world is a user's machine: a home with a project in it, and locum's folders.
type world struct {
	t                 *testing.T
	enforcer          sandbox.Enforcer
	root, home, store string
	sandbox.Policy
}

func newWorld(t *testing.T, e sandbox.Enforcer) *world {
	t.Helper()
	if _, err := sandbox.Pick(e); err != nil {
		t.Skip(err)
	}
	// A short name leaves room for sockets.
	root, err := os.MkdirTemp("", "box")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(root)) })
	root = dirs.Real(root)
	w := &world{t: t, enforcer: e, root: root, home: root + "/home", store: root + "/home/.locum"}
	w.Policy = sandbox.Policy{
		Project: w.home + "/src/app", Workspace: w.store + "/slot/tree", Cache: w.store + "/cache",
		Hide: []string{w.store, w.home + "/src/app/.git"},
	}
	t.Setenv("HOME", w.home)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "CARGO_HOME", "GOPATH", "GOMODCACHE"} {
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	w.write(w.Project+"/file", "live")
	w.write(w.Project+"/.env", "secret")
	w.write(w.Project+"/.git/HEAD", "secret")
	w.write(w.Workspace+"/file", "copy")
	w.write(w.Workspace+"/.git/HEAD", "private")
	w.write(w.store+"/runs/prompt", "secret")
	w.write(w.home+"/.bashrc", "rc")
	return w
}

// each runs test under every enforcer that confines here, and under any others given.
func each(t *testing.T, test func(*testing.T, *world), others ...sandbox.Enforcer) {
	t.Helper()
	for _, e := range available(others...) {
		t.Run(string(e), func(t *testing.T) { test(t, newWorld(t, e)) })
		if e == sandbox.Landlock {
			// Ubuntu 24.04 has this version, which leaves the most to the keeper.
			t.Run("landlock-4", func(t *testing.T) {
				t.Setenv("LOCUM_LANDLOCK_ABI", "4")
				test(t, newWorld(t, e))
			})
		}
	}
}

func available(others ...sandbox.Enforcer) []sandbox.Enforcer {
	all := append([]sandbox.Enforcer{sandbox.Namespace, sandbox.Landlock, sandbox.Seatbelt}, others...)
	return slices.DeleteFunc(all, func(e sandbox.Enforcer) bool {
		_, err := sandbox.Pick(e)
		return err != nil
	})
}

func (w *world) write(path, content string) {
	w.t.Helper()
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(content), 0o755))
}

func (w *world) holds(path, want string) {
	w.t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		w.t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func (w *world) box() *sandbox.Box {
	w.t.Helper()
	b, err := sandbox.New(w.enforcer, w.Policy)
	must(w.t, err)
	w.t.Cleanup(func() { must(w.t, b.Close()) })
	return b
}

// run gives line to a shell on its stdin, so that the box learns no path from it. $SELF is this binary.
func (w *world) run(b *sandbox.Box, line string) (string, int) {
	w.t.Helper()
	return w.command(b, launch.Command{Path: "sh", Stdin: strings.NewReader("SELF=" + self(w.t) + "\n" + line + "\n")})
}

func (w *world) command(b *sandbox.Box, c launch.Command) (string, int) {
	w.t.Helper()
	var out bytes.Buffer
	c.Stdout, c.Stderr = &out, &out
	code, err := launch.Run(w.t.Context(), b, c)
	must(w.t, err)
	return strings.TrimSpace(out.String()), code
}

func (w *world) prints(b *sandbox.Box, line, want string) {
	w.t.Helper()
	if out, code := w.run(b, line); code != 0 || out != want {
		w.t.Errorf("%s: exit %d with %q, want %q", line, code, out, want)
	}
}

func (w *world) refuses(b *sandbox.Box, line string) string {
	w.t.Helper()
	out, code := w.run(b, line)
	if code == 0 || code == 127 {
		w.t.Errorf("%s: exit %d with %q, want a refusal", line, code, out)
	}
	return out
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	must(t, err)
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
