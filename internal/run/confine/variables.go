package confine

import (
	"maps"
	"os"

	"github.com/locum/locum/internal/sandbox"
)

// UsualVariables returns the names of the variables, set now, that every process gets.
func UsualVariables() []string { return sandbox.Inherited(nil) }

// SuppliedVariables returns the names of the variables, set now, that the user has passed on to the checks.
func (s Site) SuppliedVariables() []string { return sandbox.Named(s.ForCheck(Workspace{}).Env) }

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
