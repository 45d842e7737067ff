package confine

import (
	"fmt"
	"os"
	"slices"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/text"
)

// CheckExposedKeys returns an *engine.Failure if the agent would hold an API key that the user has not given to the run.
// They give one by passing on a variable that holds it.
func (s Site) CheckExposedKeys(a Agent) error {
	passed := slices.Concat(s.Settings.Env, s.Settings.Engines[a.Engine].Env)
	for _, exposed := range a.Needs.Exposed {
		if variableWith(exposed.Key, passed) != "" {
			continue
		}
		consent := "export it under any NAME and add --env NAME"
		if name := variableWith(exposed.Key, []string{"*"}); name != "" {
			consent = "add --env " + text.Name(name)
		}
		message := fmt.Sprintf("your API key for %s would be inside the run, because %s. To let the run read the key, %s",
			text.Name(exposed.Provider), exposed.Reason, consent)
		return &engine.Failure{Status: record.AuthRequired, Message: message}
	}
	return nil
}

// variableWith returns the name of a variable of the user's that matches a pattern and holds the value, or nothing.
func variableWith(value string, patterns []string) string {
	for _, name := range sandbox.Named(patterns) {
		if os.Getenv(name) == value {
			return name
		}
	}
	return ""
}
