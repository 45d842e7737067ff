package agycommand

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/delegation"
	"github.com/locum/locum/internal/front/pi/desk"
	"github.com/locum/locum/internal/front/pi/grammar"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/util/text"
)

func (c command) delegate(ctx context.Context, o delegation.Order) error {
	o.Dir, o.ByUser = c.dir, true
	if c.pi.HasUI {
		if err := c.fillIn(ctx, &o); err != nil {
			return err
		}
	}
	if o.Task == "" {
		return errors.New("there is no task: write /agy [mode] [model] TASK")
	}
	o.Mode = cmp.Or(o.Mode, grammar.AcceptEdits)
	c.progress("starting")
	r, sent, err := c.Start(ctx, c.pi, o)
	if errors.Is(err, delegation.ErrDeclined) {
		return errLeft
	}
	if err == nil {
		r, err = c.Desk.Attend(ctx, c.pi, r, desk.Forever, c.progress)
	}
	if err != nil {
		return err
	}
	c.progress("")
	outcome := c.Desk.Conclude(ctx, c.pi, r)
	details := outcome.Details()
	maps.Copy(details, sent)
	c.pi.Show(outcome.Note, details)
	return nil
}

// fillIn asks for the parts that were not typed.
func (c command) fillIn(ctx context.Context, o *delegation.Order) (err error) {
	if err := c.EnsureSignIn(ctx, c.pi, c.dir); err != nil {
		return err
	}
	if o.Mode == "" {
		var rows [][]string
		for _, mode := range grammar.Modes() {
			rows = append(rows, []string{mode.Name, mode.Help})
		}
		if o.Mode, err = c.pick(ctx, "Mode", "", rows); err != nil {
			return err
		}
	}
	if o.Model == "" && o.Earlier == nil {
		if o.Model, err = c.pickModel(ctx); err != nil {
			return err
		}
	}
	if o.Task == "" {
		o.Task, err = c.pi.Edit(ctx, "Task for agy")
		if o.Task = strings.TrimSpace(o.Task); o.Task == "" {
			return cmp.Or(err, errLeft)
		}
	}
	return nil
}

// pick returns the first cell of the row that the user chooses.
func (c command) pick(ctx context.Context, title, message string, rows [][]string) (string, error) {
	i, err := c.pi.Select(ctx, title, message, strings.Split(strings.TrimSuffix(report.Table(rows), "\n"), "\n"))
	if i < 0 {
		return "", cmp.Or(err, errLeft)
	}
	return rows[i][0], nil
}

// pickModel lists the live ids, the default first, and then the aliases.
func (c command) pickModel(ctx context.Context) (string, error) {
	c.progress("listing models")
	_, list, err := catalog.Models(ctx, c.Core, delegation.Question(c.dir, ""))
	if len(list.Models) == 0 {
		return "", cmp.Or(err, errors.New("agy listed no models: /agy doctor may say why"))
	}
	usual, _ := catalog.Select(ctx, c.Core, delegation.Question(c.dir, c.DefaultModel(ctx, c.pi, c.Settings(c.pi))), "") // then none is marked
	c.progress("")
	var rows [][]string
	for _, m := range list.Models {
		if m.ID == usual.Model {
			rows = slices.Insert(rows, 0, []string{m.ID, text.Line(m.Label, 60) + " (default)"})
		} else {
			rows = append(rows, []string{m.ID, text.Line(m.Label, 60)})
		}
	}
	for _, alias := range agy.Aliases() {
		if id := list.Aliases[alias]; id != "" {
			rows = append(rows, []string{alias, "alias of " + id})
		}
	}
	note := ""
	if list.Unverified != "" {
		note = c.pi.Style().Warn("unverified: ") + text.Line(list.Unverified, 300)
	}
	picked, err := c.pick(ctx, "Model", note, rows)
	return cmp.Or(list.Aliases[picked], picked), err
}

func (c command) sessions(ctx context.Context) error {
	runs, err := c.Conversations(ctx, c.dir, 10)
	if len(runs) == 0 {
		return c.show("sessions", err, func(term.Style) string { return "There is no agy conversation in this folder yet." }, nil)
	}
	var rows [][]string
	for _, r := range runs {
		rows = append(rows, []string{r.ID, term.Elapsed(max(time.Since(r.Started), time.Second)) + " ago", text.Line(r.Model, 40), text.Line(r.Title, 50)})
	}
	if !c.pi.HasUI {
		return c.show("sessions", nil, func(term.Style) string { return report.Table(rows) }, nil)
	}
	id, err := c.pick(ctx, "Conversation to carry on", "", rows)
	if err != nil {
		return err
	}
	earlier, err := c.Find(ctx, c.dir, id)
	if err != nil {
		return err
	}
	return c.delegate(ctx, delegation.Order{Earlier: earlier})
}
