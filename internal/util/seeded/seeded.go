// Package seeded makes property tests repeatable. It is only for tests.
package seeded

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// fixSeed runs once, because parallel tests read the flag.
var fixSeed = sync.OnceValue(func() error {
	seed := flag.Lookup("rapid.seed")
	if seed.Value.String() != seed.DefValue {
		return nil
	}
	return seed.Value.Set("1")
})

// Check is rapid.Check with the same cases in every run, unless -rapid.seed asks for others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
