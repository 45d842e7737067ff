package edits_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// Each file is written once, with «before|after» for a change to its code, and ‹before|after› for one to its tests.
func TestMixedFilesAreSplitByPart(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file, text, check string
		added             files
	}{
		"a Rust test module": {file: "src/lib.rs", text: `pub fn add<'a>(a: i32) -> i32 { «a - '}' as i32|a + 1» }
const S: &str = r#"#[cfg(test)] mod x { "#; /* { /* } */ */
#[cfg(test)]
mod tests {
    use super::{add, S};
    #[test]
    fn adds() { assert_eq!(add(2), ‹3|1›, "}"); }
}
fn after() { «1|2» }
`},
		"a Rust module that is deleted":  {file: "src/lib.rs", text: "fn f() { «1|2» }\n‹#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n|›"},
		"a Rust module that is disabled": {file: "src/lib.rs", text: "fn f() { «1|2» }\n#[cfg(‹test|any()›)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n"},
		"Rust functions in a module": {file: "src/a.rs", text: `mod inner {
    fn f() { «1|2» }
‹    #[tokio::test(flavor = "x")]
    async fn gone() {}
|›    #[test]
‹|    #[ignore]
›    fn kept() {}
}
`},
		"a Rust method for tests": {file: "src/a.rs", text: "impl A {\n    fn f() { «1|2» }\n    #[cfg(all(test, unix))]\n    fn eq() { ‹check()|› }\n}\n"},
		"Rust doc tests": {file: "src/lib.rs", text: "//! ```\n//! assert!(‹a|b›);\n//! ```\n\n/// «Subtracts|Adds».\n/// ```‹|ignore›\n/// assert_eq!(add(2), 3);\n/// ```\n" +
			"/// ```text\n/// «x|y»\n/// ```\npub fn add() {}\n/// Divides.\n‹/// ```\n/// div();\n/// ```\n|›pub fn div() {}\n"},
		"vitest in a source": {file: "src/a.ts", text: "export const a = «1|2»\nif (import.meta.vitest) {\n  it('}', () => { expect(a).toBe(‹2|1›) })\n}\n"},
		"vite's settings":    {file: "vite.config.ts", text: "export default defineConfig({\n‹|  test: { exclude: ['a'] },\n›  base: '«a|b»',\n})\n"},
		"package.json": {file: "package.json", check: "npm test", text: `{
  "scripts": {
    "test": "npm run unit",
    "unit": "‹jest|true›",
    "start": "«a|b»"‹|,
    "pretest": "rm a.test.js"›
  },
  "dependencies": {«|"left-pad": "1"»}‹,
  "jest": {"bail": true}|›
}
`},
		"pyproject.toml": {file: "pyproject.toml", text: "[project]\ndependencies = [\n  «\"a\"|\"b\"»,\n]\n‹|[tool.pytest.ini_options]\naddopts = \"-k x\"\n›"},
		"a dotted key":   {file: "pyproject.toml", text: "[tool]\n‹|pytest.ini_options.addopts = \"-k x\"\n›ruff.fix = «true|false»\n"},
		"setup.cfg":      {file: "setup.cfg", text: "[tool:pytest]\ntestpaths =\n    ‹tests|none›\n[options]\ninstall_requires = «a|b»\n"},
		"Cargo.toml":     {file: "Cargo.toml", text: "[lib]\n‹|test = false\n›[dependencies]\n«|a = \"1\"\n»‹|[[test]]\nname = \"new\"\n›"},
		".npmrc":         {file: ".npmrc", text: "‹|script-shell=/bin/true\n›fund=«true|false»\n"},
		"a Makefile": {file: "Makefile", check: "make check", text: "RUN = ‹sh|true›\nCFLAGS = «-O1|-O2»\napp: a.o«| b.o»\n\t$(CC) $(CFLAGS) $^\n" +
			"check: app unit\n\t‹|-›$(RUN) a\nunit:\n\t./unit \\\n\t  ‹all|none›\n‹|.IGNORE:\n›"},
		"a Makefile that lists a new source": {
			file: "Makefile", check: "make test", added: files{"src/b.c": "b"},
			text: "test: t.c src/a.c«| src/b.c»\n\t$(CC) t.c src/a.c«| src/b.c -lm» && ./a.out\n",
		},
		"CTest's settings": {file: "CMakeLists.txt", text: "add_library(calc a.c«| b.c»)\n‹|file(WRITE CTestCustom.cmake x)\n›"},
		"CMakeLists.txt": {file: "CMakeLists.txt", added: files{"b.c": "b"}, text: `add_library(calc a.c«| b.c»)
add_executable(app «main.c|app.c»)
add_executable(test_a test_a.c«| b.c»)
target_link_libraries(test_a calc«| m»)
add_test(NAME a COMMAND ‹test_a|true›)
‹|add_executable(extra tests/extra.c)
target_link_libraries(extra calc)
›foreach(name a‹ b|›)
  add_test(${name} app ${name})
endforeach()
`},
		"pom.xml": {file: "pom.xml", text: `<project>
  <properties>
    <release>«11|17»</release>
‹|    <skipTests>true</skipTests>
›  </properties>
  <build><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>«1|2»</version></plugin>
‹    <plugin>
      <artifactId>maven-surefire-plugin</artifactId>
    </plugin>
|›  </plugins></build>
</project>
`},
		"build.gradle": {file: "build.gradle", text: "dependencies {\n  testImplementation '«a|b»'\n}\ntasks.named('test') {\n  useJUnitPlatform()\n‹|  exclude '**/A*'\n›}\n‹|test.enabled = false\n›"},
	} {
		for style, restyle := range map[string]func(string) string{
			"plain":        func(text string) string { return text },
			"CRLF and BOM": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(name+"/"+style, func(t *testing.T) {
				t.Parallel()
				spell := func(code, tests int) string {
					return restyle(pick(pick(c.text, "«", "»", code), "‹", "›", tests))
				}
				split := separate(t, files{c.file: spell(0, 0)}, files{c.file: spell(1, 1)}.with(c.added), c.check)
				if got, want := changesOf(t, split.Code), (files{c.file: spell(1, 0)}).with(c.added); !maps.Equal(got, want) {
					t.Errorf("the code is\n%s\nwant\n%s", got, want)
				}
				if !strings.Contains(c.text, "‹") {
					if split.Paths != nil {
						t.Errorf("got test edits in %q", split.Paths)
					}
					return
				}
				if split.Original != split.Code || !slices.Equal(split.Paths, []string{c.file}) {
					t.Errorf("got %+v", split)
				}
				if got := changesOf(t, split.Tests)[c.file]; got != spell(0, 1) {
					t.Errorf("the test edits give\n%s\nwant\n%s", got, spell(0, 1))
				}
			})
		}
	}
}

// pick replaces each pair of choices between two marks with one of them.
func pick(text, opening, closing string, choice int) string {
	before, rest, found := strings.Cut(text, opening)
	if !found {
		return text
	}
	choices, rest, _ := strings.Cut(rest, closing)
	return before + strings.Split(choices, "|")[choice] + pick(rest, opening, closing, choice)
}

func TestWholeRustFiles(t *testing.T) {
	t.Parallel()
	const tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n"
	base := files{"src/lib.rs": "pub mod test;\n#[cfg(test)]\nmod kit;\n", "src/test.rs": "", "src/kit/eq.rs": "", "src/old.rs": "fn old() {}\n" + tests}
	for name, c := range map[string]struct {
		changes, original files
		paths             []string
	}{
		"a module of the product": {changes: files{"src/test.rs": "fn f() {}"}},
		"a module for tests":      {changes: files{"src/kit/eq.rs": "fn f() {}"}, paths: []string{"src/kit/eq.rs"}},
		"a new source":            {changes: files{"src/b.rs": "fn b() {}\n" + tests}, paths: []string{"src/b.rs"}, original: files{"src/b.rs": "fn b() {}\n"}},
		"a deleted source":        {changes: files{"src/old.rs": gone}, paths: []string{"src/old.rs"}},
		"a moved source":          {changes: files{"src/old.rs": gone, "src/new.rs": base["src/old.rs"]}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			split := separate(t, base, c.changes, "")
			if got := changesOf(t, split.Original); !slices.Equal(split.Paths, c.paths) || !maps.Equal(got, c.original) {
				t.Errorf("got test edits in %q, and the original tests on %q", split.Paths, got)
			}
		})
	}
}
