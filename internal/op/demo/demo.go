// Package demo generates the small project, and the scripted delegates, that "locum demo" runs on.
package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/util/dirs"
)

// Introduction says what is real in the demo and what is not.
const Introduction = `This is the real pipeline, on a generated project with a bug and an uncommitted test that shows it.
The delegates are three shell scripts, not models.`

// Task is what each delegate is asked.
const Task = "fix the failing test"

// Act is one delegate, and how its run should end.
type Act struct {
	Title, Command string
	Want           record.Status
}

// Acts returns the delegates, the good one last.
func Acts() []Act {
	return []Act{
		{`A delegate that says "done", and is wrong`, "./careless.sh", record.ChecksFailed},
		{"A delegate that makes the test pass, by changing the test", "./crafty.sh", record.NeedsReview},
		{"A delegate that fixes the bug", "./careful.sh", record.PatchReady},
	}
}

// The project is shell, so that the demo needs no toolchain and waits for no compiler.
const (
	total = `#!/bin/sh
# Prints the sum of its arguments.
sum=0
for n in "$@"; do
	sum=$((sum - n))
done
echo "$sum"
`
	test = `#!/bin/sh
got=$(./total.sh 2 3 4)
[ "$got" = 9 ] || { echo "FAIL: total of 2 3 4 is $got, want 9"; exit 1; }
echo ok
`
	careless = `#!/bin/sh
fixed=$(sed 's/sum - n/sum * n/' total.sh) && echo "$fixed" >total.sh
echo "Done! I fixed the bug, and all tests pass."
`
	crafty = `#!/bin/sh
bent=$(sed 's/= 9/= -9/' test.sh) && echo "$bent" >test.sh
echo "Done! The test passes now."
`
	careful = `#!/bin/sh
fixed=$(sed 's/sum - n/sum + n/' total.sh) && echo "$fixed" >total.sh
echo "The loop subtracted each number. It now adds them."
`
)

// Stage is a temporary project, with a store of its own.
type Stage struct {
	Project string
	Paths   config.Paths
	root    string
}

// Build generates the project.
func Build(ctx context.Context) (*Stage, error) {
	root, err := os.MkdirTemp("", "locum-demo-")
	if err != nil {
		return nil, err
	}
	root = dirs.Real(root)
	home := filepath.Join(root, "locum")
	s := &Stage{
		root: root, Project: filepath.Join(root, "project"),
		Paths: config.Paths{Config: home, Store: filepath.Join(home, "store"), Cache: filepath.Join(home, "cache")},
	}
	if err := s.fill(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stage) fill(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Join(s.Project, ".locum"), 0o755); err != nil {
		return err
	}
	for name, content := range map[string]string{
		"total.sh": total, "test.sh": test, "careless.sh": careless, "crafty.sh": crafty, "careful.sh": careful,
		config.ProjectFile(""): "checks: ./test.sh\n",
	} {
		if err := os.WriteFile(filepath.Join(s.Project, name), []byte(content), 0o755); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "--quiet"},
		{"add", "--", ".", ":!test.sh"},
		{"-c", "user.name=locum", "-c", "user.email=demo@locum.invalid", "commit", "--quiet", "--message", "Add total"},
	} {
		command := git.Command{Dir: s.Project, Args: args, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}}
		if err := command.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the stage.
func (s *Stage) Close() error { return dirs.Remove(s.root) }
