package results_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
)

// Maven and Gradle take seconds to start, so each sample is run once, and covers as much as it can.

const (
	javaCalcFile = "a/src/main/java/p/Calc.java"
	javaTestFile = "a/src/test/java/p/CalcTest.java"
	javaCalc     = "package p;\nclass Calc {\n  static int add(int a, int b) { return a - b; }\n}\n"
	javaTests    = `package p;
import org.junit.*;
public class CalcTest {
  @Test public void add() { Assert.assertEquals(5, Calc.add(2, 3)); }
  @Test public void zero() throws Exception { java.io.File.createTempFile("calc", ""); }
  @Ignore @Test public void later() {}
}
`
	mavenParent = `<project><modelVersion>4.0.0</modelVersion>
<groupId>g</groupId><artifactId>parent</artifactId><version>1</version><packaging>pom</packaging>
<modules><module>a</module><module>b</module></modules>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>`
	mavenModule = `<project><modelVersion>4.0.0</modelVersion><artifactId>NAME</artifactId>
<parent><groupId>g</groupId><artifactId>parent</artifactId><version>1</version></parent></project>`
	gradleModule = `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
`
	// quickJava saves the processor time that Java spends on compiling for a long life.
	quickJava = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
)

var javaProject = files{
	javaCalcFile: javaCalc, javaTestFile: javaTests,
	"b/src/test/java/OtherTest.java": "public class OtherTest { @org.junit.Test public void other() {} }\n",
}

// javaMixed is what both modules report.
func javaMixed(command string) sample {
	return sample{
		command: command,
		passed:  []string{"p.CalcTest::zero", "OtherTest::other"},
		failed:  []string{"p.CalcTest::add"},
		skipped: []string{"p.CalcTest::later"},
		causes:  map[string]record.Cause{"p.CalcTest::add": {Place: javaTestFile + ":4", Message: "expected:<5> but was:<-1>"}},
		defined: map[string]string{"p.CalcTest::zero": javaTestFile},
	}
}

func javaAdd(body string) files {
	return files{javaCalcFile: strings.Replace(javaCalc, "return a - b;", body, 1)}
}

// tryOnce runs a sample without a plain run to compare it with.
func (r runner) tryOnce(t *testing.T, name string, enforcer sandbox.Enforcer, s sample) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		rig.NeedEnforcer(t, string(enforcer))
		s.changesOutput = true
		r.try(t, enforcer, s)
	})
}

func TestMaven(t *testing.T) {
	t.Parallel()
	// The projects use the plugins and libraries that Debian installs.
	rig.Installed(t, "/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin/2.22.3")
	const command = "mvn --offline -Dmaven.repo.local=/usr/share/maven-repo test"
	r := runner{name: "maven", tools: []string{"mvn", "java"}, command: command, env: map[string]string{"MAVEN_OPTS": quickJava}}
	r.files = javaProject.with(files{
		"pom.xml":   mavenParent,
		"a/pom.xml": strings.Replace(mavenModule, "NAME", "a", 1),
		"b/pom.xml": strings.Replace(mavenModule, "NAME", "b", 1),
		"Makefile":  "check:\n\t@" + command + " --quiet\n",
	})
	skipsModule := javaMixed(command)
	skipsModule.passed = skipsModule.passed[:1]
	skipsModule.faults = fault(record.StoppedEarly, "", "", "skipped the module b")
	quiet := skipsModule.by("make")
	quiet.faults = fault(record.StoppedEarly, "", "", "--quiet")

	t.Run("to the end", func(t *testing.T) {
		t.Parallel()
		r.tryOnce(t, "mixed", strongest(t), javaMixed(command+" --fail-at-end"))
	})
	t.Run("stops", func(t *testing.T) {
		t.Parallel()
		r.tryOnce(t, "a module is skipped", sandbox.Landlock, skipsModule)
		r.tryOnce(t, "quietly behind make", strongest(t), quiet)
	})
	r.tryOnce(t, "broken", strongest(t), sample{
		files:  javaAdd("return a"),
		faults: fault(record.DidNotBuild, "", javaCalcFile+":3", "';' expected"),
	})
	r.tryOnce(t, "exits", strongest(t), sample{
		files:  javaAdd("System.exit(0); return 0;"),
		faults: append(fault(record.StoppedEarly, "", "", "forked VM terminated"), skipsModule.faults...),
	})
	r.tryOnce(t, "no reports", strongest(t), sample{
		command: command + " -DdisableXmlReport -DforkCount=0 --projects a",
		faults:  fault(record.BadReport, "", "", "no report lists them"),
	})
	r.tryOnce(t, "no tests", strongest(t), sample{command: command + " -DskipTests --quiet"})
}

func TestGradle(t *testing.T) {
	t.Parallel()
	rig.Installed(t, "/usr/share/java/junit4.jar")
	r := runner{name: "gradle", tools: []string{"gradle", "java"}, command: "gradle --offline test"}
	r.files = javaProject.with(files{
		"settings.gradle":   "include 'a', 'b'\n",
		"gradle.properties": "org.gradle.jvmargs=" + quickJava + "\n",
		"a/build.gradle":    gradleModule + "test.failFast = true\n",
		"b/build.gradle":    gradleModule,
		"Makefile":          "check:\n\t@gradle --offline --quiet test\n",
	})

	// Without the init script, b's tests would be up to date the second time, and the failure in a would stop them.
	again := javaMixed("gradle --offline b:test && touch -t 200001010000 b/build/test-results/test/*.xml && make")
	r.tryOnce(t, "up to date, fail-fast, quiet and behind make", strongest(t), again)
	r.tryOnce(t, "broken", sandbox.Landlock, sample{
		files:  javaAdd("return a"),
		passed: []string{"OtherTest::other"},
		faults: fault(record.DidNotBuild, "", javaCalcFile+":3", "';' expected"),
	})
	// Gradle takes a worker that exits with 0 for a success, and calls the test that was running skipped.
	r.tryOnce(t, "exits", strongest(t), sample{
		command: "gradle --offline a:test",
		files:   javaAdd("System.exit(0); return 0;"),
		skipped: []string{"p.CalcTest::add"},
	})
}
