package check

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/util/text"
)

// language is a family of source files that one kind of check tests.
type language string

// The languages that detection knows. A task runner, and a file that is no known source, have anyLanguage.
const (
	anyLanguage language = ""
	javaScript  language = "javascript"
	golang      language = "go"
	rust        language = "rust"
	python      language = "python"
	gdScript    language = "gdscript"
	jvm         language = "jvm"
	cFamily     language = "c"
	ruby        language = "ruby"
	php         language = "php"
	dotNet      language = "dotnet"
)

// languageFiles lists the endings and the names of the files that belong to each language.
var languageFiles = map[language]string{
	javaScript: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte package.json package-lock.json pnpm-lock.yaml yarn.lock deno.json deno.jsonc",
	golang:     ".go go.mod go.sum go.work",
	rust:       ".rs Cargo.toml Cargo.lock",
	python:     ".py .pyi .pyx pyproject.toml setup.cfg tox.ini requirements.txt uv.lock poetry.lock",
	gdScript:   ".gd .tscn .tres project.godot",
	jvm:        ".java .kt .kts .scala .groovy .gradle pom.xml",
	cFamily:    ".c .h .cc .cpp .cxx .hh .hpp .cmake CMakeLists.txt meson.build",
	ruby:       ".rb .rake .gemspec Gemfile Gemfile.lock",
	php:        ".php composer.json composer.lock",
	dotNet:     ".cs .fs .vb .razor .csproj .fsproj .vbproj .sln .slnx",
}

var languagesByFile = sync.OnceValue(indexLanguages)

func indexLanguages() map[string]language {
	index := map[string]language{}
	for l, files := range languageFiles {
		for file := range strings.FieldsSeq(files) {
			index[file] = l
		}
	}
	return index
}

func languageOf(file string) language {
	if l, known := languagesByFile()[path.Base(file)]; known {
		return l
	}
	return languagesByFile()[path.Ext(file)]
}

var proseName = text.Pattern(`^(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(S|LOG))(\.txt)?$`)

// isProse reports whether a file is only written for people to read.
func isProse(file string) bool {
	return slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(file)) || proseName().MatchString(path.Base(file))
}
