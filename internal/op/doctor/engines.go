package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/dryrun"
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
	defaultName := ""
	chosen, chooseErr := core.Agents.Choose(site.Settings)
	if chooseErr == nil {
		defaultName = chosen.Name()
	}

	found := make([]Diagnosis, len(engines))
	var all sync.WaitGroup
	for i, e := range engines {
		all.Go(func() { found[i] = examineEngine(ctx, core, site, e, e.Name() == defaultName) })
	}
	all.Wait()
	if chooseErr == nil {
		return found
	}
	state := Doubtful
	if site.Settings.Engine != "" {
		state = Broken
	}
	return append(found, Diagnosis{"engine", state, "there is no default engine", chooseErr.Error()})
}

// examineEngine counts a missing or failing agent as an error only if it is the default, which every run would use.
func examineEngine(ctx context.Context, core *run.Core, site confine.Site, e engine.Engine, isDefault bool) Diagnosis {
	if !isDefault {
		// The model and the effort in the settings are meant for the default engine.
		site.Settings.Model = ""
		site.Settings.Effort = ""
	}
	found := tryEngine(ctx, core, site, e)
	switch {
	case isDefault && found.State == Absent:
		found.State = Broken
	case !isDefault && found.State == Broken:
		found.State = Doubtful
	}
	if isDefault {
		found.Detail += " (the default)"
	}
	if isDefault && found.State == Broken {
		found.Remedy += `; or choose another agent with "locum config set engine NAME"`
	}
	return found
}

// startLimit bounds the time that an agent has to start.
const startLimit = time.Minute

func tryEngine(ctx context.Context, core *run.Core, site confine.Site, e engine.Engine) Diagnosis {
	settings := site.Settings
	options := core.Agents.Options(settings, e)
	path, err := e.Locate(options)
	if err != nil {
		return Diagnosis{e.Name(), Absent, "not installed", err.Error()}
	}
	if site.Enforcer == "" {
		return Diagnosis{Name: e.Name(), State: Doubtful, Detail: path + " was not started, because nothing can confine it"}
	}

	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("no answer within %v", startLimit))
	defer cancel()
	versions := make(chan string, 1)
	go func() { versions <- askVersion(ctx, site, e.Name(), path) }()
	err = core.Agents.Ask(site, e, options, func(l launch.Launcher, o engine.Options) error { return dryrun.Try(ctx, e, l, o) })
	if err == nil {
		// Most agents ask for a sign-in only once they have a prompt.
		err = core.Agents.CheckReady(settings, e)
	}

	detail := path
	if version := <-versions; version != "" {
		detail = version + " at " + path
	}
	if e.Name() == "agy" {
		detail += ", sign-in: " + cmp.Or(settings.Agy.Auth, "not chosen")
	}
	failure, _ := errors.AsType[*engine.Failure](err)
	switch {
	case err == nil:
		return Diagnosis{Name: e.Name(), State: Fine, Detail: detail}
	case failure != nil && failure.Status == record.AuthRequired:
		return Diagnosis{e.Name(), Doubtful, detail + ", is not signed in", err.Error()}
	}
	return Diagnosis{e.Name(), Broken, detail + ", does not start", err.Error()}
}

// askVersion asks the agent at path for its version, confined and without its login.
// It returns "" if the agent does not say, since a custom one need not know the flag.
func askVersion(ctx context.Context, site confine.Site, name, path string) string {
	home, err := os.MkdirTemp("", "locum-doctor-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(home)
	box, err := site.Open(site.ForQuestion(confine.Agent{Engine: name, State: home}))
	if err != nil {
		return ""
	}
	defer box.Close()

	var stdout, stderr bytes.Buffer
	command := launch.Command{Path: path, Args: []string{"--version"}, Env: []string{"HOME=" + home}, Stdout: &stdout, Stderr: &stderr}
	code, err := launch.Run(ctx, box, command)
	if err != nil || code != 0 {
		return ""
	}
	return text.Line(cmp.Or(stdout.String(), stderr.String()), 60)
}
