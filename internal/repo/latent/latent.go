// Package latent finds the parts of a patch that act later, outside any sandbox, without the user starting them:
// git's hooks, the settings of agents and editors, and links that lead out of the project.
package latent

import (
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/util/text"
)

// kind is one sort of file, with the globs that find it at any depth and in any letter case.
type kind struct{ what, globs string }

var kinds = []kind{
	{"git hooks, which git runs unconfined", `
		.husky/** .githooks/** .git-hooks/** githooks/** git-hooks/** .hooks/** .huskyrc* .pre-commit-config.{yaml,yml}
		{,.}lefthook{,-local}.* .lefthook/** .config/lefthook* .overcommit.yml {,.}simple-git-hooks.* .lintstagedrc*
		lint-staged.config.* .cargo-husky/** prek.toml`},
	{"an agent's settings, which can make it run commands unconfined", `
		.claude/{settings*.json,hooks/**} .mcp.json .codex/{config.toml,hooks.json,hooks/**} .gemini/{settings.json,.env,hooks/**}
		{.,_}agent{,s}/{hooks.json,mcp_config.json,plugins/**} .pi/{settings.json,mcp.json,extensions/**} opencode.json{,c}
		.opencode/{opencode.json*,plugin*/**,tool*/**} .cursor/{hooks.json,mcp.json,environment.json} .github/hooks/**
		.aider.conf.yml .locum/config.yaml .worktreeinclude`},
	{"an editor's or a shell's settings, which can run commands when you open the project", `
		.vscode/{settings,tasks,launch,mcp}.json *.code-workspace .devcontainer/** .devcontainer.json .zed/{settings,tasks}.json
		.idea/{workspace.xml,watchertasks.xml,runconfigurations/**} .dir-locals.el .nvim.lua .nvimrc .exrc .lazy.lua .envrc {,.}mise.toml`},
}

const (
	linksOut   = "links that lead out of the project"
	namesShown = 10
	// longestTarget is the longest path that a link can hold.
	longestTarget = 4096
)

// Warnings returns one sentence for each kind of such file that the patch adds or changes.
func Warnings(p *patch.Patch, root string) []string {
	found := map[string][]string{}
	for _, change := range p.Changes {
		if change.New == nil {
			continue
		}
		what := kindOf(change.Path)
		if change.New.Mode == patch.Symlink && leavesProject(root, change.Path, linkTarget(p, change.New)) {
			what = linksOut
		}
		if what != "" {
			found[what] = append(found[what], change.Path)
		}
	}
	var warnings []string
	for what, paths := range found {
		warnings = append(warnings, "read before you apply: the patch adds or changes "+what+": "+text.List(paths, namesShown))
	}
	slices.Sort(warnings)
	return warnings
}

func kindOf(name string) string {
	name = strings.ToLower(name)
	if !mayMatter(name) {
		return ""
	}
	for _, k := range kinds {
		for glob := range strings.FieldsSeq(k.globs) {
			if doublestar.MatchUnvalidated("**/"+glob, name) {
				return k.what
			}
		}
	}
	return ""
}

// mayMatter spares the ordinary files of a large patch the globs.
func mayMatter(name string) bool {
	signs := []string{"/.", "/_agent", "hook", "opencode", "lint-staged", ".toml", ".code-workspace"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains("/"+name, sign) })
}

// linkTarget returns where a link leads. One that cannot be read is taken to lead out.
func linkTarget(p *patch.Patch, link *patch.Image) string {
	content, err := p.Open(link)
	if err != nil {
		return "/"
	}
	defer content.Close()
	target, err := io.ReadAll(io.LimitReader(content, longestTarget))
	if err != nil {
		return "/"
	}
	return string(target)
}

// leavesProject also counts git's own folder, whose hooks and settings a link would expose to later edits.
func leavesProject(root, name, target string) bool {
	reached := path.Join(path.Dir(name), target)
	if path.IsAbs(target) {
		reached, _ = filepath.Rel(root, target) // Both paths are absolute.
	}
	return !filepath.IsLocal(reached) || slices.Contains(strings.Split(reached, "/"), ".git")
}
