package registry

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/text"
)

// maxLockfile is the size of the largest lockfile that is read.
const maxLockfile = 32 << 20

// downloadKeys gives, for each lockfile, wrapper and JVM build file, the keys whose URLs are fetched. Others lead to home pages and sponsors.
var downloadKeys = map[string]string{
	"package-lock.json":   `"resolved"`,
	"npm-shrinkwrap.json": `"resolved"`,
	"pnpm-lock.yaml":      `tarball|repo`,
	"yarn.lock":           `resolved`,
	"uv.lock":             `url|registry|git`,
	"poetry.lock":         `url`,
	"Pipfile.lock":        `"url"`,
	"Cargo.lock":          `source = "(?:git|sparse)\+`,
	"composer.lock":       `"type": "(?:zip|tar)",\s*"url"`,
	"pom.xml":             `(?s:<(?:repository|pluginRepository)>(?:[^<]|<[^/]|</(?:id|name|layout|releases|snapshots|enabled|updatePolicy)>)*?)<url>`,
	"*.gradle*":           `maven\s*(?:\(|\{[^}]*?(?:url|setUrl))(?:\s*\(|\s*=\s*uri\(|\s+uri\()?`,
	"Gemfile.lock":        `remote`,
	"gradle/wrapper/gradle-wrapper.properties": `distributionUrl`,
	".mvn/wrapper/maven-wrapper.properties":    `distributionUrl|wrapperUrl`,
}

// uploadTargets matches the parts of a JVM build file that say where the project is published.
var uploadTargets = text.Pattern(`(?s)<distributionManagement>.*?</distributionManagement>|(?m:^)publishing\s*\{.*?\n\}`)

// Locked returns the hosts that the lockfiles, wrappers and JVM build files in the project's upper folders download from.
// They are the project's choice, so none may be on the user's own network.
func Locked(root string) []egress.Rule {
	var rules []egress.Rule
	project := os.DirFS(root)
	for name, keys := range downloadKeys {
		for _, folder := range []string{".", "*", "*/*"} {
			files, _ := fs.Glob(project, path.Join(folder, name))
			for _, file := range files {
				if !strings.Contains(file, "node_modules/") {
					rules = addLocked(rules, filepath.Join(root, file), keys)
				}
			}
		}
	}
	return rules
}

func addLocked(rules []egress.Rule, file, keys string) []egress.Rule {
	// A file that cannot be read names no host.
	content, _ := text.ReadFile(file, maxLockfile)
	// Java's properties escape the colon.
	content = strings.ReplaceAll(content, `\:`, ":")
	content = uploadTargets().ReplaceAllString(content, "")
	downloads := regexp.MustCompile(`(?:` + keys + `)[\s:="']*(?:git\+)?(https?://[^\s"'/,}]+)`)
	for _, match := range downloads.FindAllStringSubmatch(content, -1) {
		host, ok := hosts.OfURL(match[1])
		rule := egress.Rule{Host: host}
		if ok && !host.IsLocal() && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}
