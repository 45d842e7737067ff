package agy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/launch"
)

// DenyShell and DenyWrites are the rules that take away agy's own commands and file edits.
const (
	DenyShell  = "command(*)"
	DenyWrites = "write_file(*)"
)

// command returns agy with its private HOME, the chosen sign-in and these settings. Global flags precede args.
func (e *Engine) command(o engine.Options, settings map[string]any, args ...string) (launch.Command, error) {
	if err := e.CheckAuth(); err != nil {
		return launch.Command{}, err
	}
	path, err := e.Locate(o)
	if err != nil {
		return launch.Command{}, err
	}
	userHome, err := os.UserHomeDir()
	if err != nil {
		return launch.Command{}, err
	}
	// Left alone, a headless run picks the "auto" mode, whose approvals are undocumented.
	settings["agentMode"] = ""
	encoded, err := json.Marshal(settings)
	if err != nil {
		return launch.Command{}, err
	}
	env := append(e.authEnv(userHome), "HOME="+filepath.Join(o.State, homeDir), "AGY_CLI_DISABLE_AUTO_UPDATE=true")
	return launch.Command{Path: path, Args: append([]string{"--settings", string(encoded)}, args...), Env: env}, nil
}

// streamCommand returns the process that takes turns on stdin, working in dir.
func (e *Engine) streamCommand(dir string, o engine.Options) (launch.Command, error) {
	args := []string{"--input-format", "stream-json", "--output-format", "stream-json", "--disable-slash-commands", "--add-dir", dir}
	allow, deny := slices.Clone(e.config.Allow), slices.Clone(e.config.Deny)
	if o.ReadOnly && !slices.Contains(deny, DenyWrites) {
		deny = append(deny, DenyWrites)
	}

	// agy sorts its folders by path and works in the first, which must be the project.
	if files := FilesDir(o.State); files > dir {
		args = append(args, "--add-dir", files)
	} else if o.AskPermission {
		allow = append(allow, "read_file("+files+")")
	}

	if !o.AskPermission {
		args = append(args, "--dangerously-skip-permissions")
	}
	if !o.ReadOnly {
		args = append(args, "--mode", "accept-edits")
	}
	effort := o.Effort
	if strings.HasSuffix(o.Model, "-"+effort) {
		effort = "" // the id says it already
	}
	for _, flag := range [][2]string{{"model", o.Model}, {"effort", effort}, {"agent", o.Agent}} {
		if err := checkValue(flag[0], flag[1]); err != nil {
			return launch.Command{}, err
		}
		if flag[1] != "" {
			args = append(args, "--"+flag[0], flag[1])
		}
	}

	settings := map[string]any{}
	if o.Agent != "" {
		settings = trusting(dir)
	}
	if len(allow)+len(deny) > 0 {
		rules, err := withUserRules(allow, deny)
		if err != nil {
			return launch.Command{}, err
		}
		settings["permissions"] = rules
	}
	return e.command(o, settings, args...)
}

// trusting returns the setting that lets agy see the agents defined in dir.
func trusting(dir string) map[string]any { return map[string]any{"trustedWorkspaces": []string{dir}} }

type permissions struct {
	Allow []string `json:"allow,omitempty"`
	Deny  []string `json:"deny,omitempty"`
	Ask   []string `json:"ask,omitempty"`
}

// withUserRules adds to the user's rules, because --settings replaces them whole.
func withUserRules(allow, deny []string) (permissions, error) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return permissions{}, err
	}
	data, err := userSettings(userHome)
	if err != nil {
		return permissions{}, err
	}
	plain, err := home.Without()(string(data))
	var user struct{ Permissions permissions }
	if err == nil {
		err = json.Unmarshal([]byte(plain), &user)
	}
	if err != nil {
		return permissions{}, fmt.Errorf("read the permission rules in %s: %w; repair or remove that file", filepath.Join(userHome, settingsFile), err)
	}
	rules := user.Permissions
	rules.Allow, rules.Deny = append(rules.Allow, allow...), append(rules.Deny, deny...)
	return rules, nil
}

const maxValue = 256

// checkValue refuses what agy could take for a flag.
func checkValue(what, value string) error {
	if strings.HasPrefix(value, "-") || len(value) > maxValue || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("%.80q is not a valid %s: it must be one line of at most %d bytes that does not start with a dash", value, what, maxValue)
	}
	return nil
}
