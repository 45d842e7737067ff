package edits

import (
	"context"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/locum/locum/internal/util/text"
)

// usage says what the sources on one side of the patch import.
type usage struct {
	byProduct, byTests references
	// subjects are the stems that tests are named after.
	subjects map[string]bool
	// testFolders are the folders with a test somewhere below them.
	testFolders map[string]bool
}

type usageKey struct {
	side     side
	language language
}

// references are the modules that some sources import, as slash-separated paths without extensions.
type references struct {
	// exact are known from the project's root, or are Go's import paths. Partial ones start at an unknown folder.
	exact, partial map[string]bool
	// dataFolders are the names of the folders of data that the sources mention.
	dataFolders map[string]bool
}

func newReferences() references {
	return references{exact: map[string]bool{}, partial: map[string]bool{}, dataFolders: map[string]bool{}}
}

// usage reads the sources of one language, or of all if it is "". It does so once.
func (t *tree) usage(ctx context.Context, at side, lang language) *usage {
	key := usageKey{at, lang}
	if known := t.usages[key]; known != nil {
		return known
	}
	u := &usage{byProduct: newReferences(), byTests: newReferences(), subjects: map[string]bool{}, testFolders: map[string]bool{}}
	t.usages[key] = u
	for _, name := range t.sourceFiles(ctx) {
		if lang != "" && languageOf(name) != lang || ctx.Err() != nil || !t.has(at, name) {
			continue
		}
		if looksLikeProduct(name) {
			u.byProduct.add(name, t.read(at, name))
			continue
		}
		u.byTests.add(name, t.read(at, name))
		if isNamedLikeTest(name) {
			u.subjects[subjectOf(name)] = true
			addWithParents(u.testFolders, path.Dir(name))
		}
	}
	return u
}

func (u *usage) productImports(module string) bool { return u.byProduct.has(module) }

func (u *usage) testsImport(module string) bool { return u.byTests.has(module) }

func (u *usage) onlyTestsMention(folder string) bool {
	return u.byTests.dataFolders[folder] && !u.byProduct.dataFolders[folder]
}

func (r references) has(module string) bool {
	if r.exact[module] {
		return true
	}
	for more := true; more; _, module, more = strings.Cut(module, "/") {
		if r.partial[module] {
			return true
		}
	}
	return false
}

// moduleOf returns the name by which a source file is imported, spelled as in references.
func (t *tree) moduleOf(at side, name string) string {
	if languageOf(name) != golang {
		if stem(name) == "index" || stem(name) == "__init__" {
			return path.Dir(name)
		}
		return withoutExtension(name)
	}
	for root := path.Dir(name); ; root = path.Dir(root) {
		module := modfile.ModulePath([]byte(t.read(at, path.Join(root, "go.mod"))))
		if root == "." {
			return path.Join(module, path.Dir(name))
		}
		if module != "" {
			return module + strings.TrimPrefix(path.Dir(name), root)
		}
	}
}

var (
	goImport     = text.Pattern(`^(?:import\s+)?(?:[\w.]+\s+)?"([^"]+)"`)
	dottedImport = text.Pattern(`^(?:from\s+([\w.]+)\s+)?import\s+(?:static\s+)?\(?([\w., ]*)`)
	quotedImport = text.Pattern(`\b(from|import|require|require_relative|include|preload|load|extends)[\s(]*["'<]([^"'>]+)["'>]`)
	importWords  = []string{"import", "from", "require", "include", "load", "extends"}
)

// add notes what one source file imports.
func (r references) add(name, content string) {
	for _, folder := range []string{"fixture", "fixtures", "golden", "snapshots"} {
		if strings.Contains(content, folder+"/") || strings.Contains(content, folder+`"`) || strings.Contains(content, folder+"'") {
			r.dataFolders[folder] = true
		}
	}
	lang := languageOf(name)
	for line := range strings.Lines(strings.TrimPrefix(content, byteOrderMark)) {
		line = strings.TrimSpace(line)
		switch {
		case lang == golang && strings.HasPrefix(line, "func "):
			return
		case lang == golang:
			if match := goImport().FindStringSubmatch(line); match != nil {
				r.exact[match[1]] = true
			}
		case !containsAny(line, importWords):
		case lang == python || lang == jvm:
			r.addDotted(name, line)
		default:
			r.addQuoted(name, line)
		}
	}
}

func (r references) addDotted(importer, line string) {
	match := dottedImport().FindStringSubmatch(line)
	if match == nil {
		return
	}
	from := strings.TrimLeft(match[1], ".")
	dots := len(match[1]) - len(from)
	for item := range strings.SplitSeq(match[2], ",") {
		item, _, _ = strings.Cut(strings.TrimSpace(item), " ")
		module := strings.ReplaceAll(path.Join(from, item), ".", "/")
		if dots == 0 {
			addWithParents(r.partial, module)
		} else {
			addWithParents(r.exact, path.Join(importer, strings.Repeat("../", dots), module))
		}
	}
}

func (r references) addQuoted(importer, line string) {
	for _, match := range quotedImport().FindAllStringSubmatch(line, -1) {
		module := match[2]
		if languageOf(module) != "" {
			module = withoutExtension(module)
		}
		if strings.HasPrefix(module, ".") || match[1] == "require_relative" {
			addWithParents(r.exact, path.Join(path.Dir(importer), module))
		} else {
			addWithParents(r.partial, strings.TrimLeft(strings.TrimPrefix(module, "res:"), "@~#/"))
		}
	}
}

// addWithParents adds a path, and every folder above it.
func addWithParents(set map[string]bool, name string) {
	for ; name != "." && name != "/" && name != "" && !set[name]; name = path.Dir(name) {
		set[name] = true
	}
}
