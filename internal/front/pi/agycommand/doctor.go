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
	"github.com/locum/locum/internal/op/doctor"
	"github.com/locum/locum/internal/util/text"
)

func (c command) doctor(ctx context.Context) error {
	c.progress("checking the setup")
	found := doctor.Examine(ctx, c.Core, c.dir, agy.Name)
	if slices.ContainsFunc(found, func(d doctor.Diagnosis) bool { return d.Name == agy.Name && d.State == doctor.Fine }) {
		found = append(found, c.diagnoseModels(ctx), c.diagnoseAgents(ctx), c.diagnoseQuota(ctx))
	}
	return c.diagnoses("doctor", ctx.Err(), append(found, c.diagnosePi()...))
}

func (c command) diagnoses(title string, err error, found []doctor.Diagnosis) error {
	return c.show(title, err, func(s term.Style) string { return report.Diagnoses(found, s) }, nil)
}

func (c command) diagnoseModels(ctx context.Context) doctor.Diagnosis {
	count, unverified, err := c.RefreshModels(ctx, c.pi, engine.Fresh)
	switch {
	case err != nil:
		return doctor.Diagnosis{Name: "models", State: doctor.Broken, Detail: "agy lists none", Remedy: err.Error()}
	case unverified != "":
		return doctor.Diagnosis{Name: "models", State: doctor.Doubtful, Detail: "unverified: the last good list is in use", Remedy: unverified}
	}
	return doctor.Diagnosis{Name: "models", State: doctor.Fine, Detail: "ready: " + text.Count(count, "model") + " under antigravity in /model"}
}

func (c command) diagnoseAgents(ctx context.Context) doctor.Diagnosis {
	names, _, err := c.Agents(ctx, c.pi, c.dir)
	if err != nil {
		return doctor.Diagnosis{Name: "agents", State: doctor.Doubtful, Detail: err.Error()}
	}
	return doctor.Diagnosis{Name: "agents", State: doctor.Fine, Detail: cmp.Or(text.List(names, 8), "no custom ones")}
}

func (c command) diagnoseQuota(ctx context.Context) doctor.Diagnosis {
	quota, err := c.Quota(ctx, c.pi, c.dir, "")
	switch {
	case err != nil:
		return doctor.Diagnosis{Name: "quota", State: doctor.Doubtful, Detail: err.Error()}
	case quota.Reason != "":
		return doctor.Diagnosis{Name: "quota", State: doctor.Absent, Detail: quota.Reason}
	case quota.Status == "exhausted":
		return doctor.Diagnosis{Name: "quota", State: doctor.Doubtful, Detail: "exhausted for the default model", Remedy: "/agy usage says when it resets"}
	}
	return doctor.Diagnosis{Name: "quota", State: doctor.Fine, Detail: quota.Status}
}

func (c command) diagnosePi() []doctor.Diagnosis {
	settings, status := c.Config.Load(), c.Provider.Status()
	file := doctor.Diagnosis{
		Name: "agy-config", State: doctor.Fine, Remedy: strings.Join(settings.Problems, "; "),
		Detail: fmt.Sprintf("defaultModel %s, skipPermissions %t", cmp.Or(settings.DefaultModel, "not set"), settings.SkipPermissions),
	}
	if file.Remedy != "" {
		file.State = doctor.Doubtful
	}
	var sessions []string
	for _, s := range status.Sessions {
		sessions = append(sessions, fmt.Sprintf("%s is %s, with %s of Pi's", s.Model, s.State, text.Count(s.Tools, "tool")))
	}
	model := doctor.Diagnosis{Name: "provider", State: doctor.Fine, Detail: cmp.Or(strings.Join(sessions, "; "), "no agy process is open")}
	if status.LastError != "" {
		model.State, model.Remedy = doctor.Doubtful, "last error: "+status.LastError
	}
	return []doctor.Diagnosis{file, model, {Name: "bridge", State: doctor.Fine, Detail: bridgeState(settings.ProviderBridge)}}
}

// setup installs nothing and signs in nowhere: it takes the choice, tries it, and says what is left to do.
func (c command) setup(ctx context.Context) error {
	settings, err := c.Core.Settings(c.dir)
	if err != nil {
		return err
	}
	path, err := delegation.Locate(settings)
	if err != nil {
		return c.diagnoses("setup", nil, []doctor.Diagnosis{{Name: "agy", State: doctor.Broken, Detail: "missing", Remedy: err.Error() + ", then run /agy setup again"}})
	}
	if c.pi.HasUI {
		if _, err := c.ChooseSignIn(ctx, c.pi, settings.Agy.Auth); err != nil {
			return err
		}
		if settings, err = c.Core.Settings(c.dir); err != nil {
			return err
		}
	}
	found := doctor.Diagnosis{Name: "agy", State: doctor.Fine, Detail: path}
	signIn := doctor.Diagnosis{Name: "sign-in", State: doctor.Fine, Detail: cmp.Or(settings.Agy.Auth, "not chosen")}
	if os.Getenv("LOCUM_AGY_AUTH") != "" {
		signIn.Detail += " (LOCUM_AGY_AUTH overrides the saved choice)"
	}
	if err := agy.New(agy.Config{Auth: settings.Agy.Auth}).CheckAuth(); err != nil {
		signIn.State, signIn.Remedy = doctor.Broken, err.Error()
		return c.diagnoses("setup", nil, []doctor.Diagnosis{found, signIn})
	}
	c.progress("trying the sign-in")
	models := c.diagnoseModels(ctx)
	return c.diagnoses("setup", ctx.Err(), []doctor.Diagnosis{found, signIn, models})
}
