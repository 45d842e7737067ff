package install

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/integrations/claude"
	"github.com/locum/locum/internal/engine/home"
)

const (
	pluginName  = "agy"
	pluginSkill = "agy-delegate"
	marketplace = `{"name": "` + serverName + `", "owner": {"name": "locum"}, "plugins": [{"name": "` + pluginName + `", "source": "./` + pluginName + `"}]}` + "\n"
)

func marketplaceFolder() string { return filepath.Join(claudeFolder(), "locum-marketplace") }

// marketplaceFiles returns a marketplace with the plugin in it, which calls the locum at self.
func marketplaceFiles(self string) (map[string]string, error) {
	program, err := syntax.Quote(self, syntax.LangBash)
	if err != nil {
		return nil, err
	}
	if onPath, _ := exec.LookPath("locum"); onPath == self {
		program = "locum"
	}
	files, sum := map[string]string{".claude-plugin/marketplace.json": marketplace}, sha256.New()
	err = fs.WalkDir(claude.Plugin, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := claude.Plugin.ReadFile(name)
		content := strings.ReplaceAll(string(data), "```sh\nlocum ", "```sh\n"+program+" ")
		files[pluginName+"/"+name] = content
		fmt.Fprint(sum, name, content)
		return err
	})
	// Claude Code caches a plugin under its version.
	manifest := pluginName + "/.claude-plugin/plugin.json"
	before, rest, _ := strings.Cut(files[manifest], `"version": "`)
	version, after, _ := strings.Cut(rest, `"`)
	files[manifest] = fmt.Sprintf(`%s"version": "%s+%x"%s`, before, version, sum.Sum(nil)[:4], after)
	return files, err
}

func (j *Job) addPlugin(ctx context.Context, self string) error {
	files, err := marketplaceFiles(self)
	if err != nil {
		return err
	}
	if err := j.place("plugin", marketplaceFolder(), files); err != nil {
		return err
	}
	// That also takes out an older plugin, and a marketplace of this name that points elsewhere.
	if err := removeMarketplace(ctx); err != nil {
		return err
	}
	if _, err := cli(ctx, "claude", "plugin", "marketplace", "add", marketplaceFolder()); err != nil {
		return err
	}
	if _, err := cli(ctx, "claude", "plugin", "install", pluginName+"@"+serverName); err != nil {
		return err
	}
	j.did("Claude Code has /agy:delegate, and the agents agy-coder and agy-reviewer")
	return nil
}

func (j *Job) removePlugin(ctx context.Context) error {
	if err := removeMarketplace(ctx); err != nil {
		return err
	}
	return j.place("plugin", marketplaceFolder(), nil)
}

func removeMarketplace(ctx context.Context) error {
	out, err := cli(ctx, "claude", "plugin", "marketplace", "remove", serverName)
	if strings.Contains(out, "not found") {
		return nil
	}
	return err
}

// agentsFolder is where hosts that only have skills look for them.
func agentsFolder() string { return home.Real("", ".agents") }

func installSkills(_ context.Context, j *Job) error {
	self, err := Self()
	if err != nil {
		return err
	}
	files, err := marketplaceFiles(self)
	if err != nil {
		return err
	}
	if err := j.addSkill(agentsFolder()); err != nil {
		return err
	}
	skill := files[pluginName+"/skills/"+pluginSkill+"/SKILL.md"]
	return j.place("skill", filepath.Join(agentsFolder(), "skills", pluginSkill), map[string]string{"SKILL.md": skill})
}

func uninstallSkills(_ context.Context, j *Job) error {
	if err := j.removeSkill(agentsFolder()); err != nil {
		return err
	}
	return j.place("skill", filepath.Join(agentsFolder(), "skills", pluginSkill), nil)
}
