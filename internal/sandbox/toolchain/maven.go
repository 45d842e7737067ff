package toolchain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

var (
	// harmlessMavenSettings matches the parts of Maven's settings that say where packages come from.
	harmlessMavenSettings = text.Pattern(`(?s)<mirrors>.*?</mirrors>|<profiles>.*?</profiles>|<activeProfiles>.*?</activeProfiles>|` +
		`<pluginGroups>.*?</pluginGroups>|<offline>.*?</offline>`)
	// privateMavenSettings matches comments, and a profile's properties, which often hold passphrases and tokens.
	privateMavenSettings = text.Pattern(`(?s)<!--.*?-->|<properties>.*?</properties>`)

	// repositorySetting and repositoryOption find the user's local repository, in the settings and in MAVEN_OPTS.
	repositorySetting = text.Pattern(`<localRepository>\s*(.*?)\s*</localRepository>`)
	repositoryOption  = text.Pattern(`-Dmaven\.repo\.local=(\S+)`)
)

// maven gives Maven a local repository of the box's own, filled with links to the files in the user's.
func (s *setup) maven() {
	file := home(".m2/settings.xml")
	content := privateMavenSettings().ReplaceAllString(string(s.readAnywhere(file)), "")
	content = strings.NewReplacer("${user.home}", home("."), "${env.HOME}", home(".")).Replace(content)

	theirs := cmp.Or(firstGroup(repositoryOption().FindStringSubmatch(s.env["MAVEN_OPTS"])),
		firstGroup(repositorySetting().FindStringSubmatch(content)), home(".m2/repository"))
	s.lendArtifacts(theirs)
	s.env["MAVEN_OPTS"] = repositoryOption().ReplaceAllString(s.env["MAVEN_OPTS"], "")
	s.addMavenProperty("maven.repo.local", filepath.Join(s.CacheRoot, "maven"))

	s.own("MAVEN_USER_HOME", "mvnw")
	s.lend(loan{from: filepath.Join(orEnv("MAVEN_USER_HOME", home(".m2")), "wrapper"), to: "mvnw/wrapper", all: "dists/*/*", units: "dists/"})
	s.env["MVND_DAEMON_STORAGE"] = s.scratch("mvnd")
	if exists(home(".m2/toolchains.xml")) {
		s.Reads = append(s.Reads, home(".m2/toolchains.xml"))
	}
	if exists(file) && !s.allows(file) {
		s.Withheld = append(s.Withheld, Withheld{Tool: "maven", Path: file})
		s.mavenHome(content)
	}
}

func firstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return match[1]
}

func (s *setup) addMavenProperty(name, value string) {
	if strings.Contains(value, " ") || (s.Named != nil && s.Named("MAVEN_OPTS")) {
		// Maven's own variable cannot quote a space, and is left as it is if the user has named it.
		// This one is the second choice, because Java prints that it is set.
		s.addJavaOption("JAVA_TOOL_OPTIONS", `-D`+name+`="`+value+`"`)
		return
	}
	s.addJavaOption("MAVEN_OPTS", "-D"+name+"="+value)
}

// mavenHome gives Maven a home of its own, with the user's mirrors and repositories but none of their servers' logins.
// Unlike a flag, that works with every version of Maven, and with mvnw.
func (s *setup) mavenHome(settings string) {
	kept := harmlessMavenSettings().FindAllString(settings, -1)
	clean := secret.StripLogins("<settings>" + strings.Join(kept, "\n") + "</settings>\n")

	// Whatever cannot be made here, Maven reports as missing.
	own := filepath.Join(s.Temp, "maven")
	_ = os.MkdirAll(own+"/.m2", 0o700)
	_ = os.WriteFile(own+"/.m2/settings.xml", []byte(clean), 0o600)
	if exists(home(".m2/toolchains.xml")) {
		_ = os.Symlink(home(".m2/toolchains.xml"), own+"/.m2/toolchains.xml")
	}
	s.addMavenProperty("user.home", own)
}

// lendArtifacts links the artifacts of a local repository into the box's. Maven writes over metadata, and over the
// project's own artifacts when it installs them, so those are copied. No lockfile says which are wanted, so all are lent.
func (s *setup) lendArtifacts(theirs string) {
	const stampName = "maven/.locum-lent"
	old, _ := s.cache.Readlink(stampName)
	if !filepath.IsAbs(theirs) || (old == "" && !exists(theirs)) {
		return
	}
	s.Reads = append(s.Reads, theirs)
	own := s.ownGroups()
	names, stamp := artifactsIn(theirs, own)
	if stamp == old {
		return
	}
	linked := loan{from: theirs, to: "maven"}
	copied := loan{from: theirs, to: "maven", copied: "*"}
	s.dropDeadLinks(linked)
	for _, name := range names {
		l := linked
		if isMavenMetadata(name) || isInstalledIn(theirs, name, own) {
			l = copied
		}
		_ = s.borrow(l, name) // What is not lent is downloaded again.
	}
	s.link(stamp, stampName)
}

var (
	groupID = text.Pattern(`<groupId>\s*([\w.-]+)`)
	// othersNames matches the parts of a POM that name other artifacts than its own.
	othersNames = text.Pattern(`(?s)<parent>.*?</parent>|<!--.*?-->|<(dependenc|build|profiles|reporting).*`)
)

// ownGroups returns the folders of a repository that the project's modules are installed in.
func (s *setup) ownGroups() []string {
	var folders []string
	for _, name := range s.files["pom.xml"] {
		pom := string(s.read(name))
		// A module without a group has its parent's.
		group := cmp.Or(firstGroup(groupID().FindStringSubmatch(othersNames().ReplaceAllString(pom, ""))), firstGroup(groupID().FindStringSubmatch(pom)))
		folders = append(folders, strings.ReplaceAll(group, ".", "/")+"/")
	}
	return folders
}

// isInstalledIn reports whether a file of a repository is in one of the folders, and was installed there and not downloaded.
func isInstalledIn(repository, name string, folders []string) bool {
	within := slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder) })
	return within && exists(filepath.Join(repository, path.Dir(path.Dir(name)), "maven-metadata-local.xml"))
}

// artifactsIn lists the files of a local repository that are worth lending, and digests that list.
func artifactsIn(repository string, own []string) (names []string, stamp string) {
	sum := sha256.New()
	fmt.Fprintln(sum, repository, own)
	_ = fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() || isMavenBookkeeping(name) {
			return nil
		}
		names = append(names, name)
		fmt.Fprintln(sum, name)
		if !isMavenMetadata(name) {
			return nil
		}
		// An install or a new snapshot rewrites the metadata beside it.
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(sum, info.ModTime().UnixNano())
		}
		return nil
	})
	return names, fmt.Sprintf("%.12x", sum.Sum(nil))
}

func isMavenMetadata(name string) bool { return strings.HasPrefix(path.Base(name), "maven-metadata") }

// isMavenBookkeeping reports whether a file is a checksum, or a note on where something came from or could not be found.
func isMavenBookkeeping(name string) bool {
	endings := []string{".sha1", ".md5", ".lastUpdated", ".repositories", "resolver-status.properties", ".part", ".lock", ".tmp"}
	return name[0] == '.' || slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
