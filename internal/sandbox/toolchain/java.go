package toolchain

import (
	"path/filepath"
	"strings"
)

// gradleLoader is an init script that applies the one which a check names. Gradle has no variable for that.
const gradleLoader = `System.getenv('LOCUM_GRADLE_INIT')?.with { script -> gradle.apply from: new File(script) }
`

func (s *setup) java() {
	maven := s.uses("pom.xml")
	gradle := s.uses("build.gradle build.gradle.kts settings.gradle settings.gradle.kts")
	if maven {
		s.maven()
	}
	if gradle {
		s.gradle()
	}
	// Java ignores TMPDIR, and where the workspace is not seen at the project's path, /tmp is not the box's own.
	if (maven || gradle) && s.Project != "" && s.Root == s.Workspace {
		s.addJavaOption("JAVA_TOOL_OPTIONS", `-Djava.io.tmpdir="`+filepath.Join(s.Temp, "tmp")+`"`)
	}
}

// maven lets Maven read the user's local repository. If there is none, Maven could not make one, and gets its own.
func (s *setup) maven() {
	repository := home(".m2/repository")
	if exists(repository) {
		s.Reads = append(s.Reads, repository)
		return
	}
	s.addJavaOption("MAVEN_OPTS", "-Dmaven.repo.local="+filepath.Join(s.Cache, "maven"))
}

// gradle gives Gradle a home that it may write, and no daemon, which would serve one box from inside another.
func (s *setup) gradle() {
	s.own("GRADLE_USER_HOME", "gradle")
	s.addJavaOption("GRADLE_OPTS", "-Dorg.gradle.daemon=false")
	_ = s.cache.MkdirAll("gradle/init.d", 0o700)
	if loader := "gradle/init.d/locum.gradle"; !s.holds(loader, gradleLoader) {
		// A process may have left a link or a pipe in its place.
		_ = s.cache.Remove(loader)
		_ = s.cache.WriteFile(loader, []byte(gradleLoader), 0o600)
	}

	downloads := filepath.Join(orEnv("GRADLE_USER_HOME", home(".gradle")), "caches")
	if exists(filepath.Join(downloads, "modules-2")) {
		s.env["GRADLE_RO_DEP_CACHE"] = downloads
		s.Reads = append(s.Reads, downloads)
	}
}

// holds reports whether name is a regular file in the cache with this content.
func (s *setup) holds(name, content string) bool {
	info, err := s.cache.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	data, _ := s.cache.ReadFile(name)
	return string(data) == content
}

func (s *setup) addJavaOption(variable, option string) {
	s.env[variable] = strings.TrimSpace(s.env[variable] + " " + option)
}
