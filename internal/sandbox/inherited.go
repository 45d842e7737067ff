package sandbox

import (
	"maps"
	"slices"

	"github.com/locum/locum/internal/sandbox/toolchain"
)

// Inherited returns the names of the variables, set now, that a policy with this Env lets through.
func Inherited(env []string) []string {
	return slices.Sorted(maps.Keys(inherit(usualVariables+toolchain.Variables, env)))
}

// Named returns the names of the variables, set now, that the patterns of a Policy.Env match.
func Named(env []string) []string { return slices.Sorted(maps.Keys(inherit("", env))) }
