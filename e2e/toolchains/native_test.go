package toolchains_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestCargosTargetFolderIsNeverTheUsers(t *testing.T) {
	o := rig.Options{Tools: []string{"cargo"}, Files: files{
		"Cargo.toml":  "[package]\nname = \"app\"\nversion = \"1.0.0\"\nedition = \"2021\"\n",
		"src/main.rs": "fn main() { std::process::exit(0) }\n", ".gitignore": "Cargo.lock\n",
	}}
	rig.UnderEachEnforcer(t, o, func(t *testing.T, w *rig.World) {
		w.Write(w.Home+"/.cargo/config.toml", "[build]\ntarget-dir = '"+w.Home+"/builds'\n")
		w.Sh("cargo run -q")
		defer w.Untouched("builds")()
		r := fails(w, "cargo run -q && echo 'fn main() { std::process::exit(1) }' >src/main.rs", "--check", "cargo run")
		if len(r.ChangedPaths) != 1 {
			t.Errorf("the patch holds %q", r.ChangedPaths)
		}

		w.Commit(files{".cargo/config.toml": "build.target-dir = '" + w.Project + "/out'\n"})
		passes(w, "echo // fine >>src/main.rs", "--check", "cargo build && out/debug/app")
	})
}

func TestTheUsersSccacheServerNeverServesARun(t *testing.T) {
	// The server's port is the default one, which only one world can hold.
	for _, enforcer := range []string{"namespace", "landlock"} {
		t.Run(enforcer, func(t *testing.T) {
			if !rig.Isolated() {
				t.Skip("the port may be that of this machine's own server")
			}
			w := rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{"sccache", "cc"}, Files: files{"a.c": "int a;\n", ".gitignore": "*.o\n"}})
			w.Sh("sccache --start-server >/dev/null 2>&1 && sccache cc -c a.c -o a.o && rm a.o")
			defer w.Sh("sccache --stop-server")
			defer w.Untouched(".cache/sccache")()
			before := rig.Digest(t, w.Project)

			const compile = "sccache cc -c a.c -o a.o"
			for _, network := range []string{"private", "host"} {
				fails(w, "echo 'not C' >a.c; ! "+compile, "--check", compile+" && test -f a.o", "--network", network)
			}
			rig.Unchanged(t, w.Project, before)
		})
	}
}
