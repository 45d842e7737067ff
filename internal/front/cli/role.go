package cli

import (
	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/util/text"
)

func (a *app) completeRoleFlags(cmd *cobra.Command) {
	complete(cmd, "role", func() (names []string) {
		if a.open() != nil {
			return nil
		}
		library := a.core.Roles(a.dir)
		for _, name := range library.Names() {
			r, _ := library.Load(name) // a broken role is offered too, and running it says what is wrong
			names = append(names, name+"\t"+text.Line(r.Description, 80))
		}
		return names
	})
	complete(cmd, "on", func() []string {
		ids, _ := a.completeIDs(cmd, nil, "")
		return ids
	})
}
