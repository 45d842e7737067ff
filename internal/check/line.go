package check

import (
	"path"

	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// command is the process that runs c from the project's root.
func (c Check) command() launch.Command {
	line := c.Command
	if dir := path.Clean(c.Dir); dir != "." {
		line = "cd " + text.ShellWord("./"+dir) + " || exit\n" + line
	}
	command := launch.Shell(line)
	// CI keeps test runners out of watch mode, and package managers from asking questions.
	command.Env = []string{"CI=true"}
	return command
}
