// Package yamlfile decodes the YAML that people write: settings, roles and plans.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/text"
)

// Limit is the size of the largest file that is read.
const Limit = 1 << 20

// Read decodes the file at path into v. An error names the file.
func Read(path string, v any) error {
	source, err := text.ReadFile(path, Limit)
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
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		return explain(err)
	}
	if doc.IsZero() {
		return nil
	}
	foldKeys(&doc)
	return Load(&doc, v)
}

// Load is Decode for a type that unmarshals its own node.
func Load(node *yaml.Node, v any) error {
	return explain(node.Load(v, yaml.WithKnownFields()))
}

// foldKeys lower-cases every key that is not a path.
func foldKeys(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && !strings.Contains(child.Value, "/") {
			child.Value = strings.ToLower(child.Value)
		}
		foldKeys(child)
	}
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
	return Load(node, (*[]string)(s))
}
