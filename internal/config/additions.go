package config

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/yamlfile"
)

// Addition is one more value for a setting that is a list, or else HostNetwork.
type Addition struct{ Key, Value string }

// HostNetwork is the addition that gives checks the user's whole network.
func HostNetwork() Addition { return Addition{Key: "checks.network", Value: "host"} }

// AddToProject saves settings for the project at root in the user's own file.
// Its other settings and its comments stay, and a file that does not load is left alone.
func AddToProject(paths Paths, root string, additions []Addition) error {
	target := Target{Paths: paths, Root: root}
	return target.rewrite(func(source string) (string, error) {
		for _, addition := range additions {
			var err error
			source, err = target.edit(source, addition.Key, addition.apply)
			if err != nil {
				return "", err
			}
		}
		return source, target.check(source)
	})
}

// apply is the yamlfile.Change that makes the addition.
func (a Addition) apply(old *yaml.Node) *yaml.Node {
	if a == HostNetwork() {
		return stringNode(a.Value)
	}
	list := old
	if yamlfile.IsEmpty(old) {
		list = &yaml.Node{Kind: yaml.SequenceNode}
	} else if old.Kind != yaml.SequenceNode {
		list = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{old}}
	}
	if !slices.ContainsFunc(list.Content, func(item *yaml.Node) bool { return item.Value == a.Value }) {
		list.Content = append(list.Content, stringNode(a.Value))
	}
	return list
}
