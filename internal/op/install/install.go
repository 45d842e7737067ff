// Package install sets locum up in the agents that host it, and takes it out again.
package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/integrations/skills"
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/op/install/owned"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// serverName is the name under which hosts know the MCP server and the skill.
const serverName = "locum"

// Host is an agent that locum can be installed in. Both steps can be repeated, and leave the user's other settings alone.
type Host struct {
	Name               string
	Install, Uninstall func(context.Context, *Job) error
}

// Hosts returns every host.
func Hosts() []Host {
	return []Host{
		{"pi", installPi, uninstallPi},
		{"claude", installClaude, uninstallClaude},
		{"codex", installCodex, uninstallCodex},
		{"gemini", installGemini, uninstallGemini},
		{"opencode", installOpenCode, uninstallOpenCode},
		{"skill", installSkills, uninstallSkills},
	}
}

// Names returns the name of every host.
func Names() (names []string) {
	for _, h := range Hosts() {
		names = append(names, h.Name)
	}
	return names
}

// Find returns the host of that name, in any letter case.
func Find(name string) (Host, error) {
	i := slices.Index(Names(), strings.ToLower(name))
	if i < 0 {
		return Host{}, fmt.Errorf("there is no host %q: choose one of %s", name, strings.Join(Names(), ", "))
	}
	return Hosts()[i], nil
}

// Job is one install or uninstall.
type Job struct {
	Paths    config.Paths
	Settings config.Settings
	Version  string
	// Done and Warnings say what happened, a line each.
	Done, Warnings []string
}

func (j *Job) did(format string, args ...any) { j.Done = append(j.Done, fmt.Sprintf(format, args...)) }

// Self returns a lasting path of this executable.
func Self() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	// A link on PATH survives an upgrade that moves its target.
	if onPath, err := exec.LookPath("locum"); err == nil && filepath.IsAbs(onPath) && dirs.Real(onPath) == dirs.Real(self) {
		return onPath, nil
	}
	if strings.Contains(self, "/go-build") {
		return "", fmt.Errorf("\"go run\" makes a binary that does not last: run \"go install ./cmd/locum\", then use that one")
	}
	return self, nil
}

// cli runs a host's own command, away from any project's settings.
func cli(ctx context.Context, host string, args ...string) (string, error) {
	if _, err := exec.LookPath(host); err != nil {
		return "", fmt.Errorf("%s is not on PATH: install it first (\"locum doctor\" says how)", host)
	}
	dir, err := os.MkdirTemp("", "locum-install-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, host, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &out
	if err := cmd.Run(); err != nil {
		return out.String(), fmt.Errorf("%s %s: %w: %s", host, strings.Join(args[:min(2, len(args))], " "), err, text.Line(out.String(), 600))
	}
	return out.String(), nil
}

// place makes locum's files in dir equal to files, and says so. With none, it removes them.
func (j *Job) place(what, dir string, files map[string]string) error {
	report, err := owned.Sync(dir, files)
	for _, name := range report.Kept {
		j.Warnings = append(j.Warnings, "kept your own "+filepath.Join(dir, name))
	}
	switch {
	case len(files) == 0 && len(report.Removed) > 0:
		j.did("removed the %s from %s", what, dir)
	case len(files) > len(report.Kept):
		j.did("the %s is in %s", what, dir)
	}
	return err
}

func (j *Job) addSkill(hostFolder string) error {
	return j.place("skill", filepath.Join(hostFolder, "skills", serverName), map[string]string{"SKILL.md": skills.Locum})
}

func (j *Job) removeSkill(hostFolder string) error {
	return j.place("skill", filepath.Join(hostFolder, "skills", serverName), nil)
}
