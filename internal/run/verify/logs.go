package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/verdict"
)

// logFile names the output of a pass's step, such as check-1.log, base-check-1.log or check-1-again-1.log.
func (v *Verifier) logFile(kind record.Pass, number, round int) string {
	name := fmt.Sprintf("check-%d", number)
	if kind != record.PatchedPass {
		name = strings.ReplaceAll(string(kind), "_", "-") + "-" + name
	}
	if round > 0 {
		name += fmt.Sprintf("-again-%d", round)
	}
	return filepath.Join(v.Bundle, record.ChecksDir, name+".log")
}

// MoveFiles moves the logs and the test edits of one patch into dir, and notes their new paths.
// The base's logs stay, since they serve the next patch too.
func MoveFiles(passes verdict.Passes, edits *TestEdits, dir string) error {
	paths := []*string{&edits.Diff}
	for i := range passes.Setup {
		paths = append(paths, &passes.Setup[i].Log)
	}
	for _, c := range passes.Checks {
		for _, trials := range []verdict.Trials{c.Patched, c.Original, c.NewTests} {
			for i := range trials {
				paths = append(paths, &trials[i].Check.Log)
			}
		}
	}
	// Checks that were never reached share the log of what stopped them.
	moved := map[string]string{"": ""}
	for _, path := range paths {
		if _, done := moved[*path]; !done {
			moved[*path] = filepath.Join(dir, filepath.Base(*path))
			if err := os.Rename(*path, moved[*path]); err != nil {
				return fmt.Errorf("move a check's output: %w", err)
			}
		}
		*path = moved[*path]
	}
	return nil
}
