package check

import (
	"maps"
	"slices"
)

// Use says how the checks depend on a file of the base.
type Use int

// The uses of a file.
const (
	// Unused is for a file that neither a check nor a script that it starts names.
	Unused Use = iota
	// Examined is for a file that is run by a test script, or whose output is compared. It may be the code under test.
	Examined
	// Trusted is for a file that is sourced, or whose exit code is taken as the answer.
	Trusted
)

// UseOf says how the checks depend on a file. Like all paths here, it is relative to the project's root.
func (pl Plan) UseOf(file string) Use {
	switch {
	case pl.guards.judges[file]:
		return Trusted
	case pl.guards.files[file]:
		return Examined
	}
	return Unused
}

// Awaits reports whether a check's own line names a file or folder that the base lacks.
func (pl Plan) Awaits(name string) bool { return pl.guards.awaited[name] }

// Scripts returns the names of the scripts in a package.json that the checks run, or would run if it had them.
func (pl Plan) Scripts(manifest string) []string {
	if !pl.guards.everyPackage {
		return slices.Clone(pl.guards.scripts[manifest])
	}
	return slices.Concat(slices.Collect(maps.Values(pl.guards.scripts))...)
}

// Targets returns the targets of a Makefile that the checks run, without those that only build the code.
func (pl Plan) Targets(makefile string) []string { return pl.guards.targets[makefile] }

// SatisfiesTarget reports whether a new file or folder at a path would keep make from running a target of the checks.
func (pl Plan) SatisfiesTarget(name string) bool { return pl.guards.vacant[name] }
