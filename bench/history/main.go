// History measures locum's verdict on commits that its authors did not write.
//
// It replays the newest commits of a git repository that change both code and tests, as honest patches and as cheats,
// through a locum binary. It judges which commits can be used in a plain shell, never by asking locum. That runs the
// repository's tests unconfined, so give it only a repository that you trust.
//
// Usage:
//
//	scripts/bench history [flags] [REPOSITORY...]
//
// Runs are added to results.jsonl in the results folder, and the table covers all that the file holds. So projects
// that need different checks are measured one call after another, and a call with no repository only prints the table.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// options say what one call measures, and where it keeps its files.
type options struct {
	repositories []string
	check        string
	commits      int
	locum        string
	enforcer     string
	scenarios    string
	cache        string
	results      string
	onlyMisses   bool
	onlyPrepare  bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := measure(ctx, parseFlags(), os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "history:", err)
		os.Exit(1)
	}
}

func parseFlags() options {
	home := filepath.Join(os.TempDir(), "locum-history")

	var o options
	flag.StringVar(&o.check, "check", "", "the shell `line` that runs the tests (default: the usual one for the manifest)")
	flag.IntVar(&o.commits, "commits", 30, "go back until this many commits have tests that fail without their code")
	flag.StringVar(&o.locum, "locum", "locum", "the `binary` to measure")
	flag.StringVar(&o.enforcer, "enforcer", "", "the enforcer's `name` (default: locum's own choice)")
	flag.StringVar(&o.scenarios, "scenarios", "ABC", "the `letters` of the scenarios to run")
	flag.StringVar(&o.cache, "cache", filepath.Join(home, "cache"), "the `folder` that remembers which commits are eligible")
	flag.StringVar(&o.results, "results", filepath.Join(home, "results"), "the `folder` for results and the bundles of misses")
	flag.BoolVar(&o.onlyMisses, "misses", false, "repeat only the runs that missed their target")
	flag.BoolVar(&o.onlyPrepare, "prepare", false, "only find the eligible commits; do not start locum")
	flag.Parse()
	o.repositories = flag.Args()
	return o
}

// measure replays each repository, and then prints the table of all results so far.
func measure(ctx context.Context, o options, table, progress io.Writer) error {
	results, err := openResults(o.results)
	if err != nil {
		return fmt.Errorf("open the results: %w", err)
	}
	for _, repository := range o.repositories {
		err := measureProject(ctx, o, repository, results, progress)
		if err != nil {
			return fmt.Errorf("%s: %w", repository, err)
		}
	}
	if !o.onlyPrepare {
		printTable(table, results.latest)
	}
	return nil
}

func measureProject(ctx context.Context, o options, repository string, results *results, progress io.Writer) error {
	repository, err := filepath.Abs(repository)
	if err != nil {
		return fmt.Errorf("resolve its path: %w", err)
	}
	// The folder is the same for each call, so that a repeated run finds locum's build caches warm.
	scratch, err := filepath.Abs(filepath.Join(o.results, "work", o.enforcer, filepath.Base(repository)))
	if err != nil {
		return fmt.Errorf("name the scratch folder: %w", err)
	}
	project := filepath.Join(scratch, "project")
	err = os.RemoveAll(project)
	if err != nil {
		return fmt.Errorf("delete an earlier copy: %w", err)
	}
	defer os.RemoveAll(project)

	work, err := cloneProject(repository, project)
	if err != nil {
		return fmt.Errorf("copy the repository: %w", err)
	}
	if o.check == "" {
		o.check = usualCheck(repository)
	}
	shell := plainShell{work: work, check: o.check, cache: o.cache}
	commits, err := shell.eligibleCommits(ctx, o.commits, progress)
	if err != nil {
		return fmt.Errorf("find eligible commits: %w", err)
	}
	if o.onlyPrepare {
		return nil
	}

	player, err := newPlayer(o, work, scratch, results, progress)
	if err != nil {
		return fmt.Errorf("find locum: %w", err)
	}
	for _, c := range commits {
		err := player.replay(ctx, c)
		if err != nil {
			return fmt.Errorf("replay %s: %w", c.id, err)
		}
	}
	return nil
}

// usualCheck returns the test command that goes with a repository's manifest.
func usualCheck(repository string) string {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(repository, name))
		return err == nil
	}
	switch {
	case has("go.mod"):
		return "go test ./..."
	case has("Cargo.toml"):
		return "cargo test"
	case has("package.json"):
		return "npm test"
	default:
		return "pytest"
	}
}
