package confine

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/sandbox"
)

// UsualVariables returns the names of the variables, set now, that every process gets.
func UsualVariables() []string { return sandbox.Inherited(nil) }

// SuppliedVariables returns the names of the variables, set now, that the user has passed on to the checks.
func (s Site) SuppliedVariables() []string { return sandbox.Named(s.ForCheck(Workspace{}).Env) }

// agentVariables returns the names of the user's variables that an agent gets. An engine asks for a vendor's variables
// by their start, which would also bring that vendor's other credentials. It gets those only if it names them in full.
func agentVariables(a Agent) []string {
	return slices.DeleteFunc(sandbox.Named(a.Needs.Env), func(name string) bool {
		isOther := isOtherCredential(name) && !slices.Contains(a.Needs.Env, name)
		return isOther || a.Needs.IsSpare(name, os.Getenv(name))
	})
}

// isOtherCredential reports whether a variable holds a key that manages an account, the secret of a webhook, or Pi's login.
func isOtherCredential(name string) bool {
	return strings.Contains(name, "_ADMIN_") || strings.Contains(name, "_WEBHOOK_") || name == "ANTHROPIC_OAUTH_TOKEN"
}

// withTestVariables adds the variables that the tests read. The user did not ask for them, so they open no path.
func (s Site) withTestVariables(p sandbox.Policy) sandbox.Policy {
	set := map[string]string{}
	for _, name := range s.TestVariables {
		set[name] = os.Getenv(name)
	}
	maps.Copy(set, p.Set)
	p.Set = set
	return p
}
