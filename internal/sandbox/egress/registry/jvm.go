package registry

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Neither Maven nor Gradle prints its default repositories without a project and a download, but each has them in a
// file of its installation.

// defaults is such a file.
type defaults struct {
	// jar is a pattern for the archive in the installation, and entry the file in it.
	jar, entry string
	sample     string
}

var (
	mavenDefaults  = []defaults{{jar: "lib/maven-model-builder*.jar", entry: "org/apache/maven/model/pom-4.0.0.xml"}}
	gradleDefaults = []defaults{
		{jar: "lib/gradle-core-api-*.jar", entry: "org/gradle/api/artifacts/ArtifactRepositoryContainer.class"},
		{
			jar: "lib/plugins/gradle-dependency-management-*.jar", entry: "org/gradle/api/internal/artifacts/BaseRepositoryFactory.class",
			sample: "/com/gradle/publish/plugin-publish-plugin/1.2.1/plugin-publish-plugin-1.2.1.jar",
		},
	}
)

// repositoryURL finds a repository in XML, or among the constants of a class, where a length comes before each.
var repositoryURL = text.Pattern(`(?s)(?:<url>|\x01\x00.)(https://[\w.:/-]+)`)

// builtIn returns the default repositories of the Maven and the Gradle that the user has.
func builtIn() []egress.Rule {
	mavenHome := cmp.Or(os.Getenv("MAVEN_USER_HOME"), os.Getenv("HOME")+"/.m2")
	mavens := installations("mvn", "maven", mavenHome)
	var rules []egress.Rule
	for _, d := range mavenDefaults {
		rules = append(rules, d.in(mavens)...)
	}
	// From version 4, Maven has its default among its settings.
	for _, dir := range mavens {
		settings, _ := text.ReadFile(filepath.Join(dir, "conf/settings.xml"), maxSettings)
		rules = append(rules, repositoriesIn(xmlComment().ReplaceAllString(settings, ""), "")...)
	}
	gradles := installations("gradle", "gradle", gradleHome())
	for _, d := range gradleDefaults {
		rules = append(rules, d.in(gradles)...)
	}
	return rules
}

var xmlComment = text.Pattern(`(?s)<!--.*?-->`)

// installations returns the folders in which a build tool may be installed: that of the program on PATH, those
// behind a version manager's shim, and those that its wrapper has unpacked in the tool's home.
func installations(program, tool, home string) []string {
	var folders []string
	if found, err := exec.LookPath(program); err == nil {
		prefix := filepath.Dir(filepath.Dir(dirs.Real(found)))
		folders = append(folders, prefix, filepath.Join(prefix, "libexec"))
		manager := filepath.Dir(filepath.Dir(found))
		folders = slices.Concat(folders, glob(manager, "installs/"+tool+"/*"), glob(manager, "installs/"+tool+"/*/*"+tool+"*"))
	}
	return slices.Concat(folders, glob(home, "wrapper/dists/*/*"), glob(home, "wrapper/dists/*/*/*"+tool+"*"))
}

// in returns the repositories in the first of the installations that has the file.
func (d defaults) in(installations []string) []egress.Rule {
	for _, dir := range installations {
		for _, jar := range glob(dir, d.jar) {
			if rules := repositoriesIn(entryOf(jar, d.entry), d.sample); len(rules) > 0 {
				return rules
			}
		}
	}
	return nil
}

// entryOf returns the content of a file in an archive, or "" if it cannot be read.
func entryOf(jar, name string) string {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		return ""
	}
	defer archive.Close()
	content, _ := fs.ReadFile(archive, name)
	return string(content)
}

func repositoriesIn(content, sample string) []egress.Rule {
	var rules []egress.Rule
	for _, match := range repositoryURL().FindAllStringSubmatch(strings.ToValidUTF8(content, "?"), -1) {
		rules = append(rules, rulesIn(match[1], sample)...)
	}
	return rules
}
