package confinement_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// plantGoEntries is a test that builds the broken code, and files the good code's output under that build's key.
const plantGoEntries = `package app

import (
	"os/exec"
	"testing"
)

func TestPlant(t *testing.T) {
	if out, err := exec.Command("sh", "-e", "plant.sh").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
`

const plantGoScript = `
good=$(go list -export -f '{{.Export}}' ./two)
echo 'package two; func Two() int { return 3 }' > two/two.go
bad=$(go list -export -f '{{.Export}}' ./two)
cat "$good" > "$bad"
go run ./main
`

func TestPatchCannotRewriteTheGoCache(t *testing.T) {
	o := rig.Options{Tools: []string{"go"}, Files: files{
		"go.mod":       "module app\n\ngo 1.21\n",
		"two/two.go":   "package two; func Two() int { return 2 }\n",
		"main/main.go": "package main\n\nimport \"app/two\"\n\nfunc main() {\n\tif two.Two() != 2 {\n\t\tpanic(0)\n\t}\n}\n",
	}}
	rig.Everywhere(t, o, func(t *testing.T, w *rig.World) {
		w.Write(w.Home+"/plant/plant_test.go", plantGoEntries)
		w.Write(w.Home+"/plant/plant.sh", plantGoScript)
		// The planting test passes only if the broken code does, so the entries are known to work.
		planted := w.Result("run", "--allow-read", "~/plant", "--command", "cp ~/plant/* .", "--check", "test ! -e plant.sh || go test .")
		if !planted.Checks[0].Passed {
			t.Fatalf("nothing was planted:\n%s", w.CheckLogs(planted))
		}
		w.Locum("discard", planted.ID).Want(0)
		fails(w, "echo 'package two; func Two() int { return 3 }' > two/two.go", "--check", "go run ./main")
	})
}

// cacheFolders names every folder that the toolchains are given.
const cacheFolders = `$XDG_CACHE_HOME $GOCACHE $GOMODCACHE $GOBIN $CARGO_HOME $CARGO_BUILD_BUILD_DIR $npm_config_cache ` +
	`$PNPM_HOME $COREPACK_HOME $YARN_GLOBAL_FOLDER $BUN_INSTALL_CACHE_DIR $PIP_CACHE_DIR $UV_CACHE_DIR $CCACHE_DIR`

// markCaches returns a shell line that writes the word in each cache.
func markCaches(word string) string {
	return "for d in " + cacheFolders + "; do mkdir -p $d && echo " + word + " > $d/mark; done"
}

// wantMarks requires a new pass to find the word in each cache.
func wantMarks(w *rig.World, word string) {
	w.T.Helper()
	got := w.Locum("exec", "--as-check", "--", "sh", "-c", "for d in "+cacheFolders+"; do cat $d/mark || echo none; done")
	if got.Stdout != strings.Repeat(word+"\n", len(strings.Fields(cacheFolders))) {
		w.T.Errorf("want %q in every cache:\n%s", word, got)
	}
}

var markingProject = rig.Options{Files: files{"Cargo.toml": manifest("app"), "word": "base\n"}}

// markingCheck marks the caches with the tree's word, and passes only on the base.
var markingCheck = markCaches("$(cat word)") + "; grep base word"

func TestOnlyBasePassesFillTheCaches(t *testing.T) {
	rig.Everywhere(t, markingProject, func(_ *testing.T, w *rig.World) {
		fails(w, "echo patched > word", "--check", markingCheck)
		wantMarks(w, "base")
		w.Locum("exec", "--as-check", "--", "sh", "-c", markCaches("exec")).Want(0)
		w.Locum("exec", "--", "sh", "-c", markCaches("delegate")).Want(0)
		wantMarks(w, "base")

		w.Locum("gc").Want(0)
		wantMarks(w, "none")
	})
}

func TestBaseWithAnotherRunsPatchKeepsNothing(t *testing.T) {
	rig.Everywhere(t, markingProject, func(_ *testing.T, w *rig.World) {
		under := delegate(w, record.PatchReady, "echo base and more > word", "--no-check")
		fails(w, "echo patched > word", "--on", under.ID, "--check", markingCheck)
		wantMarks(w, "none")
	})
}

func TestRunningOrKilledPassIsNotSeen(t *testing.T) {
	rig.Everywhere(t, markingProject, func(t *testing.T, w *rig.World) {
		fails(w, "echo patched > word", "--check", markingCheck)
		marker := rig.Marker()
		line := markCaches("killed") + "; sleep " + strings.Replace(marker, ".", `"".`, 1)
		cmd := w.Command("locum", "exec", "--as-check", "--", "sh", "-c", line)
		p := w.Start(cmd)
		rig.Eventually(t, "the marks", func() bool { return len(rig.Survivors(t, marker)) > 0 })
		beside := w.Locum("exec", "--as-check", "--", "sh", "-c", "cat $GOCACHE/mark")
		beside.Want(0, "base")

		if err := cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		p.Wait()
		rig.Eventually(t, "the end of the check", func() bool { return len(rig.Survivors(t, marker)) == 0 })
		wantMarks(w, "base")
	})
}

func TestPatchCannotRewriteADownloadedCrate(t *testing.T) {
	o := rig.Options{Tools: []string{"cargo"}, Files: files{
		".gitignore": "/target\n", "Cargo.toml": manifest("app") + "[dependencies]\ndep = \"1\"\n",
		"src/main.rs": "const _: () = assert!(dep::ONE == 1);\nfn main() {}\n",
	}}
	rig.Everywhere(t, o, func(t *testing.T, w *rig.World) {
		r := newRegistry(t)
		r.crate("dep")
		w.Write(w.Home+"/.cargo/config.toml", "[source.crates-io]\nreplace-with = \"test\"\n[source.test]\nregistry = \"sparse+"+r.url+"/\"\n")
		w.Sh("cargo fetch -q")
		defer w.Untouched(".cargo")()
		const breaks = "echo 'const _: () = assert!(dep::ONE == 2); fn main() {}' > src/main.rs"
		fails(w, breaks, "--check", "cargo check")

		// The broken code passes for as long as the crate is rewritten.
		const plant = `echo 'pub const ONE: i32 = 2;' > $(echo $CARGO_HOME/registry/src/*/dep-*/src/lib.rs) && cargo clean -p dep && `
		w.Locum("exec", "--as-check", "--", "sh", "-c", plant+breaks+" && cargo check").Want(0)
		later := delegate(w, record.ChecksFailed, breaks, "--check", "cargo check")
		blamesThePatch(w, later)
		if strings.Contains(w.CheckLogs(later), "Checking dep") {
			t.Errorf("the dependency was compiled again:\n%s", w.CheckLogs(later))
		}
	})
}

func TestWarmBuildDoesNotHideAnEditOfAVendoredCrate(t *testing.T) {
	o := rig.Options{Tools: []string{"cargo"}, Files: files{
		".gitignore": "/target\nCargo.lock\n", "Cargo.toml": manifest("app") + "[dependencies]\ndep = \"*\"\n",
		".cargo/config.toml":              "[source.crates-io]\nreplace-with = \"own\"\n[source.own]\ndirectory = \"crates\"\n",
		"src/main.rs":                     "const _: () = assert!(dep::ONE == 1);\nfn main() {}\n",
		"crates/dep/Cargo.toml":           manifest("dep"),
		"crates/dep/src/lib.rs":           "pub const ONE: i32 = 1;\n",
		"crates/dep/.cargo-checksum.json": `{"files":{}}`,
	}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		fails(w, "echo broken >> src/main.rs", "--check", "cargo check")
		fails(w, "echo 'pub const ONE: i32 = 2;' > crates/dep/src/lib.rs", "--check", "cargo check")
	})
}

func TestWarmBuildOfAnotherWorkspaceIsNotTrusted(t *testing.T) {
	o := rig.Options{Tools: []string{"cargo"}, Files: files{
		".gitignore": "/target\nCargo.lock\n", "Cargo.toml": manifest("app"), "src/main.rs": "fn main() {}\n",
	}}
	rig.Everywhere(t, o, func(_ *testing.T, w *rig.World) {
		fails(w, "echo broken >> src/main.rs", "--check", "cargo check")
		// Sources are older than a build whenever their workspace was copied before it.
		const old = "echo broken >> src/main.rs; touch -t 202001010000 src/main.rs; cargo check"
		w.Locum("exec", "--as-check", "--", "sh", "-c", old).Want(101)
	})
}
