package results

import (
	_ "embed"
	"path/filepath"
	"strings"
)

//go:embed shims/locum_rspec.rb
var rspecShim string

func init() {
	register(prepareRSpec)
}

// prepareRSpec has every Ruby load a shim that waits for RSpec. With SPEC_OPTS, the shim would only be loaded after
// the files that .rspec requires, and would miss one that exits.
func prepareRSpec(s *Session) error {
	shim, err := s.drop("ruby/locum_rspec.rb", rspecShim)
	if err != nil {
		return err
	}
	// A full path still works where a test replaces RUBYLIB, but RUBYOPT has no way to quote a space.
	if strings.ContainsAny(shim, " \t") {
		s.prependPath("RUBYLIB", filepath.Dir(shim))
		shim = filepath.Base(shim)
	}
	s.appendWords("RUBYOPT", "-r"+shim)
	return nil
}
