package desk

import (
	"context"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/op/trust"
)

// offerTrust asks Pi's user about the request of the project in dir, unless they have answered it.
// Runs that start together wait for one dialog.
func (d *Desk) offerTrust(ctx context.Context, pi wire.Pi, dir string) error {
	if !pi.HasUI {
		return nil
	}
	d.trusting.Lock()
	defer d.trusting.Unlock()
	return trust.AskOnce(d.core.Paths, dir, func(request config.Trust) (bool, error) {
		return pi.Confirm(ctx, "Allow what this project asks of locum?", report.Wishes(request, pi.Style()))
	})
}
