package toolchain

import "path/filepath"

// hookRunners lends the hooks that pre-commit has installed. Its database names their folders by absolute paths,
// so a copy of it finds them where they are. The stashes beside them hold other projects' edits, and stay hidden.
func (s *setup) hookRunners() {
	if !s.uses(".pre-commit-config.yaml") {
		return
	}
	s.own("PRE_COMMIT_HOME", "pre-commit")
	theirs := orEnv("PRE_COMMIT_HOME", xdg("CACHE", ".cache", "pre-commit"))
	// A hook that is not lent is installed again.
	_ = s.borrow(loan{from: theirs, to: "pre-commit", copied: "*"}, "db.db")
	for _, name := range matches(theirs, "repo*") {
		s.Reads = append(s.Reads, filepath.Join(theirs, name))
	}
}
