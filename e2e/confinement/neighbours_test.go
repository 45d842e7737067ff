package confinement_test

import (
	"slices"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestAProjectThatReadsANeighbourChoosesNoHosts(t *testing.T) {
	t.Parallel()
	project := files{"package.json": "{}", "package-lock.json": `{"resolved": "http://downloads.test/a.tgz"}`}
	w := rig.New(t, rig.Options{Files: project})
	// The service plays the user's own proxy, so that no name is ever looked up.
	port, requests := newService(t)
	w.Env["HTTP_PROXY"] = "http://127.0.0.1:" + port
	w.Write(w.Home+"/.config/locum/config.yaml", "checks:\n  setup: |-\n    "+request("${HTTP_PROXY##*:}", "http://downloads.test/")+"\n")
	w.Write(w.Home+"/lib/code", "code\n")
	run := func(flags ...string) record.Result {
		return w.Result("run", append([]string{"--command", `echo '{"dependencies":{"a":"1"}}' > package.json`}, flags...)...)
	}
	wantRefusal := func() {
		t.Helper()
		before := requests.Load()
		r := run("--check", "true")
		if r.Status != record.PatchReady || r.Verified || !slices.Equal(r.DeniedHosts, []string{"downloads.test"}) || requests.Load() != before {
			t.Fatalf("the result is %+v", r)
		}
		w.WantWarning(r, "name both "+w.Home+"/lib and downloads.test")
		w.WantWarning(r, "--allow-host downloads.test")
	}
	wantPass := func(flags ...string) {
		t.Helper()
		if r := run(flags...); !r.Verified {
			t.Fatalf("the result is %+v", r)
		}
	}

	wantPass("--check", "! cat ~/lib/code")
	w.Commit(files{"Makefile": "LIB = ../home/lib\n"})
	wantRefusal()
	wantPass("--check", "cat ~/lib/code", "--allow-host", "downloads.test")

	// The caches may still hold a copy of the neighbour.
	w.Commit(files{"Makefile": "\n"})
	wantRefusal()
	w.Locum("gc").Want(0)
	wantPass("--check", "true")
}
