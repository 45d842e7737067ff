// Package ci reads which commands a project's GitHub Actions and GitLab CI run on a change. It runs none of them.
package ci

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

const (
	workflowFolder = ".github/workflows"
	gitLabFile     = ".gitlab-ci.yml"
)

// Command is one simple command of a job.
type Command struct {
	// File names the workflow, and Dir the folder in which the command runs. Both are relative to the project's root.
	File, Dir string
	// Words are without their quotes. One that only the CI could work out is Unknown.
	Words []string
	// Line is the command as it is spelled, without the variables that are set in front of it and without redirections.
	Line string
	// Decisive is true if the command always runs, and the job fails when it does.
	Decisive bool
}

// Unknown stands for a word that holds a variable or a substitution.
const Unknown = "$?"

// Read returns the commands of the project at root, and an error that names each workflow that cannot be read.
func Read(root string) (commands []Command, unreadable []error) {
	read := func(file string, parse func(file, source string) ([]Command, error)) {
		found, err := readFile(root, file, parse)
		if err != nil {
			unreadable = append(unreadable, fmt.Errorf("%s: %w", text.Name(file), err))
		}
		commands = append(commands, found...)
	}
	entries, _ := os.ReadDir(filepath.Join(root, workflowFolder)) // Most projects have no such folder.
	for _, entry := range entries {
		if ending := path.Ext(entry.Name()); ending == ".yml" || ending == ".yaml" {
			read(path.Join(workflowFolder, entry.Name()), parseGitHub)
		}
	}
	read(gitLabFile, parseGitLab)
	return commands, unreadable
}

func readFile(root, file string, parse func(file, source string) ([]Command, error)) ([]Command, error) {
	name := filepath.Join(root, file)
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !info.Mode().IsRegular()) {
		return nil, nil
	}
	source, err := text.ReadFile(name, yamlfile.Limit)
	if err != nil {
		return nil, err
	}
	return parse(file, source)
}

// entries returns the values of a YAML mapping in the order in which they are written, with their keys.
func entries(mapping *yaml.Node) (keys []string, values []*yaml.Node) {
	if mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		keys = append(keys, mapping.Content[i].Value)
		values = append(values, mapping.Content[i+1])
	}
	return keys, values
}

// isOn reports whether a switch is set to anything but false. An expression counts as on.
func isOn(value any) bool { return value != nil && value != false }
