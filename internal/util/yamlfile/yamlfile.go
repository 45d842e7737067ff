// Package yamlfile decodes and edits the YAML that people write: settings, roles and plans.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/text"
)

// Limit is the size of the largest file that is read.
const Limit = 1 << 20

// Read decodes the file at path into v. An error names the file.
func Read(path string, v any) error {
	source, err := text.ReadFile(path, Limit)
	if errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(path, ".yaml") {
		// A file that may be absent would otherwise be passed over in silence for its ending.
		misnamed := strings.TrimSuffix(path, ".yaml") + ".yml"
		if _, statErr := os.Stat(misnamed); statErr == nil {
			return fmt.Errorf("%s is not read: rename it to %s", misnamed, filepath.Base(path))
		}
	}
	if err != nil {
		return err
	}
	if err := Decode(source, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Decode decodes source into v. Keys match in any letter case, and an unknown one is an error.
func Decode(source string, v any) error {
	doc, err := onlyDocument(source)
	if err != nil || doc == nil {
		return err
	}
	if err := refuseTags(doc, strings.Split(lineEnds.Replace(strings.TrimPrefix(source, "\ufeff")), "\n")); err != nil {
		return err
	}
	foldKeys(doc)
	return Load(doc, v)
}

// onlyDocument returns the one document that holds anything, or nil. A second one would be ignored, so it is an error.
func onlyDocument(source string) (*yaml.Node, error) {
	var only *yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		doc := new(yaml.Node)
		err := decoder.Decode(doc)
		switch {
		case errors.Is(err, io.EOF):
			return only, nil
		case err != nil:
			return nil, explain(err)
		case len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null":
		case only != nil:
			return nil, fmt.Errorf("line %d: a second document starts here: remove the --- and keep all the keys in one", doc.Line)
		default:
			only = doc
		}
	}
}

// lineEnds are all that the YAML parser counts as the end of a line.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// refuseTags refuses a value that starts with "!". YAML takes that as a tag and drops it, which turns
// "! grep -q TODO a.txt" into its opposite. The parser keeps no trace of a bare "!", so the source is consulted.
func refuseTags(n *yaml.Node, lines []string) error {
	if n.Kind == yaml.ScalarNode && n.Line >= 1 && n.Line <= len(lines) && n.Column >= 1 {
		line := []rune(lines[n.Line-1])
		written := string(line[min(n.Column-1, len(line)):])
		if strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") {
			return fmt.Errorf("line %d: YAML would drop the ! at the start of %s: put the whole value in quotes", n.Line, text.Line(written, 80))
		}
	}
	for _, child := range n.Content {
		if err := refuseTags(child, lines); err != nil {
			return err
		}
	}
	return nil
}

// Load is Decode for a type that unmarshals its own node.
func Load(node *yaml.Node, v any) error {
	return explain(node.Load(v, yaml.WithKnownFields()))
}

// foldKeys lower-cases every key that is not a path.
func foldKeys(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			child.Value = foldKey(child.Value)
		}
		foldKeys(child)
	}
}

func foldKey(key string) string {
	if strings.Contains(key, "/") {
		return key
	}
	return strings.ToLower(key)
}

var unknownField = text.Pattern(`field (.+) not found in type \S+`)

var wrongShape = text.Pattern(`(?s)cannot construct !!(\w+)(.*) into (.+)`)

// shape says how a value of a Go type is written.
func shape(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	case goType == "bool":
		return "true or false"
	case strings.HasPrefix(goType, "int"):
		return "a whole number"
	case goType == "string":
		return "text, in quotes if it has a colon or starts with a bracket"
	}
	return "something else, such as keys with values"
}

// explain words the library's error for a reader who has never seen our Go types.
func explain(err error) error {
	if all, ok := errors.AsType[*yaml.LoadErrors](err); ok && len(all.Errors) > 0 {
		err = all.Errors[0]
	}
	one, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	message := unknownField().ReplaceAllString(one.Message, `unknown key "$1"`)
	if m := wrongShape().FindStringSubmatch(message); m != nil {
		found := cmp.Or(map[string]string{"seq": "a list", "map": "a set of keys"}[m[1]], "the value"+m[2])
		message = strings.Replace(message, m[0], found+" does not belong here: expected "+shape(m[3]), 1)
	}
	if strings.HasPrefix(message, "line ") {
		return errors.New(message)
	}
	return fmt.Errorf("line %d: %s", one.Mark.Line, message)
}

// Strings is a list that may also be written as a single value.
type Strings []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Strings) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = Strings{node.Value}
		return nil
	}
	for _, item := range node.Content {
		if node.Kind == yaml.SequenceNode && item.ShortTag() == "!!null" {
			return fmt.Errorf("line %d: this item is empty, or only a comment: give it a value, or remove it", item.Line)
		}
	}
	return Load(node, (*[]string)(s))
}
