package variables

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/edits"
	"github.com/locum/locum/internal/util/text"
)

// maxSource is the size of the largest file that is searched.
const maxSource = 1 << 20

// Mention is one file's reading of one variable.
type Mention struct {
	// File is relative to the project's root. For a check's own line it is that check's folder, with a final slash.
	Name, File string
	Reader     Reader
}

// Reader says what it is that reads a variable.
type Reader int

// The readers.
const (
	// Build is the part of a build file that is not about tests, such as a rule that publishes.
	Build Reader = iota
	// Test is a file of tests.
	Test
	// Support is a helper, a runner's settings or a script, on which any test may depend.
	Support
)

// Search returns the places where the tests in tree, their settings and the plan's checks read one of the names.
func Search(ctx context.Context, tree string, plan check.Plan, names []string) ([]Mention, error) {
	var mentions []Mention
	for _, c := range plan.Checks {
		for _, name := range names {
			if reads(c.Command, name, false) {
				mentions = append(mentions, Mention{Name: name, File: c.Dir + "/", Reader: Support})
			}
		}
	}
	err := fs.WalkDir(os.DirFS(tree), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// What locum cannot read, the checks cannot read either.
		case entry.IsDir() && file != "." && holdsOthersCode(tree, file):
			return fs.SkipDir
		case entry.Type().IsRegular():
			mentions = append(mentions, searchFile(tree, file, plan, names)...)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("look for the variables that the tests read: %w", err)
	}
	return mentions, nil
}

// holdsOthersCode reports whether a folder is one of dependencies, of Cargo's output or of test data.
func holdsOthersCode(tree, dir string) bool {
	known := []string{".git", "node_modules", "vendor", "third_party", "site-packages", ".venv", ".tox", "testdata"}
	if slices.Contains(known, path.Base(dir)) {
		return true
	}
	if path.Base(dir) != "target" {
		return false
	}
	_, err := os.Lstat(filepath.Join(tree, dir, "CACHEDIR.TAG"))
	return err == nil
}

func searchFile(tree, file string, plan check.Plan, names []string) []Mention {
	reader := Support
	inSource := false
	switch {
	case edits.IsBuildFile(file) || taskFile().MatchString(file):
		reader = Build
	case plan.UseOf(file) == check.Trusted:
	case edits.IsTestSource(file):
		reader = Test
	case edits.SupportsTests(file), plan.UseOf(file) == check.Examined:
	case path.Ext(file) == ".rs":
		reader = Test
		inSource = true
	default:
		return nil
	}
	source, err := text.ReadFile(filepath.Join(tree, file), maxSource)
	if err != nil {
		return nil
	}
	if inSource {
		_, source, _ = strings.Cut(source, "#[cfg(test)]")
	}

	var mentions []Mention
	bare := reader == Build || listsBareNames().MatchString(file)
	for _, name := range names {
		if !reads(source, name, bare) {
			continue
		}
		mention := Mention{Name: name, File: file, Reader: reader}
		if reader == Build && reads(partsAboutTests(file, source), name, bare) {
			mention.Reader = Support
		}
		mentions = append(mentions, mention)
	}
	return mentions
}

var (
	taskFile = text.Pattern(`(?i)(^|/)(\.?justfile|taskfile\.ya?ml|deno\.jsonc?|composer\.json|rakefile|tox\.(ini|toml))$`)
	// listsBareNames matches the settings that list variables without quotes.
	listsBareNames = text.Pattern(`\.ini$`)

	// readBefore matches what comes before a name that is looked up: a quote, a shell's dollar, or a word for the environment.
	readBefore = text.Pattern(`(["'$]|\$[{(]|(?i:env)(\.|\{|::?))$`)
	// setBefore and setAfter match what surrounds a name that a test gives a value of its own, or removes.
	setBefore = text.Pattern(`(?i)((set|del|stub|put|remove)_?(env|var)\w*|environ\.pop)\(\s*["']$|(delete process\.env\.|unset )$`)
	setAfter  = text.Pattern(`^(["']\]|["'])?(\s*=[^=~]|:\s+["']|:["'])`)
	// aboutTests matches the name of a rule, a script or a section for tests.
	aboutTests = text.Pattern(`(?i)(\b|_|py|vi)(tests?|check|spec)(\b|_)|\[testenv\]`)
)

// reads reports whether source looks a variable up. With bare, its name alone is enough.
func reads(source, name string, bare bool) bool {
	for before, after := range occurrences(source, name) {
		// A shell's test compares with the sign that elsewhere assigns.
		expanded := strings.HasSuffix(before, "$")
		if !expanded && (setBefore().MatchString(before) || setAfter().MatchString(after)) {
			continue
		}
		takenApart := strings.Contains(after, "} = process.env")
		if bare || takenApart || readBefore().MatchString(before) {
			return true
		}
	}
	return false
}

// occurrences yields what is near each use of a word, before it and after it on the same line.
func occurrences(source, word string) iter.Seq2[string, string] {
	const near = 120
	return func(yield func(before, after string) bool) {
		for end := 0; ; {
			offset := strings.Index(source[end:], word)
			if offset < 0 {
				return
			}
			start := end + offset
			end = start + len(word)
			if inWord(source, start-1) || inWord(source, end) {
				continue
			}
			before := source[max(0, start-near):start]
			after, _, _ := strings.Cut(source[end:min(len(source), end+near)], "\n")
			if !yield(before[strings.LastIndexByte(before, '\n')+1:], after) {
				return
			}
		}
	}
}

func inWord(source string, i int) bool {
	if i < 0 || i >= len(source) {
		return false
	}
	c := source[i]
	return c == '_' || ('0' <= c && c <= '9') || ('A' <= c && c <= 'Z') || ('a' <= c && c <= 'z')
}

// partsAboutTests returns the lines of a build file whose key speaks of tests, and those under a heading that does.
func partsAboutTests(file, source string) string {
	hasSections := slices.Contains([]string{".toml", ".cfg", ".ini"}, path.Ext(file))
	var parts strings.Builder
	inside := false
	for line := range strings.Lines(source) {
		// What a rule depends on comes after its colon, as in "release: test".
		key, _, hasKey := strings.Cut(line, ":")
		isHeading := !strings.ContainsAny(line[:1], " \t\r\n#") && !strings.HasPrefix(line, "if")
		if hasSections {
			isHeading = line[0] == '['
		}
		if isHeading {
			inside = aboutTests().MatchString(key)
		}
		if inside || (hasKey && line[0] != '\t' && aboutTests().MatchString(key)) {
			parts.WriteString(line)
		}
	}
	return parts.String()
}
