package publish

import (
	"errors"
	"io/fs"
	"path"

	"github.com/locum/locum/integrations/pi"
	content "github.com/locum/locum/integrations/publish"
	"github.com/locum/locum/integrations/roles"
	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/op/install/owned"
)

const (
	piDir        = ".pi"
	extensionDir = piDir + "/extensions/locum"
)

// files returns what is published, by path from the project's folder. None of it depends on the machine.
func files(forGodot bool) (map[string]string, error) {
	all := map[string]string{extensionDir + "/.gitignore": "# These name this machine's locum.\n/" + pi.PathFile + "\n/" + owned.Ledger + "\n"}
	// add appends each file under dir to its namesake under to.
	add := func(from fs.FS, dir, to string) error {
		found, err := owned.Collect(from, dir)
		for name, body := range found {
			if name = path.Join(to, name); all[name] != "" {
				body = "\n" + body
			}
			all[name] += body
		}
		return err
	}
	err := errors.Join(add(pi.Files, ".", extensionDir), add(roles.Files, ".", role.AgentsDir), add(content.Files, "any", piDir))
	if forGodot {
		err = errors.Join(err, add(content.Files, "godot", piDir), add(content.Files, "notes", role.AgentsDir))
	}
	return all, err
}
