package run

import (
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// announceProject says what the project's files asked for in vain, and when they gave the delegate its role.
func (j *job) announceProject() {
	site := j.plan.Site
	var names []string
	for _, wish := range site.Settings.Trust.Withheld(j.story.header.Engine) {
		names = append(names, wish.Name())
	}
	if len(names) > 0 {
		j.story.warn(fmt.Sprintf("this project is not trusted, so the run went without %s: to see the request and allow it, run \"locum trust\"",
			text.List(names, len(names))))
	}
	if source := j.plan.Role.Source; dirs.Within(site.Project.Root, source) {
		name, _ := filepath.Rel(site.Project.Root, source) // The file is inside the root.
		j.story.warn(fmt.Sprintf("the role %s follows this project's own text, in %s", j.plan.Role.Name, text.Name(name)))
	}
}

// withholdHooks keeps the hooks that the user has not agreed to out of the workspace, for the next turn.
func (j *job) withholdHooks() error {
	return j.copy.Withhold(j.plan.Site.UntrustedHooks(j.copy.Tree, j.story.header.Engine))
}
