package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

// Addition is one more value for a setting that is a list, or else HostNetwork.
type Addition struct{ Key, Value string }

// HostNetwork is the addition that gives checks the user's whole network.
func HostNetwork() Addition { return Addition{Key: "checks.network", Value: "host"} }

// AddToProject saves settings for the project at root in the user's own file.
// Its other settings and its comments stay, and a file that does not load is left alone.
func AddToProject(paths Paths, root string, additions []Addition) error {
	file := paths.UserFile()
	current := defaults()
	if err := current.readUser(file, root); err != nil {
		return err
	}
	source, err := text.ReadFile(file, yamlfile.Limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := withAdditions(source, root, additions)
	if err != nil {
		return fmt.Errorf("edit %s: %w", file, err)
	}
	if err := os.MkdirAll(paths.Config, 0o700); err != nil {
		return fmt.Errorf("make the folder for your settings: %w", err)
	}
	return renameio.WriteFile(dirs.Real(file), []byte(edited), 0o600)
}

func withAdditions(source, root string, additions []Addition) (string, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		return "", err
	}
	comments := ""
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		// The parser drops the comments of a file that has nothing else.
		comments = strings.TrimLeft(strings.TrimRight(source, "\n")+"\n", "\n")
		doc = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{}}}
	}
	project := projectNode(child(doc.Content[0], "projects"), root)
	for _, addition := range additions {
		if err := addTo(project, addition); err != nil {
			return "", err
		}
	}
	out, err := yaml.Dump(&doc, yaml.WithIndent(2))
	return comments + string(out), err
}

// projectNode returns the settings of the project at root, however the user has spelled its path.
func projectNode(projects *yaml.Node, root string) *yaml.Node {
	for i := 0; i+1 < len(projects.Content); i += 2 {
		if dirs.Real(Expand(Expand("/", "~"), projects.Content[i].Value)) == root {
			return projects.Content[i+1]
		}
	}
	return child(projects, root)
}

func addTo(project *yaml.Node, addition Addition) error {
	if project.Kind == yaml.AliasNode {
		return errors.New("this project's settings are an alias, which others may share: write them out")
	}
	key, _, _ := strings.Cut(addition.Key, ".")
	node := child(project, key)
	if node.Kind == yaml.AliasNode {
		return fmt.Errorf("%s is an alias, which others may share: write it out", key)
	}
	isEmpty := node.Kind == 0 || node.ShortTag() == "!!null"
	if addition == HostNetwork() {
		if !isEmpty && node.Kind != yaml.MappingNode {
			commands := *node
			*node = yaml.Node{}
			*child(node, "commands") = commands
		}
		child(node, "network").SetString(addition.Value)
		return nil
	}

	if isEmpty {
		*node = yaml.Node{Kind: yaml.SequenceNode, LineComment: node.LineComment}
	} else if node.Kind == yaml.ScalarNode {
		only := *node
		*node = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&only}}
	}
	if !slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Value == addition.Value }) {
		item := &yaml.Node{}
		item.SetString(addition.Value)
		node.Content = append(node.Content, item)
	}
	return nil
}
