package workspace

import (
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/text"
)

// Missed returns the project's ignored files and folders that were left out, and that a failure's output mentions.
func (s *Slot) Missed(output string) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	base, err := s.load()
	if err != nil {
		return nil, err
	}
	mentioned := namesIn(text.MovePath(text.MovePath(output, s.Tree, "."), base.Root, "."), base.Root)
	var missed []string
	base.Top.Walk("", func(name string, n *manifest.Node) bool {
		// A module is imported without its extension.
		stem, _, _ := strings.Cut(n.Name, ".")
		if n.Role == manifest.Omitted && n.Verdict == manifest.Ignored && !isLitter(path.Dir(name), n.Name) && (mentioned[n.Name] || mentioned[stem]) {
			missed = append(missed, name)
		}
		return n.Role == manifest.Source
	})
	// Of many packages' dist folders, those of a package that is mentioned too are meant.
	elsewhere := func(name string) bool { return strings.Contains(name, "/") && !mentioned[path.Base(path.Dir(name))] }
	if likely := slices.DeleteFunc(slices.Clone(missed), elsewhere); len(likely) > 0 {
		return likely, nil
	}
	return missed, nil
}

// missingSigns are how programs say that a file or a module is not there, in lower case.
var missingSigns = []string{
	"no such file", "enoent", "not found", "not exist", "no module", "cannot find", "can't find", "could not find", "cannot open", "can't open",
	"could not open", "couldn't read", "cannot import", "resolve", "failed to load", "no matching files", "no required module", "is not in std", "missing",
}

// namesIn returns the parts of each path or module name on the lines that miss something. A bare word counts only
// as a program on PATH in the project at root, or every "build failed" would name a folder.
func namesIn(output, root string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		if !slices.ContainsFunc(missingSigns, func(sign string) bool { return strings.Contains(lower, sign) }) {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if !strings.ContainsAny(strings.TrimRight(word, "."), "/.'\"`‘") {
				program, _ := exec.LookPath(strings.TrimSuffix(word, ":")) // most words are none
				word = text.MovePath(program, root, ".")
			}
			if strings.HasPrefix(strings.TrimLeft(word, "('\"`‘"), "/") {
				continue // It lies outside the project.
			}
			for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return !text.InName(r) }) {
				names[strings.TrimRight(part, ".")] = true
				if part[0] != '.' {
					for name := range strings.SplitSeq(part, ".") {
						names[name] = true
					}
				}
			}
		}
	}
	delete(names, "")
	return names
}
