package sandbox_test

import (
	"os"
	"strings"
	"testing"
)

// launcher fails as the real one does, for want of the privileges that no_new_privs withholds.
const launcher = `#!/bin/sh
grep -q 'NoNewPrivs:.1' /proc/self/status && echo 'cannot change profile for the next exec call: Operation not permitted' >&2
exit 1
`

const toolchainSnap = `name: node
confinement: classic
environment:
  TOOLS: $SNAP_USER_COMMON/tools
  GREETING: "it's $(date) ${SNAP_NAME}"
apps:
  node:
    command: bin/show node
  npm:
    command: bin/show npm
    command-chain: [bin/first]
    environment:
      GREETING: $GREETING again
`

// installSnaps lays out a classic and a strict snap as snapd does, and returns the launchers' folder.
func (w *world) installSnaps() string {
	root := w.root + "/snap"
	w.write(w.root+"/usr/bin/snap", launcher)
	w.write(root+"/node/7/meta/snap.yaml", toolchainSnap)
	w.write(root+"/node/7/bin/show", "#!/bin/sh\necho \"$*\", \"$GREETING\", \"$(cat \"$TOOLS/version\")\"\n")
	w.write(root+"/node/7/bin/first", "#!/bin/sh\nprintf 'first '\nexec \"$@\"\n")
	w.write(root+"/browser/7/meta/snap.yaml", "confinement: strict\napps:\n  browser:\n    command: run\n")
	w.write(w.home+"/snap/node/common/tools/version", "24")
	w.write(w.home+"/snap/browser/common/cookies", "secret")
	must(w.t, os.Mkdir(root+"/bin", 0o755))
	for link, target := range map[string]string{
		"node/current": "7", "browser/current": "7", "bin/npm": "node.npm",
		"bin/node": w.root + "/usr/bin/snap", "bin/node.npm": w.root + "/usr/bin/snap", "bin/browser": w.root + "/usr/bin/snap",
	} {
		must(w.t, os.Symlink(target, root+"/"+link))
	}
	return root + "/bin"
}

func TestAToolchainFromASnapRunsWithoutItsLauncher(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		t.Setenv("PATH", w.installSnaps()+":/usr/bin:/bin")
		b := w.box()
		w.prints(b, "node 'a  b'", "node a  b, it's $(date) node, 24")
		w.prints(b, "npm test", "first npm test, it's $(date) node again, 24")
		w.refuses(b, "cat ~/snap/browser/common/cookies")
	})
}

func TestASnapsLauncherIsExplained(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		bin := w.installSnaps()
		b := w.box()
		if hints := strings.Join(b.Explain(w.refuses(b, bin+"/node")), "\n"); !strings.Contains(hints, "call the program by its name") {
			t.Errorf("the hints are %q", hints)
		}
	})
}
