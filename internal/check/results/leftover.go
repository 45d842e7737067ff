package results

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/locum/locum/internal/check/results/leftover"
	"github.com/locum/locum/internal/check/results/written"
	"github.com/locum/locum/internal/record"
)

//go:embed shims/locum.gradle
var gradleShim string

// gradleNotes is the file that Gradle's shim writes.
const gradleNotes = "gradle.notes"

// prepareLeftovers prepares for CTest, Maven, Gradle and JUnit XML, which share one search of the tree.
// It comes after all other runners, so that it can tell which reports only repeat theirs.
func prepareLeftovers(s *Session) error {
	shim, err := s.drop("locum.gradle", gradleShim)
	if err != nil {
		return err
	}
	// The Gradle home that a confined check gets has an init script that follows this variable.
	s.setenv("LOCUM_GRADLE_INIT", shim)
	since, err := written.Now(s.In)
	if err != nil {
		return fmt.Errorf("note when the check starts: %w", err)
	}
	check := &leftover.Check{Tree: s.Tree, Root: s.Root, Command: s.Command, Since: since, Reports: s.Reports}
	s.watch(check.See)
	s.afterwards(func(r *report) {
		if _, err := s.out.Lstat(gradleNotes); err == nil {
			r.readFile(s.out, gradleNotes, func(file io.Reader) error {
				notes, err := io.ReadAll(file)
				check.GradleNotes = string(notes)
				return err
			})
		}
		check.Known = r.eachTest
		r.merge(check.Read())
	})
	return nil
}

// eachTest yields the tests so far.
func (r *report) eachTest(yield func(record.Test) bool) {
	for i := range r.count {
		if !yield(*r.at(i)) {
			return
		}
	}
}

func (r *report) merge(other record.TestReport) {
	for _, runner := range other.Runners {
		r.started(runner)
	}
	for _, test := range other.Tests {
		r.add(test)
	}
	for _, fault := range other.Faults {
		r.fault(fault.Kind, fault.Suite, fault.Cause)
	}
}
