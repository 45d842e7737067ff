package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

// unnamedBranch is the value of a bare --branch. No branch can have it as its name.
const unnamedBranch = "<new name>"

// branchName is a string flag that help shows only in the form --branch[=...], since "--branch NAME" would take NAME for the task.
type branchName string

func (b *branchName) Set(name string) error {
	*b = branchName(name)
	return nil
}

func (b *branchName) String() string { return string(*b) }
func (b *branchName) Type() string   { return "" }

// runFlags are the flags that run, continue, team and race share.
type runFlags struct {
	req        record.Request
	taskFile   string
	background bool
}

func (a *app) addRunFlags(cmd *cobra.Command, r *runFlags) {
	a.addDelegateFlags(cmd, &r.req)
	a.addWorkFlags(cmd, r)
	a.addStartFlags(cmd, r)
	f := cmd.Flags()
	f.StringVar(&r.req.Agent, "agent", "", "the `NAME` of one of the engine's own agents")
	f.BoolVar(&r.req.ReadOnly, "read-only", false, "ask a question: the delegate cannot write")
}

// addStartFlags adds the flags that say what a delegate starts with. A team's plan says that for each of its tasks.
func (a *app) addStartFlags(cmd *cobra.Command, r *runFlags) {
	f := cmd.Flags()
	req := &r.req
	f.StringVar(&req.Role, "role", "", "the `ROLE` to play: worker, verifier, reviewer, decomposer or one of your own")
	f.StringArrayVar(&req.On, "on", nil, "start from your files plus the patch of run `ID`; a reviewer or verifier judges it (repeatable)")
	f.StringArrayVar(&req.Images, "image", nil, "show the delegate an image `FILE` (repeatable)")
	a.completeRoleFlags(cmd)
}

// addDelegateFlags adds the flags that choose one delegate.
func (a *app) addDelegateFlags(cmd *cobra.Command, req *record.Request) {
	a.addEngineFlag(cmd, &req.Engine)
	cmd.Flags().StringVar(&req.Command, "command", "", "use a shell `LINE` as the delegate; it gets the prompt on stdin")
}

// addWorkFlags adds the flags that a team and a race take too.
func (a *app) addWorkFlags(cmd *cobra.Command, r *runFlags) {
	f := cmd.Flags()
	req := &r.req
	f.SortFlags = false
	f.StringVar(&r.taskFile, "task-file", "", "read the task from `FILE`")
	f.StringVarP(&req.Model, "model", "m", "", "the `MODEL`'s id or alias (see locum models)")
	f.StringVar(&req.Effort, "effort", "", "the `LEVEL` of reasoning: low, medium, high, xhigh or max")
	f.StringArrayVar(&req.Fallback, "fallback", nil, "let the agent `NAME[:MODEL]` take over if quota or a sign-in is lacking, or none (repeatable)")
	f.StringArrayVar(&req.Scope, "scope", nil, "a path or `GLOB` that the patch may reach (repeatable; default: anywhere)")
	addCheckFlag(f, req)
	f.BoolVar(&req.NoCheck, "no-check", false, "run no check; the patch is unverified")
	addWaiverFlags(f, &req.Consent)
	f.IntVar(&req.Repair, "repair", 0, "hand failing checks back to the delegate up to `N` times")
	addExceptionFlags(f, &req.Exceptions)
	f.Var((*config.Duration)(&req.Timeout), "timeout", "stop the delegate, or a check, after this long (default 2h)")
	f.Var((*config.Duration)(&req.Silence), "silence", "stop a delegate that prints nothing for this long (default 30m)")
	f.BoolVar(&req.Apply, "apply", false, "apply the patch if it is verified")
	f.Var((*branchName)(&req.BranchName), "branch", "commit a patch that passes on a new branch (default name: locum/ID)")
	f.Lookup("branch").NoOptDefVal = unnamedBranch
	f.StringVar(&req.Name, "name", "", "call it `NAME`, which works wherever its id does")
	f.BoolVarP(&r.background, "background", "b", false, "return once the work has begun; it goes on without you")
	complete(cmd, "fallback", a.engineNames)
	complete(cmd, "effort", func() []string { return []string{"low", "medium", "high", "xhigh", "max"} })
}

func (a *app) addEngineFlag(cmd *cobra.Command, engine *string) {
	cmd.Flags().StringVarP(engine, "engine", "e", "", "the agent's `NAME`: agy, pi, claude, codex, gemini or opencode (default: config, else the first usable)")
	complete(cmd, "engine", a.engineNames)
}

func (a *app) engineNames() []string {
	// Completion runs before any command has opened the core.
	if err := a.open(); err != nil {
		return nil
	}
	// Broken settings still leave the built-in engines.
	settings, _ := a.core.Settings(a.dir)
	var names []string
	for _, e := range a.Engines(settings) {
		names = append(names, e.Name())
	}
	return names
}

// complete has the shell offer values for a flag.
func complete(cmd *cobra.Command, flag string, values func() []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	})
}

func addCheckFlag(f *pflag.FlagSet, req *record.Request) {
	f.StringArrayVar(&req.Checks, "check", nil, "a shell `LINE` that must pass (repeatable; default: config, else detected)")
}

// addWaiverFlags adds the flags with which the user says what is not to count against a patch.
func addWaiverFlags(f *pflag.FlagSet, consent *record.Consent) {
	f.BoolVar(&consent.AllowTestChanges, "allow-test-changes", false, "the work is meant to change behaviour: do not hold its test edits for review")
	f.BoolVar(&consent.AllowFailing, "allow-failing", false, "do not count tests that also fail without the patch")
}

func addExceptionFlags(f *pflag.FlagSet, req *record.Exceptions) {
	f.StringArrayVar(&req.Include, "include", nil, "bring an ignored `PATH` into the workspace (repeatable)")
	f.StringArrayVar(&req.Env, "env", nil, "pass on the environment variable `NAME` (repeatable)")
	f.StringArrayVar(&req.CheckEnv, "check-env", nil, "pass on the variable `NAME` to the checks alone (repeatable)")
	f.StringArrayVar(&req.AllowRead, "allow-read", nil, "let the run read a hidden `PATH` (repeatable)")
	f.StringArrayVar(&req.AllowWrite, "allow-write", nil, "let the run write a `PATH` outside the project (repeatable)")
	f.StringArrayVar(&req.AllowHosts, "allow-host", nil, "let the run reach `HOST[:PORT]`, such as localhost:5432 (repeatable)")
	f.StringVar(&req.Network, "network", "", "`MODE`: private, or host to give the run all of your network")
}

// request completes the flags' request with the task.
func (a *app) request(cmd *cobra.Command, r *runFlags, words []string) (record.Request, error) {
	req := r.req
	req.Dir = a.dir
	req.Branch = cmd.Flags().Changed("branch")
	if req.BranchName == unnamedBranch {
		req.BranchName = ""
	}
	req.Writable = cmd.Flags().Changed("read-only") && !req.ReadOnly
	req.NoRepair = cmd.Flags().Changed("repair") && req.Repair == 0
	if cmd.Flags().Changed("command") && req.Engine == "" {
		req.Engine = record.CommandEngine
	}
	var err error
	req.Task, err = interruptibly(cmd.Context(), func() (string, error) { return a.task(r.taskFile, words) })
	return req, err
}

// task returns the text of a file, of stdin for "-", or of the words.
func (a *app) task(file string, words []string) (task string, err error) {
	task = strings.Join(words, " ")
	switch {
	case file != "" && task != "":
		return "", usage.Errorf("there are two tasks: give either --task-file or the words")
	case file == "-" || task == "-":
		task, err = text.Read(a.In, record.TaskLimit)
	case file != "":
		task, err = text.ReadFile(config.Expand(a.dir, file), record.TaskLimit)
	default:
		return task, nil
	}
	if err != nil {
		return "", usage.Errorf("read the task: %w", err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(task), nil
}

// interruptibly waits for input, unless a signal comes first. The read itself ends only with the process.
func interruptibly(ctx context.Context, read func() (string, error)) (string, error) {
	var input string
	done := make(chan error, 1)
	go func() {
		var err error
		input, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return input, err
	case <-ctx.Done():
		return "", errors.New("interrupted while waiting for input: nothing was started")
	}
}
