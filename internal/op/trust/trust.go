// Package trust shows what a project's files ask for, and records the user's answer.
package trust

import (
	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/usage"
)

// Look returns the request of the project that holds dir, with the user's answer so far.
func Look(paths config.Paths, dir string) (config.Trust, error) {
	if confine.Inside() {
		return config.Trust{}, usage.Errorf("a delegate cannot decide what a project is trusted with: only the user can")
	}
	project, err := workspace.Find(dir)
	if err != nil {
		return config.Trust{}, usage.Wrap(err)
	}
	settings, err := config.Load(paths, project.Root)
	return settings.Trust, usage.Wrap(err)
}

// Ask shows a request to a person, and reports whether they agree to it. An error means that they gave no answer.
type Ask func(config.Trust) (bool, error)

// Decide asks about a request, and saves the answer. The answer is tied to the request that was shown,
// so it does not cover what the project's files came to ask for meanwhile.
func Decide(paths config.Paths, request config.Trust, ask Ask) (config.Trust, error) {
	agreed, err := ask(request)
	if err != nil {
		return request, err
	}
	request.Answer = config.Declined
	if agreed {
		request.Answer = config.Granted
	}
	return request, request.Save(paths, request.Answer)
}

// AskOnce asks about the request of the project that holds dir, unless the user has answered that request before.
// It is for the start of a run, which itself reports a project that cannot be loaded.
func AskOnce(paths config.Paths, dir string, ask Ask) error {
	if request, err := Look(paths, dir); err == nil && request.Pending() {
		_, err = Decide(paths, request, ask)
		return err
	}
	return nil
}
