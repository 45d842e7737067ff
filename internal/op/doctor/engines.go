package doctor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// examineEngines gives a line to each agent, or to those that only names, and marks the default.
func examineEngines(ctx context.Context, core *run.Core, site confine.Site, only []string) []Diagnosis {
	engines := lists.Filter(core.Agents.Engines(site.Settings), func(e engine.Engine) bool {
		return e.Name() != record.CommandEngine && (len(only) == 0 || slices.Contains(only, e.Name()))
	})
	found := make([]Diagnosis, len(engines))
	var all sync.WaitGroup
	for i, e := range engines {
		all.Go(func() { found[i] = examineEngine(ctx, core, site, e) })
	}
	all.Wait()

	chosen, err := core.Agents.Choose(site.Settings)
	if err != nil {
		state := Doubtful
		if site.Settings.Engine != "" {
			state = Broken
		}
		return append(found, Diagnosis{"engine", state, "there is no default engine", err.Error()})
	}
	if i := slices.IndexFunc(found, func(d Diagnosis) bool { return d.Name == chosen.Name() }); i >= 0 {
		found[i].Detail += " (the default)"
		if found[i].State == Absent {
			found[i].State = Broken
		}
	}
	return found
}

func examineEngine(ctx context.Context, core *run.Core, site confine.Site, e engine.Engine) Diagnosis {
	options := core.Agents.Options(site.Settings, e)
	path, err := e.Locate(options)
	if err != nil {
		return Diagnosis{e.Name(), Absent, "not installed", err.Error()}
	}
	if site.Enforcer == "" {
		return Diagnosis{Name: e.Name(), State: Fine, Detail: path}
	}
	version, err := askVersion(ctx, site, e.Name(), path)
	if err != nil {
		return Diagnosis{e.Name(), Doubtful, path + " does not start", err.Error()}
	}
	detail := strings.TrimSpace(version + " at " + path)
	if e.Name() == "agy" {
		detail += ", sign-in: " + cmp.Or(site.Settings.Agy.Auth, "not chosen")
	}
	agent, err := core.Agents.Prepare(e, options)
	if err == nil {
		err = agent.Close()
	}
	if err != nil {
		return Diagnosis{e.Name(), Doubtful, detail, err.Error()}
	}
	return Diagnosis{Name: e.Name(), State: Fine, Detail: detail}
}

// askVersion asks the agent at path for its version, confined and without its login.
func askVersion(ctx context.Context, site confine.Site, name, path string) (string, error) {
	home, err := os.MkdirTemp("", "locum-doctor-")
	if err != nil {
		return "", fmt.Errorf("make a temporary folder: %w", err)
	}
	defer os.RemoveAll(home)
	box, err := site.Open(site.ForQuestion(confine.Agent{Engine: name, State: home}))
	if err != nil {
		return "", err
	}
	defer box.Close()

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := launch.Command{Path: path, Args: []string{"--version"}, Env: []string{"HOME=" + home}, Stdout: &stdout, Stderr: &stderr}
	code, err := launch.Run(ctx, box, command)
	if err != nil {
		return "", err
	}
	if code != 0 {
		return "", fmt.Errorf("%s --version exited with %d: %s", path, code, text.Line(stderr.String(), 300))
	}
	return text.Line(cmp.Or(stdout.String(), stderr.String()), 60), nil
}
