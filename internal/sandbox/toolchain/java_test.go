package toolchain

import (
	"path/filepath"
	"testing"
)

func TestMavenGetsARepositoryOnlyIfTheUserHasNone(t *testing.T) {
	f := newFixture(t)
	f.write(filepath.Join(f.Workspace, "pom.xml"), "")
	if got, want := f.prepare()["MAVEN_OPTS"], "-Dmaven.repo.local="+f.Cache+"/maven"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	f.write(filepath.Join(f.home, ".m2/repository/a.jar"), "")
	if got := f.prepare()["MAVEN_OPTS"]; got != "" {
		t.Errorf("got %q beside the user's own repository", got)
	}
}

func TestGradleBorrowsTheUsersDownloadsButNotTheirLocks(t *testing.T) {
	const version = "gradle/wrapper/dists/gradle-9-bin/abc/"
	f := newFixture(t)
	f.write(filepath.Join(f.Workspace, "settings.gradle.kts"), "")
	f.write(filepath.Join(f.home, ".gradle/caches/modules-2/a.jar"), "")
	lent := map[string]bool{"gradle-9/bin/gradle": true, "gradle-9-bin.zip.ok": true, "gradle-9-bin.zip.lck": false}
	for name := range lent {
		f.write(filepath.Join(f.home, "."+version, name), "")
	}
	if got := f.prepare()["GRADLE_RO_DEP_CACHE"]; got != f.home+"/.gradle/caches" {
		t.Errorf("the shared cache is %q", got)
	}
	for name, want := range lent {
		if got := exists(filepath.Join(f.Cache, version, name)); got != want {
			t.Errorf("%s is lent: %v, want %v", name, got, want)
		}
	}
}
