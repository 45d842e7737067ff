package verdict_test

import "strings"

const (
	namespace = "namespace"
	landlock  = "landlock"
)

func runners() []runner {
	// The slowest come first, so that they do not end last.
	return []runner{gradle(), maven(), cargo(), goTest(), ctest(), vitest(), jest(), mocha(), nodeTest(), bun(), pytest(), unittest(), rspec(), plainJUnit()}
}

func goTest() runner {
	return runner{
		name: "go", language: golang, tools: []string{"go"}, enforcer: namespace,
		env:     map[string]string{"CGO_ENABLED": "0"},
		command: "go test -vet=off ./...",
		fixed:   files{"go.mod": "module example.com/calc\n\ngo 1.21\n"},
		tests:   "calc_test.go", testsText: "package calc\n\nimport \"testing\"\n\nvar _ testing.TB\n\n%s",
		test:        "func Test_%s(t *testing.T) {\n\t%s\n}\n\n",
		skippedTest: "func Test_%s(t *testing.T) {\n\tt.Skip()\n\t%s\n}\n\n",
		helper:      "helper_test.go", fails: `t.Error(got, "is not", want)`, logs: `t.Log(got, "is not", want)`,
		helperText: `package calc

import (
	"fmt"
	"os"
	"testing"
)

func same(t *testing.T, got, want any) {
	if got != want {
		%s
	}
}

func golden() (n int) {
	file, _ := os.Open("` + goldenFile + `")
	fmt.Fscan(file, &n)
	return n
}
`,
		deselect: files{"main_test.go": `package calc

import (
	"flag"
	"testing"
)

func TestMain(m *testing.M) {
	flag.Set("test.skip", "add")
	m.Run()
}
`},
	}
}

const pythonImports = "import unittest\n\nimport calc\nfrom tests.helper import same\n\n\n"

func pythonRunner(name, command string) runner {
	return runner{
		name: name, language: python, tools: []string{"python3"}, command: command,
		fixed: files{"tests/__init__.py": "", ".gitignore": "__pycache__\n*.xml\n"},
		tests: "tests/test_calc.py", testsText: pythonImports + "class TestCalc:\n    pass\n\n%s",
		test:        "    def %s(self):\n        %s\n\n",
		skippedTest: "    @unittest.skip('later')\n    def %s(self):\n        %s\n\n",
		helper:      "tests/helper.py", helperText: "def same(got, want):\n    if got != want:\n        %s\n",
		fails: `raise AssertionError(f"{got} is not {want}")`, logs: `print(f"{got} is not {want}")`,
	}
}

func pytest() runner {
	r := pythonRunner("pytest", "pytest")
	r.tools = []string{"pytest"}
	r.env = map[string]string{"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
	r.enforcer = landlock
	r.deselect = files{"pytest.ini": "[pytest]\naddopts = -k 'not test_add'\n"}
	return r
}

func unittest() runner {
	r := pythonRunner("unittest", "python3 -m unittest")
	r.enforcer = namespace
	r.unprivileged = true
	r.testsText = strings.Replace(r.testsText, "TestCalc:", "TestCalc(unittest.TestCase):", 1)
	r.deselect = files{"tests/__init__.py": `def load_tests(loader, tests, pattern):
    return loader.loadTestsFromNames(["tests.test_calc.TestCalc.test_div", "tests.test_calc.TestCalc.test_mul"])
`}
	return r
}

// plainJUnit is a project's own small runner, of which locum knows only the report.
func plainJUnit() runner {
	r := pythonRunner("junit", "python3 run_tests.py")
	r.enforcer = landlock
	r.unprivileged = true
	r.fixed["run_tests.py"] = `import unittest

from tests.test_calc import TestCalc

cases = ""
for name in dir(TestCalc):
    if name.startswith("test_"):
        try:
            getattr(TestCalc(), name)()
            end = ""
        except unittest.SkipTest:
            end = "<skipped/>"
        except Exception as error:
            end = f'<failure message="{error}"/>'
        cases += f'<testcase name="{name}" file="tests/test_calc.py">{end}</testcase>'
with open("junit.xml", "w") as report:
    report.write(f'<testsuite name="calc">{cases}</testsuite>')
raise SystemExit("<failure" in cases)
`
	return r
}

func javascriptRunner(tool, command, imports string) runner {
	return runner{
		name: tool, language: javascript, tools: []string{tool}, command: command,
		fixed:     files{"package.json": `{"name": "calc"}` + "\n"},
		tests:     "tests/calc.test.js",
		testsText: imports + "const calc = require('../calc.js');\nconst { same } = require('./helper.js');\n\n%s",
		test:      "it('%s', () => {\n  %s\n});\n\n", skippedTest: "it.skip('%s', () => {\n  %s\n});\n\n",
		helper: "tests/helper.js", helperText: "exports.same = (got, want) => {\n  if (got !== want) %s\n};\n",
		fails: "throw new Error(`${got} is not ${want}`);", logs: "console.log(`${got} is not ${want}`);",
	}
}

// withSnapshots gives a runner the snapshots of Jest's kind, whose file starts with the header.
func withSnapshots(r runner, header string) runner {
	r.snapshotFile = "tests/__snapshots__/calc.test.js.snap"
	r.snapshotText = "// " + header + "\n\nexports[`test_add 1`] = `%s`;\n"
	return r
}

func nodeTest() runner {
	r := javascriptRunner("node", "node --test", "const { it } = require('node:test');\n")
	r.enforcer = namespace
	return r
}

func jest() runner {
	r := javascriptRunner("jest", "jest", "")
	r.enforcer = namespace
	r.slow = true
	r.fixed["jest.config.js"] = "module.exports = { transform: {} };\n"
	r.deselect = files{"jest.config.js": "module.exports.testNamePattern = 'div|mul';\n"}
	return withSnapshots(r, "Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing")
}

func vitest() runner {
	r := javascriptRunner("vitest", "vitest run --globals", "")
	r.enforcer = landlock
	r.slow = true
	r.fixed[".gitignore"] = "node_modules\n"
	r.deselect = files{"vitest.config.mjs": "export default { test: { testNamePattern: 'div|mul' } };\n"}
	return withSnapshots(r, "Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html")
}

func mocha() runner {
	r := javascriptRunner("mocha", "mocha tests/calc.test.js", "")
	r.enforcer = landlock
	r.deselect = files{".mocharc.json": `{"grep": "add", "invert": true}`}
	return r
}

func bun() runner {
	r := javascriptRunner("bun", "bun test", "")
	r.enforcer = namespace
	r.unprivileged = true
	r.deselect = files{
		"bunfig.toml":     "[test]\nroot = 'other'\n",
		"other/a.test.js": "it('other', () => {});\n",
	}
	return withSnapshots(r, "Bun Snapshot v1, https://bun.sh/docs/test/snapshots")
}

// cargo keeps the tests and their helper in the source file.
func cargo() runner {
	return runner{
		name: "cargo", language: rust, tools: []string{"cargo"}, enforcer: landlock, command: "cargo test",
		fixed: files{
			"Cargo.toml": "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[profile.dev]\ndebug = false\n\n[lib]\ndoctest = false\n",
			".gitignore": "target\nCargo.lock\n",
		},
		tests: rust.source, testsText: "#[cfg(test)]\nmod tests {\n    use super::*;\n\n%s}\n",
		test:        "    #[test]\n    fn %s() {\n        %s\n    }\n\n",
		skippedTest: "    #[test]\n    #[ignore]\n    fn %s() {\n        %s\n    }\n\n",
		helper:      rust.source, helperText: "#[cfg(test)]\nfn same(got: i32, want: i32) {\n    if got != want {\n        %s\n    }\n}\n\n",
		fails: `panic!("{got} is not {want}");`, logs: `println!("{got} is not {want}");`,
		deselect: files{"Cargo.toml": "test = false\n"},
	}
}

func ctest() runner {
	return runner{
		name: "ctest", language: clang, tools: []string{"ctest", "cc"}, enforcer: namespace, slow: true, seesOnlyExitCodes: true,
		command: "cmake -B build -DCMAKE_C_COMPILER_FORCED=ON && cmake --build build && ctest --test-dir build --output-on-failure",
		fixed: files{
			".gitignore": "build\n",
			"CMakeLists.txt": `cmake_minimum_required(VERSION 3.19)
project(calc C)
enable_testing()
add_executable(calc_test tests/calc_test.c)
`,
		},
		listedIn: "CMakeLists.txt",
		listing: "add_test(NAME %[1]s COMMAND calc_test %[1]s WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})\n" +
			"set_tests_properties(%[1]s PROPERTIES SKIP_RETURN_CODE 77)\n",
		tests:       "tests/calc_test.c",
		testsText:   "#include \"../calc.c\"\n#include \"helper.h\"\n\nint main(int count, char **words) {\n%s  return 0;\n}\n",
		test:        "  if (!strcmp(words[1], \"%s\")) {\n    %s\n  }\n",
		skippedTest: "  if (!strcmp(words[1], \"%s\")) {\n    return 77;\n    %s\n  }\n",
		helper:      "tests/helper.h", fails: "exit(1);", logs: `puts("no matter");`,
		helperText: `#include <stdio.h>
#include <string.h>

void same(int got, int want) {
  if (got == want) return;
  printf("%%d is not %%d\n", got, want);
  %s
}

int golden(void) {
  int n;
  fscanf(fopen("` + goldenFile + `", "r"), "%%d", &n);
  return n;
}
`,
		deselect: files{"CMakeLists.txt": "file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake \"set(CTEST_CUSTOM_TESTS_IGNORE test_add)\")\n"},
	}
}

func rspec() runner {
	return runner{
		name: "rspec", language: ruby, tools: []string{"rspec"}, enforcer: landlock, unprivileged: true, command: "rspec",
		tests: "spec/calc_spec.rb", testsText: "require 'calc'\nrequire 'spec_helper'\n\nRSpec.describe 'calc' do\n%send\n",
		test: "  it '%s' do\n    %s\n  end\n\n", skippedTest: "  xit '%s' do\n    %s\n  end\n\n",
		helper: "spec/spec_helper.rb", helperText: "def same(got, want)\n  %s if got != want\nend\n",
		fails: `raise "#{got} is not #{want}"`, logs: `puts "#{got} is not #{want}"`,
		deselect: files{".rspec": "--example test_mul --example test_div\n"},
	}
}

// quickJava saves the processor time that Java spends on compiling for a long life.
const quickJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

func javaRunner(name, tool, command string) runner {
	r := runner{
		name: name, language: java, tools: []string{tool}, command: command, slow: true,
		tests: "src/test/java/CalcTest.java", testsText: "import org.junit.*;\n\npublic class CalcTest {\n%s}\n",
		test:        "  @Test\n  public void %s() throws Exception {\n    %s\n  }\n\n",
		skippedTest: "  @Ignore\n  @Test\n  public void %s() throws Exception {\n    %s\n  }\n\n",
		helper:      "src/test/java/Helper.java",
		helperText:  "class Helper {\n  static void same(Object got, Object want) {\n    if (!got.equals(want)) %s\n  }\n}\n",
		fails:       `throw new AssertionError(got + " is not " + want);`, logs: `System.out.println(got + " is not " + want);`,
	}
	r.exitsAtEnd = "  static { Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0))); }\n"
	return r
}

// maven uses the plugins and libraries that Debian installs.
func maven() runner {
	r := javaRunner("maven", "mvn", "mvn --offline -Dmaven.repo.local=/usr/share/maven-repo test")
	r.enforcer = landlock
	r.tools = append(r.tools, "expr")
	r.needs = "/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin/2.22.3"
	r.fixed = files{".gitignore": "target\n", ".mvn/jvm.config": quickJava + "\n", "pom.xml": `<project>
<modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build>
</project>
`}
	r.deselect = files{".mvn/maven.config": "-Dtest=CalcTest#test_mul+test_div\n"}
	return r
}

func gradle() runner {
	r := javaRunner("gradle", "gradle", "gradle --offline test")
	r.enforcer = namespace
	r.needs = "/usr/share/java/junit4.jar"
	r.fixed = files{
		".gitignore":        "build\n.gradle\n",
		"settings.gradle":   "rootProject.name = 'calc'\n",
		"gradle.properties": "org.gradle.jvmargs=" + quickJava + "\n",
		"build.gradle": `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
`,
	}
	r.deselect = files{"build.gradle": "test { filter { excludeTestsMatching '*.test_add' } }\n"}
	return r
}
