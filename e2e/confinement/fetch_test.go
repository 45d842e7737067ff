package confinement_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
)

func TestCratesThatTheBaseLacksAreFetched(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{"cargo"}, Files: files{
			".gitignore": "/target\nCargo.lock\n", "Cargo.toml": manifest("app") + "[dependencies]\ndep = \"1\"\n",
			"src/main.rs": "fn main() {}\n#[test]\nfn one() { assert_eq!(dep::ONE, 1) }\n",
		}})
		r := newRegistry(t)
		r.crate("dep")
		w.Write(w.Home+"/.cargo/config.toml", "[source.crates-io]\nreplace-with = \"test\"\n[source.test]\nregistry = \"sparse+"+r.url+"/\"\n")
		defer w.Untouched(".cargo")()
		passes(w, "echo // fine >> src/main.rs", "src/main.rs")
	})
}
