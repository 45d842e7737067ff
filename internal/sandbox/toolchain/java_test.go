package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMavenBorrowsArtifactsAndCopiesWhatItWritesOver(t *testing.T) {
	f := newFixture(t)
	f.write(filepath.Join(f.Workspace, "pom.xml"), "<parent><groupId>g</groupId></parent><groupId>my.own</groupId>")
	f.write(f.home+"/.m2/settings.xml", "<localRepository>${user.home}/jars</localRepository>")
	kinds := map[string]string{
		"g/lib/1/lib-1.jar": "link", "g/lib/maven-metadata-local.xml": "copy",
		"my/own/app/1/app-1.jar": "copy", "my/own/app/maven-metadata-local.xml": "copy", "my/own/old/1/old-1.jar": "link",
		"g/lib/1/_remote.repositories": "none", "g/lib/2/lib-2.jar.lastUpdated": "none",
	}
	for name := range kinds {
		f.write(filepath.Join(f.home, "jars", name), "")
	}
	if got := f.prepare()["MAVEN_OPTS"]; !strings.Contains(got, "-Dmaven.repo.local="+f.Cache+"/maven ") {
		t.Errorf("MAVEN_OPTS is %q", got)
	}
	// What the user downloads later is lent too.
	f.write(f.home+"/jars/g/lib/3/lib-3.jar", "")
	kinds["g/lib/3/lib-3.jar"] = "link"
	f.prepare()

	for name, want := range kinds {
		got := "none"
		if info, err := os.Lstat(filepath.Join(f.Cache, "maven", name)); err == nil {
			got = map[bool]string{true: "copy", false: "link"}[info.Mode().IsRegular()]
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestWorkspacesShareNoGradleHome(t *testing.T) {
	f := newFixture(t)
	seen := map[string]bool{}
	for range 2 {
		f.Workspace = t.TempDir()
		f.write(filepath.Join(f.Workspace, "build.gradle"), "")
		env := f.prepare()
		if seen[env["GRADLE_USER_HOME"]] {
			t.Errorf("the variables are %v", env)
		}
		seen[env["GRADLE_USER_HOME"]] = true
	}
}

func TestGradleBorrowsTheUsersDownloadsButNotTheirLocks(t *testing.T) {
	const version = "wrapper/dists/gradle-9-bin/abc/"
	f := newFixture(t)
	f.write(filepath.Join(f.Workspace, "settings.gradle.kts"), "")
	f.write(filepath.Join(f.home, ".gradle/caches/modules-2/a.jar"), "")
	lent := map[string]bool{"gradle-9/bin/gradle": true, "gradle-9-bin.zip.ok": true, "gradle-9-bin.zip.lck": false}
	for name := range lent {
		f.write(filepath.Join(f.home, ".gradle", version, name), "")
	}
	env := f.prepare()
	if got := env["GRADLE_RO_DEP_CACHE"]; !exists(got + "/modules-2/a.jar") {
		t.Errorf("the shared cache is %q", got)
	}
	for name, want := range lent {
		if got := exists(filepath.Join(env["GRADLE_USER_HOME"], version, name)); got != want {
			t.Errorf("%s is lent: %v, want %v", name, got, want)
		}
	}
}

func TestJavaOptionsLoseOnlyTheirCredentials(t *testing.T) {
	s := setup{env: map[string]string{"MAVEN_OPTS": `-Xmx1g -Dhttp.proxyPassword="a b" -Djavax.net.ssl.keyStore=/k -Dnpm.token=c -Dnexus.pass=d -DrepoPass=e -Dbypass=1`}}
	s.dropJavaCredentials()
	if got := s.env["MAVEN_OPTS"]; got != "-Xmx1g -Djavax.net.ssl.keyStore=/k -Dbypass=1" {
		t.Errorf("MAVEN_OPTS is %q", got)
	}
}
