package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

// SaveAgyAuth remembers the user's sign-in choice. Their other settings and comments stay, and a file that does not load is left alone.
func SaveAgyAuth(paths Paths, choice string) error {
	var chosen Settings
	chosen.Agy.Auth = choice
	if err := chosen.validate(); err != nil {
		return err
	}
	file, current := paths.UserFile(), defaults()
	if err := current.readUser(file, ""); err != nil {
		return err
	}
	source, err := text.ReadFile(file, yamlfile.Limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		return err
	}
	var out []byte
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		// Only comments, which the parser would drop.
		out = fmt.Appendf(nil, "%s\nagy:\n  auth: %s\n", source, chosen.Agy.Auth)
	} else {
		child(child(doc.Content[0], "agy"), "auth").SetString(chosen.Agy.Auth)
		if out, err = yaml.Dump(&doc, yaml.WithIndent(2)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(paths.Config, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(dirs.Real(file), out, 0o600)
}

// child returns the value under key, which it adds if need be.
func child(mapping *yaml.Node, key string) *yaml.Node {
	mapping.Kind, mapping.Tag, mapping.Value = yaml.MappingNode, "!!map", ""
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}
