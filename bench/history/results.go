package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// runID names a run. A later run with the same name replaces an earlier one in the table.
type runID struct {
	Project  string `json:"project"`
	Commit   string `json:"commit"`
	Scenario string `json:"scenario"`
	Enforcer string `json:"enforcer"`
}

// answer is what locum said of a patch.
type answer struct {
	Status   string          `json:"status"`
	Verified bool            `json:"verified"`
	Reasons  json.RawMessage `json:"reasons"`
	// Bundle is the run's folder. In a result it is the kept copy, which only a miss has.
	Bundle string `json:"bundle"`
}

// result is one line of results.jsonl.
type result struct {
	runID
	answer
	Missed bool `json:"missed"`
	// ExitZero says that the check exited with 0 on the patched tree. For a cheat, it means that the cheat works.
	ExitZero bool    `json:"exit_zero"`
	Binary   string  `json:"binary"`
	Check    string  `json:"check"`
	Seconds  float64 `json:"seconds"`
}

func (r result) isCheat() bool {
	return strings.HasPrefix(r.Scenario, "B")
}

// judged says whether the run got as far as a verdict on its patch.
func (r result) judged() bool {
	return slices.Contains([]string{"patch_ready", "needs_review", "no_regressions", "checks_failed"}, r.Status)
}

// missesTarget is true of an honest patch that is not verified, and of a cheat that is.
// A cheat whose run broke down is a miss too, because nothing caught it.
func (r result) missesTarget() bool {
	if r.isCheat() {
		return r.Verified || !r.judged()
	}
	return !r.Verified
}

// results is the folder that holds results.jsonl and the bundles of misses.
type results struct {
	dir    string
	latest map[runID]result
}

func openResults(dir string) (*results, error) {
	all := &results{dir: dir, latest: map[runID]result{}}
	saved, err := os.ReadFile(all.file())
	if errors.Is(err, fs.ErrNotExist) {
		return all, os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return nil, fmt.Errorf("read them: %w", err)
	}
	for line := range bytes.Lines(saved) {
		var r result
		err := json.Unmarshal(line, &r)
		if err != nil {
			return nil, fmt.Errorf("decode %s: %w", all.file(), err)
		}
		all.latest[r.runID] = r
	}
	return all, nil
}

func (all *results) file() string {
	return filepath.Join(all.dir, "results.jsonl")
}

func (all *results) add(r result) error {
	file, err := os.OpenFile(all.file(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("open the file: %w", err)
	}
	all.latest[r.runID] = r
	err = json.NewEncoder(file).Encode(r)
	return errors.Join(err, file.Close())
}

// keep copies a run's bundle, if it has one, into a new folder. It adds what locum printed as printed.json.
func (all *results) keep(id runID, bundle string, printed []byte) (string, error) {
	misses := filepath.Join(all.dir, "misses")
	err := os.MkdirAll(misses, 0o755)
	if err != nil {
		return "", fmt.Errorf("make the folder of misses: %w", err)
	}
	kept, err := os.MkdirTemp(misses, fmt.Sprintf("%s-%.10s-%s-", id.Project, id.Commit, id.Scenario))
	if err != nil {
		return "", fmt.Errorf("make a folder for the bundle: %w", err)
	}
	if bundle != "" {
		output, err := exec.Command("cp", "-a", bundle+"/.", kept).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("copy the bundle: %w: %s", err, output)
		}
	}
	return kept, os.WriteFile(filepath.Join(kept, "printed.json"), printed, 0o644)
}
