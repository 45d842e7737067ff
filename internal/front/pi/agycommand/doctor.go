package agycommand

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/delegation"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/text"
)

func (c command) doctor(ctx context.Context) error {
	c.progress("checking the setup")
	found := c.Core.Doctor(ctx, c.dir, agy.Name)
	if slices.ContainsFunc(found, func(d run.Diagnosis) bool { return d.Name == agy.Name && d.State == run.Fine }) {
		found = append(found, c.diagnoseModels(ctx), c.diagnoseAgents(ctx), c.diagnoseQuota(ctx))
	}
	return c.diagnoses("doctor", ctx.Err(), append(found, c.diagnosePi()...))
}

func (c command) diagnoses(title string, err error, found []run.Diagnosis) error {
	return c.show(title, err, func(s term.Style) string { return report.Diagnoses(found, s) }, nil)
}

func (c command) diagnoseModels(ctx context.Context) run.Diagnosis {
	count, unverified, err := c.RefreshModels(ctx, c.pi, engine.Fresh)
	switch {
	case err != nil:
		return run.Diagnosis{Name: "models", State: run.Broken, Detail: "agy lists none", Remedy: err.Error()}
	case unverified != "":
		return run.Diagnosis{Name: "models", State: run.Doubtful, Detail: "unverified: the last good list is in use", Remedy: unverified}
	}
	return run.Diagnosis{Name: "models", State: run.Fine, Detail: "ready: " + text.Count(count, "model") + " under antigravity in /model"}
}

func (c command) diagnoseAgents(ctx context.Context) run.Diagnosis {
	names, _, err := c.Agents(ctx, c.pi, c.dir)
	if err != nil {
		return run.Diagnosis{Name: "agents", State: run.Doubtful, Detail: err.Error()}
	}
	return run.Diagnosis{Name: "agents", State: run.Fine, Detail: cmp.Or(text.List(names, 8), "no custom ones")}
}

func (c command) diagnoseQuota(ctx context.Context) run.Diagnosis {
	quota, err := c.Quota(ctx, c.pi, c.dir, "")
	switch {
	case err != nil:
		return run.Diagnosis{Name: "quota", State: run.Doubtful, Detail: err.Error()}
	case quota.Reason != "":
		return run.Diagnosis{Name: "quota", State: run.Absent, Detail: quota.Reason}
	case quota.Status == "exhausted":
		return run.Diagnosis{Name: "quota", State: run.Doubtful, Detail: "exhausted for the default model", Remedy: "/agy usage says when it resets"}
	}
	return run.Diagnosis{Name: "quota", State: run.Fine, Detail: quota.Status}
}

func (c command) diagnosePi() []run.Diagnosis {
	settings, status := c.Config.Load(), c.Provider.Status()
	file := run.Diagnosis{
		Name: "agy-config", State: run.Fine, Remedy: strings.Join(settings.Problems, "; "),
		Detail: fmt.Sprintf("defaultModel %s, skipPermissions %t", cmp.Or(settings.DefaultModel, "not set"), settings.SkipPermissions),
	}
	if file.Remedy != "" {
		file.State = run.Doubtful
	}
	var sessions []string
	for _, s := range status.Sessions {
		sessions = append(sessions, fmt.Sprintf("%s is %s, with %s of Pi's", s.Model, s.State, text.Count(s.Tools, "tool")))
	}
	model := run.Diagnosis{Name: "provider", State: run.Fine, Detail: cmp.Or(strings.Join(sessions, "; "), "no agy process is open")}
	if status.LastError != "" {
		model.State, model.Remedy = run.Doubtful, "last error: "+status.LastError
	}
	return []run.Diagnosis{file, model, {Name: "bridge", State: run.Fine, Detail: bridgeState(settings.ProviderBridge)}}
}

// setup installs nothing and signs in nowhere: it takes the choice, tries it, and says what is left to do.
func (c command) setup(ctx context.Context) error {
	settings, err := c.Core.Settings(c.dir)
	if err != nil {
		return err
	}
	path, err := delegation.Locate(settings)
	if err != nil {
		return c.diagnoses("setup", nil, []run.Diagnosis{{Name: "agy", State: run.Broken, Detail: "missing", Remedy: err.Error() + ", then run /agy setup again"}})
	}
	if c.pi.HasUI {
		if _, err := c.ChooseSignIn(ctx, c.pi, settings.Agy.Auth); err != nil {
			return err
		}
		if settings, err = c.Core.Settings(c.dir); err != nil {
			return err
		}
	}
	found := run.Diagnosis{Name: "agy", State: run.Fine, Detail: path}
	signIn := run.Diagnosis{Name: "sign-in", State: run.Fine, Detail: cmp.Or(settings.Agy.Auth, "not chosen")}
	if os.Getenv("LOCUM_AGY_AUTH") != "" {
		signIn.Detail += " (LOCUM_AGY_AUTH overrides the saved choice)"
	}
	if err := agy.New(agy.Config{Auth: settings.Agy.Auth}).CheckAuth(); err != nil {
		signIn.State, signIn.Remedy = run.Broken, err.Error()
		return c.diagnoses("setup", nil, []run.Diagnosis{found, signIn})
	}
	c.progress("trying the sign-in")
	models := c.diagnoseModels(ctx)
	return c.diagnoses("setup", ctx.Err(), []run.Diagnosis{found, signIn, models})
}
