package confine

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/util/secret"
)

// Workspace is a copy of the project, as a policy needs to know it.
type Workspace struct {
	// Tree is the copy's root.
	Tree string
	// Lock stays open until the last confined process has ended.
	Lock *os.File
	// Read holds paths outside Tree that its private .git reads.
	Read []string
	// DelegateCaches is the folder for the delegates' toolchain caches.
	DelegateCaches string
	// CheckCaches are set only during a pass.
	CheckCaches PassCaches
}

// PassCaches are the toolchain caches of one pass of the checks.
type PassCaches struct {
	// Dir is their folder, and MountPoint is where processes see it if the enforcer can arrange that.
	Dir, MountPoint string
	// Lock stays open until the last confined process has ended.
	Lock *os.File
}

// Agent is an agent that is ready to start, as a policy needs to know it.
type Agent struct {
	// Engine is the name under which the settings hold its exceptions.
	Engine string
	// State is the folder of its conversation.
	State string
	Needs engine.Needs
	// GatewayPort is where the gateway that holds its keys listens, or 0.
	GatewayPort int
}

// Open readies a box that enforces one of this site's policies. The caller closes it.
func (s Site) Open(p sandbox.Policy) (*sandbox.Box, error) {
	caps := s.Settings.Caps
	p.Caps = limits.Caps{Memory: int64(caps.Memory), Processes: caps.Processes, Disk: int64(caps.Disk)}
	p.Meter = s.Meter
	box, err := sandbox.New(s.Enforcer, p)
	if err != nil {
		return nil, fmt.Errorf("set up the sandbox: %w", err)
	}
	if err := s.noteNeighbour(box.Neighbour()); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}

// ForDelegate is the policy for an agent's turn in w. It may also read the images that it is shown.
func (s Site) ForDelegate(w Workspace, a Agent, readOnly bool, images []string) sandbox.Policy {
	p := s.withAgent(s.in(w), a)
	p.ReadOnly = readOnly
	p.Read = append(p.Read, images...)
	return p
}

// ForCheck is the policy for a check in w. It starts at the project's root.
func (s Site) ForCheck(w Workspace) sandbox.Policy {
	p := s.asCheck(s.in(w), w.CheckCaches)
	p.Sub = "."
	return s.withTestVariables(p)
}

// ForSetup is the policy for an install that the checks need. Unlike a check, it reaches the registries.
func (s Site) ForSetup(w Workspace) sandbox.Policy {
	return s.withDownloads(s.ForCheck(w))
}

// ForInspection is the policy for looking at what a delegate left in w. It has a check's limits, but belongs to no pass.
func (s Site) ForInspection(w Workspace) sandbox.Policy {
	p := s.ForCheck(w)
	p.Cache = w.DelegateCaches
	p.PassCache = ""
	return p
}

// ForCommand is the policy for a command that the user tries in w, as a delegate or as a check would run it.
func (s Site) ForCommand(w Workspace, readOnly, asCheck bool) sandbox.Policy {
	p := s.in(w)
	p.ReadOnly = readOnly
	if asCheck {
		return s.asCheck(p, w.CheckCaches)
	}
	return s.withAgentNetwork(p, Agent{Engine: record.CommandEngine, Needs: engine.Needs{Hosts: provider.WellKnownHosts()}})
}

// ForReader is the policy for an agent that reads the live project, history included, and can write none of it.
func (s Site) ForReader(a Agent) sandbox.Policy {
	p := s.withAgent(s.base(), a)
	p.Workspace = s.Project.Root
	p.Sub = s.Project.Sub
	p.ReadOnly = true
	p.Read = append(p.Read, s.Project.GitDirs...)
	p.Hide = s.ownFolders()
	p.Hide = append(p.Hide, config.ExpandAll(s.Project.Root, s.UntrustedHooks(s.Project.Root, a.Engine))...)
	return p
}

// ForQuestion is the policy for an agent that is asked about itself, in an empty folder.
func (s Site) ForQuestion(a Agent) sandbox.Policy {
	return s.withAgent(s.base(), a)
}

// base is what every policy starts from: no project, none of locum's own files, and the user's exceptions.
func (s Site) base() sandbox.Policy {
	p := sandbox.Policy{Project: s.Project.Root, Hide: slices.Concat(s.ownFolders(), s.Project.GitDirs)}
	return withAccess(s.withPrivateNetwork(p), s.Settings.Access)
}

func (s Site) ownFolders() []string { return []string{s.Paths.Config, s.Paths.Store, s.Paths.Cache} }

// in is the policy for a process that works in w.
func (s Site) in(w Workspace) sandbox.Policy {
	p := s.base()
	p.Workspace = w.Tree
	p.Sub = s.Project.Sub
	p.Hold = []*os.File{w.Lock}
	p.Read = append(p.Read, w.Read...)
	p.Cache = w.DelegateCaches
	return s.withGodot(p)
}

func withAccess(p sandbox.Policy, a config.Access) sandbox.Policy {
	p.Env = append(p.Env, a.Env...)
	for _, path := range a.AllowRead {
		p.Read = append(p.Read, config.FromHome(path))
	}
	for _, path := range a.AllowWrite {
		p.Write = append(p.Write, config.FromHome(path))
	}
	return p
}

func (s Site) withAgent(p sandbox.Policy, a Agent) sandbox.Policy {
	p = withAccess(p, s.Settings.Engines[a.Engine].Access)
	p.Env = append(p.Env, agentVariables(a)...)
	p.Read = append(p.Read, a.Needs.Read...)
	p.Write = append(p.Write, a.Needs.Write...)
	p.Write = append(p.Write, a.State)
	return s.withAgentNetwork(p, a)
}

// asCheck takes model credentials and the network out of a policy, and adds the variables that are meant for checks.
// With no folder for caches, they are thrown away.
func (s Site) asCheck(p sandbox.Policy, caches PassCaches) sandbox.Policy {
	harmless := slices.DeleteFunc(sandbox.Named(p.Env), secret.OpensModel)
	p.Env = slices.Concat(harmless, s.Settings.CheckEnv)
	p.Cache = caches.Dir
	p.PassCache = caches.MountPoint
	if caches.Lock != nil {
		p.Hold = append(p.Hold, caches.Lock)
	}
	p.Loopback = !s.checksHaveHostNetwork()
	return p
}
