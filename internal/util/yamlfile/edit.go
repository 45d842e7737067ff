package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Change returns the new value for a key, or nil to remove the key. The old value is nil if there is none.
type Change func(old *yaml.Node) *yaml.Node

// Edit changes the value at a path of keys, and makes the keys on the way. The source has LF line ends.
// Only the lines of that one entry are written anew, and no comment is lost. An edit that would change any other value,
// as through an anchor, is an error.
func Edit(source string, path []string, change Change) (string, error) {
	doc, err := onlyDocument(source)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(source))
	if len(lines) > 0 && !strings.HasSuffix(source, "\n") {
		lines[len(lines)-1] += "\n"
	}
	place := locate(doc, lines, path)
	rewritten, err := place.rewrite(lines, change)
	if err != nil {
		return "", err
	}
	edited := strings.Join(slices.Concat(lines[:place.start], rewritten, lines[place.end:]), "")
	if !sameBeside(path, source, edited) {
		return "", errShared
	}
	return edited, nil
}

var errShared = errors.New("that would change other values too, as through an anchor or an alias: edit the file by hand")

// Find returns the value at a path of keys, or nil. It returns nil for a source that cannot be parsed, too.
func Find(source string, path ...string) *yaml.Node {
	doc, err := onlyDocument(source)
	if err != nil || doc == nil {
		return nil
	}
	node := doc.Content[0]
	for _, key := range path {
		i := indexOf(node, key)
		if i < 0 {
			return nil
		}
		node = node.Content[i+1]
	}
	return node
}

// IsEmpty reports whether a value is absent, or a key has nothing after it.
func IsEmpty(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }

// indexOf returns the place of a key in a mapping's content, or -1. Like Decode, it ignores letter case except in paths.
func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if foldKey(mapping.Content[i].Value) == foldKey(key) {
			return i
		}
	}
	return -1
}

// place is the part of a source that an edit writes anew.
type place struct {
	// start and end are indexes of lines. They are equal where an entry is added.
	start, end int
	indent     int
	// path leads from the mapping that those lines are in to the value.
	path []string
}

// locate finds the innermost entry on the path that has lines of its own, or else where to add one.
func locate(doc *yaml.Node, lines []string, path []string) place {
	if doc == nil {
		return place{start: len(lines), end: len(lines), path: path}
	}
	mapping := doc.Content[0]
	if !isBlockMapping(mapping) {
		return place{end: len(lines), path: path}
	}
	for {
		indent := mapping.Content[0].Column - 1
		i := indexOf(mapping, path[0])
		if i < 0 {
			end := entryEnd(lines, mapping.Content[len(mapping.Content)-2].Line, indent)
			return place{start: end, end: end, indent: indent, path: path}
		}
		key := mapping.Content[i]
		mapping = mapping.Content[i+1]
		if len(path) == 1 || !isBlockMapping(mapping) {
			return place{start: min(key.Line-1, len(lines)), end: entryEnd(lines, key.Line, indent), indent: indent, path: path}
		}
		path = path[1:]
	}
}

func isBlockMapping(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0
}

// entryEnd returns the index of the line after an entry, whose key is on the line with the given number.
// The blank lines after it, and comments that are not indented beneath it, belong to what follows.
func entryEnd(lines []string, keyLine, indent int) int {
	end := min(keyLine, len(lines))
	for i := end; i < len(lines); i++ {
		content := strings.TrimSpace(lines[i])
		depth := len(lines[i]) - len(strings.TrimLeft(lines[i], " "))
		isItem := content == "-" || strings.HasPrefix(content, "- ")
		closes := strings.HasPrefix(content, "]") || strings.HasPrefix(content, "}")
		switch {
		case content == "":
		case depth > indent || depth == indent && (isItem || closes):
			end = i + 1
		case content[0] != '#':
			return end
		}
	}
	return end
}

// rewrite returns the lines that replace those of the place.
func (p place) rewrite(lines []string, change Change) ([]string, error) {
	doc, err := onlyDocument(strings.Join(lines[p.start:p.end], ""))
	if err != nil {
		// The whole source parses, so these lines refer to an anchor outside them.
		return nil, errShared
	}
	if doc == nil {
		doc = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	before := comments(doc)
	mapping := doc.Content[0]
	if err := apply(mapping, p.path, change); err != nil {
		return nil, err
	}
	var written []byte
	if len(mapping.Content) > 0 {
		written, err = yaml.Dump(doc, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false))
		if err != nil {
			return nil, fmt.Errorf("write the new value: %w", err)
		}
	}

	// A comment whose value has gone moves above the entry.
	var rewritten []string
	for _, comment := range before {
		if !strings.Contains(string(written), comment+"\n") {
			rewritten = append(rewritten, comment+"\n")
		}
	}
	rewritten = slices.AppendSeq(rewritten, strings.Lines(string(written)))
	for i, line := range rewritten {
		if line != "\n" {
			rewritten[i] = strings.Repeat(" ", p.indent) + line
		}
	}
	return rewritten, nil
}

// apply makes the change beneath a mapping.
func apply(mapping *yaml.Node, path []string, change Change) error {
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("there is a value or an alias where %s would go: edit the file by hand", path[0])
	}
	i := indexOf(mapping, path[0])
	var old *yaml.Node
	if i >= 0 && !IsEmpty(mapping.Content[i+1]) {
		old = mapping.Content[i+1]
	}

	value := old
	if len(path) == 1 {
		value = change(old)
	} else {
		if value == nil {
			value = &yaml.Node{Kind: yaml.MappingNode}
		}
		if err := apply(value, path[1:], change); err != nil {
			return err
		}
		if len(value.Content) == 0 {
			value = nil
		}
	}

	switch {
	case i < 0 && value != nil:
		key := &yaml.Node{}
		key.SetString(path[0])
		mapping.Content = append(mapping.Content, key, value)
	case i >= 0 && value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	case i >= 0:
		keepLineComment(mapping.Content[i], mapping.Content[i+1], value)
		mapping.Content[i+1] = value
	}
	return nil
}

// keepLineComment leaves the comment on a key's line there, whichever shape the new value has.
func keepLineComment(key, old, value *yaml.Node) {
	comment := key.LineComment + old.LineComment
	if comment == "" || old == value && key.LineComment != "" {
		return
	}
	old.LineComment = ""
	key.LineComment = ""
	if value.Kind == yaml.ScalarNode || value.Style&yaml.FlowStyle != 0 {
		value.LineComment = comment
	} else {
		key.LineComment = comment
	}
}

// comments returns each line of comment in a tree.
func comments(node *yaml.Node) []string {
	var all []string
	add := func(comment string) {
		for line := range strings.Lines(comment) {
			if line = strings.TrimSpace(line); line != "" {
				all = append(all, line)
			}
		}
	}
	add(node.HeadComment)
	add(node.LineComment)
	for _, child := range node.Content {
		all = append(all, comments(child)...)
	}
	add(node.FootComment)
	return all
}

// sameBeside reports whether two sources hold the same values everywhere but at the path.
func sameBeside(path []string, before, after string) bool {
	var trees [2]any
	for i, source := range []string{before, after} {
		doc, err := onlyDocument(source)
		if err != nil {
			return false
		}
		if doc != nil {
			foldKeys(doc)
			if doc.Load(&trees[i]) != nil {
				return false
			}
		}
	}
	return reflect.DeepEqual(without(trees[0], path), without(trees[1], path))
}

// without returns a decoded tree without the value at a path, and without the keys that only led to it.
func without(tree any, path []string) any {
	if len(path) == 0 {
		return nil
	}
	mapping, ok := tree.(map[string]any)
	if !ok {
		return tree
	}
	key := foldKey(path[0])
	mapping[key] = without(mapping[key], path[1:])
	if mapping[key] == nil {
		delete(mapping, key)
	}
	if len(mapping) == 0 {
		return nil
	}
	return mapping
}
