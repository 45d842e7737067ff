package delegation

import (
	"context"
	"fmt"
	"slices"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/wire"
)

// Locate returns agy's executable, or an error that says how to get it.
func Locate(s config.Settings) (string, error) {
	program := s.Engines[agy.Name].Program
	if len(program) > 0 && program[0] == '~' {
		program = config.Expand("/", program)
	}
	return agy.New(agy.Config{}).Locate(engine.Options{Program: program})
}

// EnsureSignIn has the user choose how agy signs in, unless they have. Without a UI, what follows says how to choose.
func (a *Agy) EnsureSignIn(ctx context.Context, pi wire.Pi, dir string) error {
	a.signIn.Lock()
	defer a.signIn.Unlock()
	settings, err := a.Core.Settings(dir)
	if err != nil || settings.Agy.Auth != "" || !pi.HasUI {
		return err
	}
	if _, err := Locate(settings); err != nil {
		return err
	}
	if chosen, err := a.ChooseSignIn(ctx, pi, ""); chosen || err != nil {
		return err
	}
	return agy.New(agy.Config{}).CheckAuth()
}

// ChooseSignIn tells the user of Google's terms, and saves their choice if they make one.
func (a *Agy) ChooseSignIn(ctx context.Context, pi wire.Pi, current string) (chosen bool, err error) {
	var options []string
	choices := agy.AuthChoices()
	for _, c := range choices {
		if c.Value == current {
			c.Description += " (current)"
		}
		options = append(options, fmt.Sprintf("%-8s %s", c.Value, c.Description))
	}
	picked, err := pi.Ask(ctx, "How should agy sign in?", agy.AuthNotice, options)
	i := slices.Index(options, picked)
	if i < 0 {
		return false, err
	}
	return true, config.SaveAgyAuth(a.Core.Paths, choices[i].Value)
}
