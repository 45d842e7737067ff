package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// GradleFetch is the flag that makes a Gradle build download what its tests need, and run none of them.
const GradleFetch = "-PlocumFetch"

// gradleLoader is an init script. It applies the one which a check names, since Gradle has no variable for that,
// and it gives GradleFetch its meaning.
const gradleLoader = `System.getenv('LOCUM_GRADLE_INIT')?.with { script -> gradle.apply from: new File(script) }
if (startParameter.projectProperties.containsKey('locumFetch')) {
    allprojects { tasks.withType(Test).all { onlyIf { test -> test.classpath.files; false } } }
}
`

// gradle gives Gradle a home that it may write, with the user's settings and downloads.
//
// Builds that share a home find each other's daemons, and pass its locks over the loopback. So each workspace has its own.
func (s *setup) gradle() {
	own := "gradle/" + s.ofWorkspace()
	s.own("GRADLE_USER_HOME", own)
	s.addJavaOption("GRADLE_OPTS", "-Dorg.gradle.daemon=false")

	theirs := orEnv("GRADLE_USER_HOME", home(".gradle"))
	s.gradleSettings(theirs, own)
	s.lendGradleVersions(filepath.Join(theirs, "wrapper/dists"), own+"/wrapper/dists")
	s.lend(loan{from: filepath.Join(theirs, "jdks"), to: own + "/jdks", all: "*", units: "*"})
	downloads := filepath.Join(theirs, "caches")
	if modules := filepath.Join(downloads, "modules-2"); exists(modules) {
		// The caches beside the modules hold what other projects have built.
		shared := filepath.Join(s.Temp, "gradle-caches")
		_ = os.Mkdir(shared, 0o700)
		_ = os.Symlink(modules, filepath.Join(shared, "modules-2")) // Without it, Gradle downloads them again.
		s.env["GRADLE_RO_DEP_CACHE"] = shared
		s.Reads = append(s.Reads, modules)
	}
}

// gradleSettings links the user's properties and init scripts into the box's home, in place of whatever a process left there.
// Only the properties that builds are known to need are kept. A script that holds credentials is left out, since the rest
// of it would not run.
func (s *setup) gradleSettings(theirs, own string) {
	scripts := []string{"init.gradle", "init.gradle.kts", "init.d"}
	for _, name := range append(scripts, "gradle.properties") {
		_ = s.cache.RemoveAll(path.Join(own, name))
	}
	s.link(s.writeCopy("locum.gradle", gradleLoader), own+"/init.d/locum.gradle")

	var code strings.Builder
	for _, name := range matches(theirs, "init.gradle", "init.gradle.kts", "init.d/*") {
		file := filepath.Join(theirs, name)
		if content, withheld := s.scrub("maven", file, nil); !withheld {
			s.link(file, path.Join(own, name))
			code.WriteString(content)
		}
	}
	file := filepath.Join(theirs, "gradle.properties")
	if clean, _ := s.scrub("maven", file, keepGradleProperties(code.String())); clean != "" {
		s.link(s.writeCopy(file, clean), own+"/gradle.properties")
	}
}

// These match the properties of Gradle, the JVM and the usual plug-ins, and the names under which users keep a repository's URL.
var (
	gradleProperty = text.Pattern(`^(org\.gradle|kotlin|kapt|ksp|android|org\.jetbrains)\.|` +
		`^systemProp\.(org\.gradle\.|javax?\.|jdk\.|file\.|user\.|\w+\.(proxyHost|proxyPort|nonProxyHosts)$)`)
	repositoryProperty = text.Pattern(`(?i)repo|mirror|maven|nexus|artifactory|registry`)
)

// keepGradleProperties returns the filter that also keeps the URLs of repositories, and those that the init scripts use.
func keepGradleProperties(initScripts string) filter {
	return keepSettings(func(name, value string) bool {
		if strings.Contains(strings.ReplaceAll(value, `\:`, ":"), "://") && (repositoryProperty().MatchString(name) || strings.Contains(initScripts, name)) {
			return true
		}
		return gradleProperty().MatchString(name) && !strings.Contains(name, "org.gradle.project.")
	})
}

// lendGradleVersions links the versions of Gradle that gradlew has unpacked, and the marks that say they are whole.
// The folders around them are the cache's own, because gradlew takes a lock there.
func (s *setup) lendGradleVersions(dists, to string) {
	if !filepath.IsAbs(dists) || !exists(dists) {
		return
	}
	s.Reads = append(s.Reads, dists)
	for _, name := range matches(dists, "*/*/*") {
		if !strings.HasSuffix(name, ".lck") && !strings.HasSuffix(name, ".part") {
			s.link(filepath.Join(dists, name), path.Join(to, name))
		}
	}
}
