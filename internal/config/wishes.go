package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/yamlfile"
)

// IncludeFile lists the ignored files that a project wants in its copies.
const IncludeFile = ".worktreeinclude"

// A Wish is one thing that a project's files ask for, and get only with the user's trust.
type Wish struct {
	// File is the file or folder that asks, from the project's root.
	File string `json:"file"`
	// Setting is the key in that file, if only one key counts.
	Setting string `json:"setting,omitempty"`
	// Engine is the one engine that would act on the wish, if it concerns only one.
	Engine string `json:"engine,omitempty"`
	// Values are exactly what is asked for: a setting's values, a file's lines, or a folder's files with their hashes.
	Values []string `json:"values"`
}

// Name says in a few words where the wish is made.
func (w Wish) Name() string {
	if w.Setting == "" {
		return w.File
	}
	return w.Setting + " in " + w.File
}

// hookSource is a place in a project from which an agent loads commands or code when it starts.
type hookSource struct {
	engine, path string
	// keys are the keys that count in a JSON file of settings. Without any, all of the file or folder counts.
	keys []string
	// unstoppable is true when no flag keeps the agent from loading it.
	unstoppable bool
}

func hookSources() []hookSource {
	sources := []hookSource{
		{engine: "claude", path: ".claude/settings.json", keys: []string{"hooks"}},
		{engine: "claude", path: ".claude/settings.local.json", keys: []string{"hooks"}},
		{engine: "gemini", path: ".gemini/settings.json", keys: []string{"hooks"}, unstoppable: true},
		{engine: "pi", path: ".pi/extensions"},
	}
	for _, dir := range []string{".agents", ".agent", "_agents", "_agent"} {
		for _, name := range []string{"hooks.json", "mcp_config.json", "plugins"} {
			sources = append(sources, hookSource{engine: "agy", path: dir + "/" + name, unstoppable: true})
		}
	}
	return sources
}

// UnstoppableHooks lists the paths, from dir, of the hooks there that the engine would load whatever it is told.
func UnstoppableHooks(dir, engine string) []string {
	var paths []string
	for _, source := range hookSources() {
		if source.engine == engine && source.unstoppable && len(source.wishes(dir)) > 0 {
			paths = append(paths, source.path)
		}
	}
	return paths
}

// fileWishes returns what the project at root asks for outside locum's own settings.
func fileWishes(root string) []Wish {
	var wishes []Wish
	if patterns := includePatterns(root); len(patterns) > 0 {
		wishes = append(wishes, Wish{File: IncludeFile, Values: patterns})
	}
	for _, source := range hookSources() {
		wishes = append(wishes, source.wishes(root)...)
	}
	return wishes
}

func includePatterns(root string) []string {
	var patterns []string
	for _, line := range describePath(root, IncludeFile) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
	}
	return patterns
}

func (h hookSource) wishes(root string) []Wish {
	lines := describePath(root, h.path)
	if len(lines) == 0 {
		return nil
	}
	content := strings.Join(lines, "\n")
	var settings map[string]any
	if h.keys == nil || json.Unmarshal([]byte(content), &settings) != nil {
		// An agent may understand a file that is not plain JSON, so all of such a file counts.
		return []Wish{{File: h.path, Engine: h.engine, Values: lines}}
	}
	var wishes []Wish
	for _, key := range h.keys {
		if settings[key] != nil {
			wishes = append(wishes, Wish{File: h.path, Setting: key, Engine: h.engine, Values: jsonLines(settings[key])})
		}
	}
	return wishes
}

func jsonLines(value any) []string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // The value has just been decoded from JSON.
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

// describePath returns the lines of a file in the project, or for a folder one line for each of its files.
// It reads nothing outside the project, because the lines are shown.
func describePath(root, name string) []string {
	if _, err := os.Lstat(filepath.Join(root, name)); err != nil {
		return nil
	}
	project, err := os.OpenRoot(root)
	if err != nil {
		return []string{unreadable}
	}
	defer project.Close()
	if info, err := project.Stat(name); err == nil && info.IsDir() {
		return describeFolder(project, name)
	}
	content, ok := readRegular(project, name)
	if !ok {
		return []string{unreadable}
	}
	content = strings.TrimSpace(strings.ReplaceAll(content, "\r\n", "\n"))
	if content == "" {
		return nil
	}
	return strings.Split(content, "\n")
}

// unreadable stands for content that cannot be shown.
const unreadable = "(not shown: it is too large, is not a plain file, or lies outside the project)"

// ownExtension is locum's extension for Pi, which no delegate loads.
const ownExtension = ".pi/extensions/locum"

func describeFolder(project *os.Root, dir string) []string {
	var lines []string
	_ = fs.WalkDir(project.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && (path.Base(name) == "node_modules" || name == ownExtension):
			return fs.SkipDir
		case err == nil && entry.IsDir():
			return nil
		}
		line := name + " " + unreadable
		if content, ok := readRegular(project, name); ok {
			line = fmt.Sprintf("%s (SHA-256 %.16x)", name, sha256.Sum256([]byte(content)))
		}
		lines = append(lines, line)
		return nil
	})
	return lines
}

func readRegular(project *os.Root, name string) (string, bool) {
	if info, err := project.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := project.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	content, err := text.Read(file, yamlfile.Limit)
	return content, err == nil
}

// takeWishes moves the settings that need trust out of a project's settings.
// The user's own choice of network stands, so a project cannot even ask to widen it.
func takeWishes(project *Settings, user Settings) (wanted Settings, wishes []Wish) {
	take := func(key string, from, to *yamlfile.Strings) {
		if len(*from) > 0 {
			wishes = append(wishes, Wish{File: ProjectFile(""), Setting: key, Values: *from})
		}
		*to = *from
		*from = nil
	}
	take("allow_hosts", &project.AllowHosts, &wanted.AllowHosts)
	take("env", &project.Env, &wanted.Env)
	take("check_env", &project.CheckEnv, &wanted.CheckEnv)
	take("include", &project.Include, &wanted.Include)
	if project.Checks.Network != "host" {
		return wanted, wishes
	}
	project.Checks.Network = ""
	if user.Checks.Network == "" && user.Network == "" {
		wanted.Checks.Network = "host"
		wishes = append(wishes, Wish{File: ProjectFile(""), Setting: "checks.network", Values: []string{"host"}})
	}
	return wanted, wishes
}
