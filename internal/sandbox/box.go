package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/keeper"
	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/sandbox/toolchain"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

// Box is a launch.Launcher for one policy.
type Box struct {
	enforcer Enforcer
	policy   Policy
	// root is where processes see the workspace, and alias another spelling of the project's path.
	root, alias string
	// temp holds the box's own files. Processes can write only in its subfolders.
	temp  string
	rules rules
	env   map[string]string
	// userFolders are its parts of the folders that macOS keeps for the user.
	userFolders []string
	// pins are added for a command that has another home.
	pins []string
	// exceeded is the first cap that a command passed.
	exceeded atomic.Pointer[limits.ExceededError]
	// proxy is nil unless the policy allows a host beyond the loopback.
	proxy *egress.Proxy
	// withheld are the user's settings whose credentials processes do not get.
	withheld []toolchain.Withheld
	// neighbour is the first path that is readable only because the project names it.
	neighbour string
}

// New readies a box. Close it to remove its temporary files.
func New(e Enforcer, p Policy) (*Box, error) {
	if err := e.exists(); err != nil {
		return nil, err
	}
	p, err := p.settle()
	if err != nil {
		return nil, err
	}
	temp, err := makeTemp(e, p.Project)
	if err != nil {
		return nil, err
	}
	b := &Box{enforcer: e, policy: p, temp: temp}
	if err := b.openNetwork(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	if err := b.furnish(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// furnish makes the box's folders, its rules and its environment.
func (b *Box) furnish() error {
	p := &b.policy
	tmp := b.Temp()
	p.Cache = cmp.Or(p.Cache, filepath.Join(b.temp, "cache"))
	if err := errors.Join(os.Mkdir(tmp, 0o700), os.MkdirAll(p.Cache, 0o700)); err != nil {
		return err
	}
	if p.Workspace == "" {
		p.Workspace = filepath.Join(b.temp, "work")
		if err := os.Mkdir(p.Workspace, 0o700); err != nil {
			return err
		}
	}
	b.root, b.alias = p.Workspace, shellAlias(p.Project)
	if p.Project != "" && !b.enforcer.Relocates() {
		b.root = p.Project
	}
	b.rules = newRules(b.enforcer, *p, b.temp)
	if self, err := os.Executable(); err == nil {
		b.rules.showProgram(self)
	}
	for _, path := range p.Programs {
		b.rules.showProgram(path)
	}

	b.env = inherit(usualVariables+toolchain.Variables, p.Env)
	tools, err := toolchain.Prepare(b.env, toolchain.Places{
		Project: p.Project, Workspace: p.Workspace, Root: b.root, Sub: p.Sub, Cache: p.Cache, Temp: b.temp,
		CacheRoot: p.cacheRoot(b.enforcer), Pass: p.PassCache != "", ReadOnly: p.ReadOnly, Offline: b.offline(),
		Allowed: b.allowed, Named: func(name string) bool { return matches(p.Env, name) },
		Inherits: func(name string) bool {
			return isInherited(strings.Fields(usualVariables+toolchain.Variables), p.Env, name)
		},
	})
	if err != nil {
		return fmt.Errorf("prepare the toolchains' caches: %w", err)
	}
	b.pins = tools.Pins
	for _, path := range tools.Reads {
		b.rules.showScratch(path)
	}
	// A variable that the user asked for by name keeps the user's value.
	for _, name := range p.Env {
		if value, ok := os.LookupEnv(name); ok {
			b.env[name] = value
		}
	}
	b.withheld = tools.Withheld
	b.openHome(tools)
	for name, value := range b.env {
		b.rules.showNamed(value, true)
		b.env[name] = b.Rewrite(value)
	}
	for name, value := range p.Set {
		b.env[name] = b.Rewrite(value)
	}
	b.announceNetwork()
	if err := b.offerSnaps(); err != nil {
		return err
	}
	if p.Self {
		if err := b.offerSelf(); err != nil {
			return err
		}
	}
	if err := b.announceTemp(); err != nil {
		return err
	}
	b.env["PWD"] = b.Dir()
	b.env[InsideVariable] = "1"
	return nil
}

// Temp is the real path of the folder that processes use for temporary files, and may see as /tmp. Close removes it.
func (b *Box) Temp() string { return filepath.Join(b.temp, "tmp") }

// Dir is the working directory, as processes see it.
func (b *Box) Dir() string { return filepath.Join(b.root, b.policy.Sub) }

// Start starts a confined process under a keeper. The project's path is rewritten throughout c.
func (b *Box) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	r := b.rules
	r.View = r.Clone()
	r.showProgram(c.Path)
	for _, arg := range c.Args {
		r.showNamed(arg, false)
	}
	var pins []string
	for _, entry := range c.Env {
		name, value, _ := strings.Cut(entry, "=")
		r.showNamed(value, true)
		if name == "HOME" || strings.HasPrefix(name, "XDG_") {
			pins = b.pins
		}
	}
	return b.start(ctx, c, r, pins)
}

// AsIs returns a launcher for a command that the user did not write: nothing is made readable because it names it.
func (b *Box) AsIs() launch.Launcher { return asIs{b} }

type asIs struct{ *Box }

func (a asIs) Start(ctx context.Context, c launch.Command) (launch.Process, error) {
	r := a.rules
	r.View = r.Clone()
	return a.start(ctx, c, r, nil)
}

func (b *Box) start(ctx context.Context, c launch.Command, r rules, pins []string) (launch.Process, error) {
	if err := b.Exceeded(); err != nil {
		return nil, err
	}
	job := keeper.Job{
		Argv: b.rewriteAll(append([]string{c.Path}, c.Args...)), Env: environ(b.env, b.rewriteAll(slices.Concat(pins, c.Env))), Dir: b.Dir(),
		Enforcer: string(b.enforcer), View: *r.View, Litter: b.temp,
		LeavesPortsFree: b.policy.LeavesPortsFree, LowPriority: b.policy.LowPriority,
	}
	o := keeper.Options{Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Hold: b.policy.Hold, Limits: b.limits()}
	started, err := b.linkNetwork(ctx, &job, &o, c.Serves)
	if err != nil {
		return nil, err
	}
	defer started()
	prepare(&job, &o)
	return keeper.Start(ctx, job, o)
}

func (b *Box) rewriteAll(list []string) []string {
	out := make([]string, len(list))
	for i, s := range list {
		out[i] = b.Rewrite(s)
	}
	return out
}

// offline reports whether processes really are without a network.
func (b *Box) offline() bool { return b.private() && len(b.policy.HostPorts) == 0 }

// Close ends the box's proxy, and removes its temporary files.
func (b *Box) Close() error {
	if b.proxy != nil {
		b.proxy.Close()
	}
	failures := []error{dirs.Remove(b.temp)}
	for _, folder := range b.userFolders {
		failures = append(failures, dirs.Remove(folder))
	}
	return errors.Join(failures...)
}
