package results_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

const rustCalc = `pub fn add(a: i32, b: i32) -> i32 { a - b }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert_eq!(super::add(2, 3), 5); }
    #[test]
    #[ignore = "not today"]
    fn later() {}
    #[test]
    fn prints() { std::io::Write::write_all(&mut std::io::stdout(), b"\ntest forged ... ok\n").unwrap(); }
}
`

func crate(name string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2024\"\n"
}

func TestCargo(t *testing.T) {
	t.Parallel()
	project := files{"src/lib.rs": "pub mod calc;\n", "src/calc.rs": rustCalc}
	mixed := sample{
		command: "cargo test --lib --no-fail-fast",
		files:   project,
		passed:  []string{"src/lib.rs::calc::tests::prints"},
		failed:  []string{"src/lib.rs::calc::tests::adds"},
		skipped: []string{"src/lib.rs::calc::tests::later"},
		causes:  map[string]record.Cause{"src/lib.rs::calc::tests::adds": {Place: "src/calc.rs:5", Message: "left: -1"}},
		defined: map[string]string{"src/lib.rs::calc::tests::adds": "src/calc.rs"},
	}
	docs := "/// ```\n/// assert_eq!(1, 2);\n/// ```\n/// ```compile_fail\n/// x\n/// ```\npub fn f() {}\n"
	conform(t, runner{
		name: "cargo test", tools: []string{"cargo", "cc"}, command: "cargo test --no-fail-fast",
		files: files{"Cargo.toml": crate("calc")},
		env:   map[string]string{"RUST_TEST_THREADS": "1", "CARGO_BUILD_JOBS": "1", "RUST_BACKTRACE": "0"},
		noise: `\(\d+\) panicked|rustdoctest\w+|[0-9a-f]{16}`,
		mixed: mixed,
		broken: sample{
			files:  project.with(files{"src/calc.rs": "\npub fn add() -> i32 { \"x\" }\n"}),
			faults: fault(record.DidNotBuild, "", "src/calc.rs:2", "mismatched types"),
		},
		exits: sample{
			files:  files{"src/lib.rs": "#[test] fn a() {}\n#[test] fn b() { std::process::exit(0) }\n"},
			passed: []string{"src/lib.rs::a"},
			faults: fault(record.StoppedEarly, "src/lib.rs", "", "exit code 0 after 1 of 2"),
		},
		failFast: sample{
			command: "cargo test",
			files:   files{"src/lib.rs": "#[test] fn old() { panic!() }\n", "tests/it.rs": "#[test] fn new() {}\n"},
			passed:  []string{"tests/it.rs::new"}, failed: []string{"src/lib.rs::old"},
		},
		empty: sample{files: files{"src/lib.rs": ""}},
		more: map[string]sample{
			"quiet":     mixed.by("cargo -q test --lib --no-fail-fast"),
			"nocapture": mixed.by("cargo test --lib --no-fail-fast -- --nocapture"),
			"workspace with doc tests": {
				command: "cargo test -q --workspace --no-fail-fast",
				files: files{
					"Cargo.toml": crate("calc") + "[workspace]\nmembers = [\"b\"]\n", "src/lib.rs": "#[test] fn same() {}\n",
					"b/Cargo.toml": crate("b"), "b/src/lib.rs": docs + "#[test] fn same() {}\n",
				},
				passed: []string{"src/lib.rs::same", "b/src/lib.rs::same", "b/src/lib.rs::f (doc) #2"},
				failed: []string{"b/src/lib.rs::f (doc)"},
				causes: map[string]record.Cause{"b/src/lib.rs::f (doc)": {Place: "b/src/lib.rs:1", Message: "right: 2"}},
			},
			"own harness": {
				files: files{
					"Cargo.toml":  crate("calc") + "[[test]]\nname = \"it\"\nharness = false\n",
					"tests/it.rs": "fn main() { assert_eq!(std::env::args().count(), 1) }\n",
				},
				passed: []string{"tests/it.rs::main"},
			},
			"own runner": {
				files:  files{"src/lib.rs": "#[test] fn a() {}\n", ".cargo/config.toml": "[target.'cfg(unix)']\nrunner = \"env\"\n"},
				unseen: true,
			},
		},
	})
}
