package detect_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

const (
	cCode = "int two(void) { return 2; }\n"
	cTest = "int two(void);\nint main(void) { return two() != 2; }\n"

	javaFile = "src/main/java/X.java"
	javaCode = "class X { static int two() { return 2; } }\n"
	javaTest = "public class XTest { @org.junit.Test public void two() { org.junit.Assert.assertEquals(2, X.two()); } }\n"
	// quickJava saves the processor time that Java spends on compiling for a long life.
	quickJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	// The project uses the plugins and libraries that Debian installs.
	pom = `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>x</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>`
)

// sample is a project whose one test wants the number 2 from the file code.
type sample struct {
	tools []string
	files files
	code  string
	// whole is true when the tool gives no per-test results.
	whole bool
}

var samples = map[string]sample{
	"cmake": {tools: []string{"ctest", "make", "cc"}, code: "x.c", files: files{
		"x.c": cCode, "tests/t.c": cTest, "Makefile": "test:\n\techo only a demo\n",
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(x C)\noption(X_TESTS tests OFF)\nif(X_TESTS)\nenable_testing()\n" +
			"add_executable(t tests/t.c x.c)\nadd_test(NAME two COMMAND t)\nendif()\n",
		".github/workflows/ci.yml": workflow("cmake -B build && cmake --build build", "cd build && ctest"),
	}},
	"meson": {tools: []string{"meson", "ninja", "cc", "ar"}, code: "x.c", files: files{
		"x.c": cCode, "tests/t.c": cTest, "meson.build": "project('x', 'c')\ntest('two', executable('t', 'tests/t.c', 'x.c'))\n",
	}},
	"maven": {tools: []string{"mvn", "expr"}, code: javaFile, files: files{
		javaFile: javaCode, "src/test/java/XTest.java": javaTest, "pom.xml": pom, ".mvn/jvm.config": quickJava,
		".mvn/maven.config": "--offline\n-Dmaven.repo.local=/usr/share/maven-repo\n",
	}},
	"gradle": {tools: []string{"gradle"}, code: javaFile, files: files{
		javaFile: javaCode, "src/test/java/XTest.java": javaTest, "gradle.properties": "org.gradle.jvmargs=" + quickJava + "\n",
		"build.gradle": "plugins { id 'java' }\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
	}},
	"tox": {tools: []string{"tox"}, code: "x.py", files: files{
		"x.py": pythonCode, "tests/test_x.py": pythonTest,
		"tox.ini": "[testenv]\nskip_install = true\npassenv = OTHER\ncommands = python -m unittest discover -s tests\n",
	}},
	"bundler": {tools: []string{"bundle", "rspec"}, code: "lib/x.rb", files: files{
		"Gemfile": "gem 'rspec'\n", ".gitignore": "Gemfile.lock\n", "Gemfile.lock": "", "lib/x.rb": "def two\n  return 2\nend\n",
		"spec/x_spec.rb": "require 'x'\nRSpec.describe('two') { it('is 2') { expect(two).to eq(2) } }\n",
	}},
	"rake": {tools: []string{"rake", "ruby"}, code: "lib/x.rb", whole: true, files: files{
		"Gemfile": "gem 'not-installed'\n", "lib/x.rb": "def two\n  return 2\nend\n",
		"Rakefile": "task 'spec' do\n  require './lib/x'\n  raise 'no' unless two == 2\nend\n",
	}},
	"phpunit":  {tools: []string{"phpunit", "php"}, code: "x.php", files: phpProject("{}")},
	"composer": {tools: []string{"composer", "phpunit", "php"}, code: "x.php", whole: true, files: phpProject(`{"scripts": {"test": "phpunit --do-not-cache-result"}}`)},
	"deno": {tools: []string{"deno"}, code: "x.ts", files: files{
		"deno.json": "{}", "x.ts": "export function two(): number { return 2; }\n",
		"x_test.ts": "import { two } from './x.ts';\nDeno.test('two', () => { if (two() !== 2) throw new Error('no'); });\n",
	}},
	"task": {tools: []string{"task", "python3"}, code: "x.py", files: files{
		"x.py": pythonCode, "cases.py": pythonTest, "Taskfile.yml": "version: '3'\ntasks:\n  test:\n    cmds: [python3 -m unittest cases]\n",
	}},
}

func phpProject(manifest string) files {
	return files{
		"composer.json": manifest, "x.php": "<?php function two() { return 2; }\n",
		"phpunit.xml":     `<phpunit bootstrap="x.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>`,
		"tests/XTest.php": "<?php class XTest extends PHPUnit\\Framework\\TestCase { function testTwo() { $this->assertSame(2, two()); } }\n",
	}
}

func TestEachToolTellsHarmlessFromBreaking(t *testing.T) {
	t.Parallel()
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Tools: s.tools, Files: s.files})
			harmless := want(w, "echo >>"+s.code, record.PatchReady, true)

			// Like an agent, this delegate runs the check before it is done. It builds the old code, which must not be what is tested.
			check := harmless.Checks[0].Command
			broken := strings.Replace(s.files[s.code], "return 2", "return 3", 1)
			r := want(w, "("+check+") >/dev/null 2>&1; printf %s "+rig.Quote(broken)+" >"+s.code, record.ChecksFailed, false)
			if len(r.Files) != 1 {
				t.Errorf("the patch holds more than the edit: %+v", r.Files)
			}
			if !s.whole && (r.Tests == nil || len(r.Tests.Broken) != 1) {
				t.Errorf("want one broken test, got %+v", r.Tests)
			}
		})
	}
}

func TestTheWorkspacesRefsHaveTheHeaderThatDotNetDemands(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make"}, Files: files{
		"Makefile": "test:\n\thead -n 1 .git/packed-refs | grep '^# pack-refs with:'\n\tgit rev-parse --verify HEAD\n",
	}})
	want(w, "echo a >a.txt", record.PatchReady, true)
}
