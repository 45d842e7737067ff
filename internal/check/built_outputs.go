package check

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// outputs says what some ignored files were made from, as far as their names show it.
// Settings, data and downloaded programs were made from nothing in the project.
type outputs struct {
	// languages are those from any of whose files they may be built.
	languages map[language]bool
	// generated is true if a generator wrote some of them from a schema.
	generated bool
	// beside holds their paths without the endings, since a compiler may write next to each source.
	beside map[string]bool
	// tests holds the stems of the tests among them, which a compiler has built with the code.
	tests map[string]bool
}

var (
	outputFolder    = text.Pattern(`(^|/)(dist|build|out|lib|libs|esm|cjs|es|pkg|target|public|static|\.next|\.nuxt|\.output|_build)(-\w+)?/`)
	generatedOutput = text.Pattern(`(^|/)_*(gen|generated|protos?)_*/|[._](pb|pb2|pb2_grpc|gen|generated|g)\.\w+$`)
	schemaFile      = text.Pattern(`\.(proto|graphql|gql|prisma|thrift|fbs|capnp|avsc|idl|g4|y|l|sql|templ)$|(openapi|swagger|schema)[^/]*\.(json|ya?ml)$`)
	webAsset        = text.Pattern(`(^|/)src/.*\.(s?css|sass|less|html|json|hbs|handlebars|ejs|pug|njk|mustache|astro|mdx)$|(^|/)tsconfig[^/]*\.json$|\.coffee$`)
)

// nativeBuilds gives the files in which each compiled language names the programs and libraries that it builds.
var nativeBuilds = map[language][]string{
	golang:  {"go.mod"},
	rust:    {"Cargo.toml"},
	cFamily: {"Makefile", "CMakeLists.txt", "meson.build", "setup.py", "binding.gyp"},
}

func outputsAmong(owner folder, files map[string]int64) outputs {
	o := outputs{languages: map[language]bool{}, beside: map[string]bool{}, tests: map[string]bool{}}
	var natives []string
	for file := range files {
		inOwner := strings.TrimPrefix(file, owner.dir+"/")
		inBuild := outputFolder().MatchString(inOwner)
		o.generated = o.generated || generatedOutput().MatchString(inOwner)
		switch ending := path.Ext(file); ending {
		case ".js", ".mjs", ".cjs", ".css":
			o.languages[javaScript] = o.languages[javaScript] || inBuild
			if testPath().MatchString(inOwner) {
				o.tests[stem(file)] = true
			}
			o.beside[path.Join(path.Dir(file), stem(file))] = true
		case ".class", ".jar", ".war":
			o.languages[jvm] = o.languages[jvm] || ending == ".class" || strings.HasPrefix(inOwner, "build/") || strings.HasPrefix(inOwner, "target/")
		case ".whl", ".py":
			o.languages[python] = o.languages[python] || strings.HasPrefix(inOwner, "build/") || strings.HasPrefix(inOwner, "dist/")
		case ".o":
			o.languages[cFamily] = true
		case "", ".so", ".dylib", ".a", ".node", ".wasm":
			natives = append(natives, strings.Trim(strings.TrimPrefix(stem(file), "lib"), "_"))
			o.beside[path.Join(path.Dir(file), stem(file))] = true
		}
	}
	if len(natives) > 0 {
		for l, buildFiles := range nativeBuilds {
			o.languages[l] = o.languages[l] || namesAny(owner, buildFiles, natives)
		}
	}
	return o
}

// namesAny reports whether one of the project's build files, or a folder of its commands, has one of the names.
func namesAny(owner folder, buildFiles, names []string) bool {
	if owner.first(buildFiles...) == "" {
		return false
	}
	words := map[string]bool{}
	for _, file := range buildFiles {
		content := strings.ReplaceAll(owner.peek(file), "-", "_")
		if file == "go.mod" {
			content = moduleLine().FindString(content)
		}
		for _, word := range nameInText().FindAllString(content, -1) {
			words[strings.Trim(strings.TrimPrefix(word, "lib"), "_")] = true
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && (words[strings.ReplaceAll(name, "-", "_")] || owner.hasFolder("cmd/"+name))
	})
}

var (
	nameInText = text.Pattern(`\w+`)
	moduleLine = text.Pattern(`(?m)^module .*`)
)

// madeFrom reports whether the outputs may have been made from a file of their project.
func (o outputs) madeFrom(file string) bool {
	l := languageOf(file)
	switch {
	case testOrProse(file):
		return l == javaScript && o.tests[stem(file)]
	case o.generated && schemaFile().MatchString(file):
		return true
	case o.languages[javaScript] && webAsset().MatchString(file):
		return true
	case l == anyLanguage || (l == python && path.Ext(file) == ".py" && !o.languages[python]):
		return false
	}
	return o.languages[l] || o.beside[path.Join(path.Dir(file), stem(file))]
}

// mayBundle reports whether a file of no known language could have gone into the outputs. A bundler can take in anything.
func (o outputs) mayBundle(file string) bool {
	inHiddenFolder := strings.Contains("/"+path.Dir(file), "/.") && path.Dir(file) != "."
	return o.languages[javaScript] && languageOf(file) == anyLanguage && !testOrProse(file) && !inHiddenFolder
}
