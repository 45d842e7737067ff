package toolchains_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const (
	// systemRepository holds Debian's builds of Maven's plugins and of JUnit.
	systemRepository = "/usr/share/maven-repo"
	quickJava        = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto"

	javaFile = "src/main/java/X.java"
	javaCode = "class X { static int two() { return 2; } }\n"
	// usesLibrary needs a package that the base does not.
	usesLibrary = "class X { static int two() { return org.apache.commons.lang3.StringUtils.length(\"ab\"); } }\n"
	javaTest    = "public class XTest { @org.junit.Test public void two() {\n" +
		"org.junit.Assert.assertEquals(2, X.two()); org.junit.Assert.assertEquals(\"java\", System.getProperty(\"from.java\")); } }\n"
)

// under runs a slow test under one enforcer, or under each if LOCUM_TEST_ALL_ROWS is set.
func under(t *testing.T, enforcer string, o rig.Options, test func(*testing.T, *rig.World)) {
	t.Helper()
	if os.Getenv("LOCUM_TEST_ALL_ROWS") != "" {
		rig.UnderEachEnforcer(t, o, test)
		return
	}
	t.Parallel()
	o.Enforcer = enforcer
	test(t, rig.New(t, o))
}

// mirror serves the system's repository, and records what is asked of it.
type mirror struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func newMirror(t *testing.T) *mirror {
	t.Helper()
	rig.Installed(t, systemRepository+"/org/apache/commons/commons-text")
	m := &mirror{}
	served := http.FileServer(http.Dir(systemRepository))
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		m.asked = append(m.asked, r.URL.Path)
		m.mu.Unlock()
		served.ServeHTTP(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

// downloads counts the requests for the archives whose paths have a word in them.
func (m *mirror) downloads(word string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	other := func(path string) bool { return !strings.Contains(path, word) || !strings.HasSuffix(path, ".jar") }
	return len(slices.DeleteFunc(slices.Clone(m.asked), other))
}

func write(file, content string) string { return "printf %s " + rig.Quote(content) + " >" + file + ";" }

func pom(dependencies string) string {
	return `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>x</artifactId><version>1</version>
<properties><maven.compiler.source>${from.maven}</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>` + dependencies + `</dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>`
}

// TestMaven reaches a mirror by a name, and so through locum's proxy and then the user's, which is the mirror itself.
func TestMaven(t *testing.T) {
	o := rig.Options{Tools: []string{"mvn", "expr"}, Files: files{javaFile: javaCode, "src/test/java/XTest.java": javaTest, "pom.xml": pom("")}}
	under(t, "namespace", o, func(t *testing.T, w *rig.World) {
		m := newMirror(t)
		w.Env["JAVA_TOOL_OPTIONS"] = quickJava + " -Dfrom.java=java"
		w.Env["MAVEN_OPTS"] = "-Dfrom.maven=11"
		w.Env["HTTP_PROXY"] = m.URL
		w.Write(w.Home+"/.m2/settings.xml", "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf>\n"+
			"<url>http://maven.example.test</url></mirror></mirrors></settings>")
		// The user has downloaded JUnit, and none of the plugins.
		w.Sh("mkdir ~/.m2/repository && cp -RL " + systemRepository + "/junit ~/.m2/repository")
		defer w.Untouched(".m2")()
		// An early pass that is given up would download the library once more.
		w.Locum("config", "set", "checks.ahead", "false").Want(0)

		passes(w, "echo >>"+javaFile)
		plugins := m.downloads("plugin")
		library := "<dependency><groupId>org.apache.commons</groupId><artifactId>commons-text</artifactId><version>debian</version></dependency>"
		passes(w, write("pom.xml", pom(library))+write(javaFile, usesLibrary))
		if m.downloads("plugin") != plugins || m.downloads("/junit/junit") != 0 || m.downloads("commons-text") != 1 {
			t.Errorf("the mirror was asked for %q", m.asked)
		}
	})
}

func gradleBuild(dependencies string) string {
	return "plugins { id 'java' }\nassert System.getProperty('from.gradle') == 'yes' && mine == 'yes' && !hasProperty('token')\n" +
		"dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')\n" + dependencies + " }\n"
}

func TestGradle(t *testing.T) {
	o := rig.Options{Tools: []string{"gradle"}, Files: files{javaFile: javaCode, "src/test/java/XTest.java": javaTest, "build.gradle": gradleBuild("")}}
	under(t, "landlock", o, func(t *testing.T, w *rig.World) {
		m := newMirror(t)
		w.Env["JAVA_TOOL_OPTIONS"] = quickJava + " -Dfrom.java=java"
		w.Env["GRADLE_OPTS"] = "-Dfrom.gradle=yes"
		w.Write(w.Home+"/.gradle/gradle.properties", "mine=yes\ntoken=secret\n")
		w.Write(w.Home+"/.gradle/init.d/mirror.gradle", "allprojects { repositories { maven { url = '"+m.URL+"'; allowInsecureProtocol = true } } }\n")
		defer w.Untouched(".gradle")()

		passes(w, write("build.gradle", gradleBuild("implementation 'org.apache.commons:commons-lang3:debian'"))+write(javaFile, usesLibrary))
		if m.downloads("commons-lang3") == 0 {
			t.Errorf("the mirror was asked for %q", m.asked)
		}
	})
}
