package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/yamlfile"
)

// Target is a place where settings are saved. Its edits keep the file's other settings, its comments and its layout.
type Target struct {
	Paths Paths
	// Root is a project's root. Without it, the settings are the user's for every project.
	Root string
	// Shared chooses the project's own file, in place of the project's section in the user's.
	Shared bool
}

// SaveAgyAuth remembers the user's sign-in choice.
func SaveAgyAuth(paths Paths, choice string) error {
	return Target{Paths: paths}.Set("agy.auth", choice)
}

// File is the file that the target is in.
func (t Target) File() string {
	if t.Shared {
		return ProjectFile(t.Root)
	}
	return t.Paths.UserFile()
}

// Set gives a setting one value, or for a list, any number. It leaves alone a file that would not load afterwards.
func (t Target) Set(key string, values ...string) error {
	key = fullKey(key)
	value, alone, err := parseSetting(key, values)
	if err != nil {
		return err
	}
	if t.Shared {
		takeWishes(&alone, Settings{})
		if firstKey(reflect.ValueOf(alone.Personal)) != "" {
			return fmt.Errorf("a project's file is shared, so it cannot set %s: use --local to set that for this project in your own file", key)
		}
	}
	return t.rewrite(func(source string) (string, error) {
		edited, err := t.edit(source, key, func(old *yaml.Node) *yaml.Node { return inPlaceOf(old, value) })
		if err != nil {
			return "", err
		}
		return edited, t.check(edited)
	})
}

// Unset removes a setting or a group of them, and reports whether it was there.
// The key may be one that locum does not know, so that a misspelt one can be removed.
func (t Target) Unset(key string) (removed bool, err error) {
	key = strings.ToLower(key)
	if _, err := os.Stat(t.File()); err == nil {
		err = t.rewrite(func(source string) (string, error) {
			path := t.pathTo(source, key)
			removed = yamlfile.Find(source, path...) != nil
			if !removed {
				return source, nil
			}
			return yamlfile.Edit(source, path, func(*yaml.Node) *yaml.Node { return nil })
		})
		if err != nil || removed {
			return removed, err
		}
	}
	_, _, err = Settings{}.Get(key)
	return false, err
}

// fullKey returns a key in lower case. As in the files, checks alone stands for its commands.
func fullKey(key string) string {
	key = strings.ToLower(key)
	if key == "checks" {
		return "checks.commands"
	}
	return key
}

// Preview returns the entry that Set would save, as Get would give it if nothing else had a say.
func Preview(key string, values ...string) (Entry, error) {
	key = fullKey(key)
	_, alone, err := parseSetting(key, values)
	if err != nil {
		return Entry{}, err
	}
	entries, _, err := alone.Get(key)
	if err != nil {
		return Entry{}, err
	}
	return entries[0], nil
}

// parseSetting checks typed values. It returns them as YAML, and as settings that hold nothing else.
func parseSetting(key string, values []string) (*yaml.Node, Settings, error) {
	kind, err := typeOf(key)
	if err != nil {
		return nil, Settings{}, err
	}
	value, err := valueNode(kind, values)
	if err != nil {
		return nil, Settings{}, fmt.Errorf("%s %w", key, err)
	}
	source, err := yamlfile.Edit("", strings.Split(key, "."), func(*yaml.Node) *yaml.Node { return value })
	if err != nil {
		return nil, Settings{}, err
	}
	var alone Settings
	if err := yamlfile.Decode(source, &alone); err != nil {
		// The line is that of a file which the user has never seen.
		_, reason, _ := strings.Cut(err.Error(), ": ")
		return nil, Settings{}, fmt.Errorf("%s: %s", key, reason)
	}
	if err := alone.validate(); err != nil {
		return nil, Settings{}, err
	}
	namesVariables := key == "env" || key == "check_env" || strings.HasSuffix(key, ".env")
	if namesVariables && slices.ContainsFunc(values, func(name string) bool { return strings.ContainsAny(name, "= ") }) {
		return nil, Settings{}, fmt.Errorf("%s takes the names of variables alone, one an argument: export their values", key)
	}
	if entries, _, _ := alone.Get(key); entries[0].Value == nil {
		return nil, Settings{}, fmt.Errorf("%s cannot be %s: use 1 or more, or unset it for the default", key, values[0])
	}
	return value, alone, nil
}

// valueNode turns typed words into a value of a setting's type. Its error follows the setting's key.
func valueNode(kind reflect.Type, values []string) (*yaml.Node, error) {
	if len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }) {
		return nil, errors.New("cannot be empty: give a value, or unset it")
	}
	if !utf8.ValidString(strings.Join(values, " ")) {
		return nil, errors.New("must be UTF-8 text")
	}
	if kind.Kind() == reflect.Slice {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, value := range values {
			list.Content = append(list.Content, stringNode(value))
		}
		return list, nil
	}
	if len(values) > 1 {
		return nil, errors.New("takes one value: put it in quotes if it has spaces")
	}
	if kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	switch kind {
	case reflect.TypeFor[bool]():
		value := strings.ToLower(values[0])
		if value != "true" && value != "false" {
			return nil, fmt.Errorf("cannot be %q: use true or false", values[0])
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value}, nil
	case reflect.TypeFor[int](), reflect.TypeFor[int64]():
		number, err := strconv.Atoi(values[0])
		if err != nil {
			return nil, fmt.Errorf("cannot be %q: use a whole number", values[0])
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(number)}, nil
	}
	return stringNode(values[0]), nil
}

// stringNode is text that stays text, whatever it looks like. Quotes keep one with line ends exact wherever it is put.
func stringNode(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if value == "<<" || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// inPlaceOf returns value. A new list takes over the style of an old one, and the items that both have keep their comments.
func inPlaceOf(old, value *yaml.Node) *yaml.Node {
	if old == nil || old.Kind != yaml.SequenceNode || value.Kind != yaml.SequenceNode {
		return value
	}
	value.Style = old.Style
	for i, item := range value.Content {
		same := slices.IndexFunc(old.Content, func(other *yaml.Node) bool { return other.Kind == yaml.ScalarNode && other.Value == item.Value })
		if same >= 0 {
			value.Content[i] = old.Content[same]
		}
	}
	return value
}

// rewrite puts the target's file through edit.
func (t Target) rewrite(edit func(source string) (string, error)) error {
	file := t.File()
	fileMode := fs.FileMode(0o600)
	folderMode := fs.FileMode(0o700)
	if t.Shared {
		if !dirs.Within(t.Root, dirs.Real(file)) {
			return fmt.Errorf("%s is a link that leads out of the project: edit that file by hand", file)
		}
		fileMode = 0o644
		folderMode = 0o755
	}
	// A new config.yaml would hide the error about a config.yml.
	if _, err := os.Stat(file); err != nil {
		if err := read(file, &Settings{}); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(file), folderMode); err != nil {
		return fmt.Errorf("make the folder for the settings: %w", err)
	}
	if err := yamlfile.Rewrite(file, fileMode, edit); err != nil {
		return fmt.Errorf("%s was not changed: %w", file, err)
	}
	return nil
}

// edit changes one setting in the target's source.
func (t Target) edit(source, key string, change yamlfile.Change) (string, error) {
	if key != "checks.commands" && strings.HasPrefix(key, "checks.") && t.hasBareChecks(source) {
		var err error
		source, err = yamlfile.Edit(source, t.pathTo(source, "checks"), func(commands *yaml.Node) *yaml.Node {
			return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{stringNode("commands"), commands}}
		})
		if err != nil {
			return "", err
		}
	}
	return yamlfile.Edit(source, t.pathTo(source, key), change)
}

// hasBareChecks reports whether checks holds the commands alone.
func (t Target) hasBareChecks(source string) bool {
	checks := yamlfile.Find(source, t.pathTo(source, "checks")...)
	return !yamlfile.IsEmpty(checks) && (checks.Kind == yaml.ScalarNode || checks.Kind == yaml.SequenceNode)
}

// pathTo returns the keys that lead to a setting in the target's source, however the user has spelled the project's path.
func (t Target) pathTo(source, key string) []string {
	if key == "checks.commands" && t.hasBareChecks(source) {
		key = "checks"
	}
	path := strings.Split(key, ".")
	if t.Root == "" || t.Shared {
		return path
	}
	spelled := t.Root
	if projects := yamlfile.Find(source, "projects"); projects != nil {
		for i := 0; i+1 < len(projects.Content); i += 2 {
			if name := projects.Content[i].Value; dirs.Real(FromHome(name)) == t.Root {
				spelled = name
			}
		}
	}
	return slices.Concat([]string{"projects", spelled}, path)
}

// check returns the reason why the target's file would not load with this source.
func (t Target) check(source string) error {
	var file userFile
	var into any = &file
	if t.Shared {
		into = &file.Settings
	}
	if err := yamlfile.Decode(source, into); err != nil {
		return err
	}
	for name, project := range file.Projects {
		if dirs.Real(FromHome(name)) != t.Root {
			continue
		}
		if err := project.validate(); err != nil {
			return err
		}
	}
	return file.validate()
}
