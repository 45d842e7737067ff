package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// gradleLoader is an init script that applies the one which a check names. Gradle has no variable for that.
const gradleLoader = `System.getenv('LOCUM_GRADLE_INIT')?.with { script -> gradle.apply from: new File(script) }
`

func (s *setup) java() {
	s.dropJavaCredentials()
	maven := s.uses("pom.xml")
	gradle := s.uses("build.gradle build.gradle.kts settings.gradle settings.gradle.kts")
	if maven {
		s.maven()
		s.mavenSettings()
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
	own := filepath.Join(s.Cache, "maven")
	if strings.Contains(own, " ") {
		// Maven's own variable has no way to quote a space. This one has, but Java prints that it is set.
		s.addJavaOption("JAVA_TOOL_OPTIONS", `-Dmaven.repo.local="`+own+`"`)
		return
	}
	s.addJavaOption("MAVEN_OPTS", "-Dmaven.repo.local="+own)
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

	theirs := orEnv("GRADLE_USER_HOME", home(".gradle"))
	s.lendGradleVersions(filepath.Join(theirs, "wrapper/dists"))
	downloads := filepath.Join(theirs, "caches")
	if exists(filepath.Join(downloads, "modules-2")) {
		s.env["GRADLE_RO_DEP_CACHE"] = downloads
		s.Reads = append(s.Reads, downloads)
	}
}

// lendGradleVersions links the versions of Gradle that gradlew has unpacked, and the marks that say they are whole.
// The folders around them are the cache's own, because gradlew takes a lock there.
func (s *setup) lendGradleVersions(dists string) {
	if !filepath.IsAbs(dists) || !exists(dists) {
		return
	}
	s.Reads = append(s.Reads, dists)
	for _, name := range matches(dists, "*/*/*") {
		if !strings.HasSuffix(name, ".lck") && !strings.HasSuffix(name, ".part") {
			s.link(filepath.Join(dists, name), "gradle/wrapper/dists/"+name)
		}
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

// harmlessMavenSettings matches the parts of Maven's settings that say where packages come from.
var harmlessMavenSettings = text.Pattern(`(?s)<mirrors>.*?</mirrors>|<profiles>.*?</profiles>|<activeProfiles>.*?</activeProfiles>|` +
	`<pluginGroups>.*?</pluginGroups>|<localRepository>.*?</localRepository>|<offline>.*?</offline>`)

// privateMavenSettings matches comments, and a profile's properties, which often hold passphrases and tokens.
var privateMavenSettings = text.Pattern(`(?s)<!--.*?-->|<properties>.*?</properties>`)

var localRepository = text.Pattern(`<localRepository>\s*(.*?)\s*</localRepository>`)

// mavenSettings gives Maven a home of its own, with the user's mirrors and repositories but none of their servers' logins.
// Unlike a flag, that works with every version of Maven, and with mvnw.
func (s *setup) mavenSettings() {
	file := home(".m2/settings.xml")
	content, err := text.ReadFile(file, maxSettings)
	if err != nil || s.allows(file) {
		return
	}
	kept := harmlessMavenSettings().FindAllString(privateMavenSettings().ReplaceAllString(content, ""), -1)
	clean := "<settings>" + strings.Join(kept, "\n") + "</settings>\n"
	clean = secret.StripLogins(strings.ReplaceAll(clean, "${user.home}", home(".")))
	if match := localRepository().FindStringSubmatch(clean); match != nil {
		s.Reads = append(s.Reads, match[1])
	}
	s.Withheld = append(s.Withheld, Withheld{Tool: "maven", Path: file})

	// Whatever cannot be made here, Maven reports as missing.
	own := filepath.Join(s.Temp, "maven")
	_ = os.MkdirAll(own+"/.m2", 0o700)
	_ = os.WriteFile(own+"/.m2/settings.xml", []byte(clean), 0o600)
	for _, name := range []string{".m2/repository", ".m2/wrapper", ".m2/toolchains.xml"} {
		if exists(home(name)) {
			s.Reads = append(s.Reads, home(name))
			_ = os.Symlink(home(name), filepath.Join(own, name))
		}
	}
	s.addJavaOption("MAVEN_OPTS", "-Duser.home="+own)
}
