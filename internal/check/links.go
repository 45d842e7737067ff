package check

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// linkers say how a kind of manifest names its own package, and the packages that it depends on.
// Dependencies that are written as a relative path are found in any manifest, and need no row.
var linkers = map[string]func(f folder) (name string, uses []string){
	"package.json":   jsonNames("package.json", "dependencies", "devDependencies", "peerDependencies", "optionalDependencies"),
	"composer.json":  jsonNames("composer.json", "require", "require-dev"),
	"go.mod":         goNames,
	"Cargo.toml":     tomlNames("Cargo.toml", "package.name"),
	"pyproject.toml": tomlNames("pyproject.toml", "project.name", "tool.poetry.name"),
	"pom.xml":        mavenNames,
}

var (
	relativePath = text.Pattern(`(?:^|[\s"'(:=>}/])(\.\.?(?:/[\w.@+-]+)+|\.\.)|\bpath\s*[=:]>?\s*["']([^"']+)|includeBuild\W+([\w./-]+)`)
	// showcase holds projects that use the code only to show or measure it, and are seldom installed.
	showcase    = text.Pattern(`(^|/)(examples?|samples?|demos?|docs?|website|bench(es|marks?)?|fuzz|templates?|playground)(/|$)`)
	packageWord = text.Pattern(`[\w.-]+`)
	artifactID  = text.Pattern(`<artifactId>\s*([^<\s]+)`)
	mavenParent = text.Pattern(`(?s)<parent>.*?</parent>`)
)

// link tells each project which others depend on it.
func link(top folder, projects []*Project) {
	if len(projects) < 2 {
		return
	}
	// A project goes by its folder, and by its name in each kind of manifest.
	known := map[string][]*Project{}
	uses := map[*Project][]string{}
	for _, p := range projects {
		f := top.in(p.Dir)
		known[p.Dir] = append(known[p.Dir], p)
		uses[p] = usedFolders(f, p.markers)
		for _, marker := range p.markers {
			if linkers[marker] == nil {
				continue
			}
			name, used := linkers[marker](f)
			known["/"+marker+" "+name] = append(known["/"+marker+" "+name], p)
			for _, other := range used {
				uses[p] = append(uses[p], "/"+marker+" "+other)
			}
		}
	}
	for _, p := range projects {
		if showcase().MatchString(p.Dir) {
			continue
		}
		for _, key := range uses[p] {
			for _, used := range known[key] {
				used.dependents = append(used.dependents, p)
			}
		}
		if p.hasMarker("package.json") {
			home, _, _ := nodeProject(top.in(p.Dir))
			for _, workspace := range known[home.dir] {
				workspace.members = append(workspace.members, p)
			}
		}
	}
}

// usedFolders returns the folders that a project's manifests name by a relative path, or whose manifest they name.
func usedFolders(f folder, markers []string) []string {
	var dirs []string
	for _, file := range manifestsOf(f, markers) {
		content := strings.ReplaceAll(f.peek(file), `\`, "/")
		if file == "package.json" {
			// Its other fields name the package's own files, and its members.
			pkg := f.nodePackage()
			content = packagePart([]string{"dependencies", "devDependencies"}, slices.Collect(maps.Keys(pkg.scripts())))(content)
		}
		for _, match := range relativePath().FindAllStringSubmatch(content, -1) {
			name := f.name(match[1] + match[2] + match[3])
			if languageOf(name) == dotNet {
				name = path.Dir(name)
			}
			dirs = append(dirs, name)
		}
	}
	return dirs
}

// manifestsOf returns the files behind a project's markers that can name dependencies. A workspace only lists its members.
func manifestsOf(f folder, markers []string) []string {
	var files []string
	for _, marker := range markers {
		switch {
		case strings.HasSuffix(marker, "proj"):
			files = append(files, f.withEnding(marker)...)
		case languageOf(marker) != anyLanguage && marker != "go.work":
			files = append(files, marker)
		}
	}
	return files
}

func jsonNames(file string, sections ...string) func(folder) (string, []string) {
	return func(f folder) (name string, uses []string) {
		manifest, _ := f.readJSON(file) // The manifest's own detector reports one that cannot be read.
		name, _ = manifest["name"].(string)
		for _, section := range sections {
			uses = slices.AppendSeq(uses, maps.Keys(member(manifest, section)))
		}
		return name, uses
	}
}

// goNames counts a required module only in a workspace. Elsewhere Go downloads it, unless a path replaces it.
func goNames(f folder) (name string, uses []string) {
	words := strings.Fields(unquoter.Replace(goDirectives(f.peek("go.mod"))))
	if i := slices.Index(words, "module"); i >= 0 && i+1 < len(words) {
		name = words[i+1]
	}
	if _, inWorkspace := nearest(f, "go.work"); inWorkspace {
		uses = words
	}
	return name, uses
}

// tomlNames takes every word in the settings for dependencies as a possible name, since they are spelled in many ways.
func tomlNames(file string, nameKeys ...string) func(folder) (string, []string) {
	return func(f folder) (name string, uses []string) {
		content := strings.ToLower(strings.ReplaceAll(f.peek(file), "_", "-"))
		_, value, _ := strings.Cut(settings(content, under(nameKeys...)), "=")
		listed := settings(content, func(key string) bool {
			return strings.Contains(key, "dependenc") && !strings.HasPrefix(key, "workspace.")
		})
		dotted := packageWord().FindAllString(listed, -1)
		parts := packageWord().FindAllString(strings.ReplaceAll(listed, ".", " "), -1)
		return packageWord().FindString(value), append(dotted, parts...)
	}
}

func mavenNames(f folder) (name string, uses []string) {
	for _, match := range artifactID().FindAllStringSubmatch(mavenParent().ReplaceAllString(f.peek("pom.xml"), ""), -1) {
		uses = append(uses, match[1])
	}
	if len(uses) == 0 {
		return "", nil
	}
	return uses[0], uses[1:]
}
