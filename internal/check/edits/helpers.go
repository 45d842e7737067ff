package edits

import (
	"context"
	"path"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

var (
	// importsFramework matches a source that uses a test framework.
	importsFramework = text.Pattern(`(?m)^\s*(import\s+)?"testing"|^(import|from)\s+(pytest|unittest|org\.junit)\b|` +
		`(from|require\(?)\s*["'](node:test|bun:test|vitest|chai|@jest/globals|@testing-library/|rspec|minitest)|#include\s*[<"](gtest|catch2)/`)
	frameworkHints = []string{"test", "chai", "jest", "junit", "rspec", "catch2"}
	// vagueHelperName matches the stems that a test's helper may have, but so may a part of the product.
	vagueHelperName = text.Pattern(`(?i)(^|[_-])(helpers?|support|assert(s|ions)?|expect|matchers|fixtures|harness|checks)$`)
	asserts         = text.Pattern(`(?i)\bassert|\bexpect\(`)
)

// isHelper decides about a file whose path leaves it open whether it serves the tests, by who imports it.
// Being imported only by tests is never enough, since that is also true of a small library.
func (s *separator) isHelper(ctx context.Context, c patch.Change) bool {
	lang := languageOf(c.Path)
	at := sideOf(c)
	if folder := likelyTestFolder(c.Path); folder != "" {
		return s.isInTestFolder(ctx, c, folder)
	}
	if lang == "" {
		folder := dataFolder().FindStringSubmatch(c.Path)
		return folder != nil && s.tree.usage(ctx, at, "").onlyTestsMention(folder[2])
	}

	module := s.tree.moduleOf(at, c.Path)
	switch {
	case isNamedLikeTest(c.Path):
		return !s.tree.usage(ctx, at, lang).productImports(module)
	case helperName().MatchString(stem(c.Path)) && lang != golang:
		usage := s.tree.usage(ctx, at, lang)
		return !usage.productImports(module) && !usage.subjects[stem(c.Path)]
	case s.readsLikeHelper(c):
		usage := s.tree.usage(ctx, at, lang)
		if lang == golang && helperName().MatchString(stem(c.Path)) {
			return !usage.productImports(module)
		}
		hasOwnTests := usage.subjects[stem(c.Path)]
		if lang == golang {
			hasOwnTests = usage.testFolders[path.Dir(c.Path)]
		}
		return !usage.productImports(module) && usage.testsImport(module) && !hasOwnTests
	}
	return false
}

// isInTestFolder decides about a file below a folder that is named as if it served tests.
func (s *separator) isInTestFolder(ctx context.Context, c patch.Change, folder string) bool {
	lang := languageOf(c.Path)
	at := sideOf(c)
	usage := s.tree.usage(ctx, at, lang)
	if isNamedLikeTest(c.Path) {
		return !usage.productImports(s.tree.moduleOf(at, c.Path))
	}
	if lang == golang {
		module := s.tree.moduleOf(at, c.Path)
		testsOnlyItself := s.tree.has(at, withoutExtension(c.Path)+"_test.go") && !usage.testsImport(module)
		return !usage.productImports(module) && !testsOnlyItself
	}
	if usage.productImports(folder) {
		return false
	}
	if usage.testFolders[folder] {
		return true
	}
	// A folder without tests is the product's if tests elsewhere are named after the file.
	return !isSpecFolder(folder) && !usage.subjects[stem(c.Path)]
}

// readsLikeHelper reports whether a source's own text suggests that it serves tests.
func (s *separator) readsLikeHelper(c patch.Change) bool {
	if productFolder().MatchString(c.Path) && languageOf(c.Path) != golang {
		return false
	}
	content := s.tree.text(imageOn(sideOf(c), c))
	if vagueHelperName().MatchString(stem(c.Path)) && asserts().MatchString(content) {
		return true
	}
	// Imports come first, and a plain search spares most files the pattern.
	head := content[:min(len(content), 4096)]

	return containsAny(head, frameworkHints) && importsFramework().MatchString(head) && !strings.Contains(content, "import.meta.vitest")
}
