package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/util/text"
)

func (a *app) completeRoleFlags(cmd *cobra.Command) {
	complete(cmd, "role", func() []string {
		if err := a.open(); err != nil {
			return nil
		}
		library := a.core.Roles(a.dir)
		var names []string
		for _, name := range library.Names() {
			// A broken role is offered too, and running it says what is wrong.
			r, _ := library.Load(name)
			names = append(names, name+"\t"+text.Line(r.Description, 80))
		}
		return names
	})
	complete(cmd, "on", func() []string {
		ids, _ := a.completeIDs(cmd, nil, "")
		return ids
	})
}
