package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/locum/locum/internal/util/hosts"
	"github.com/locum/locum/internal/util/yamlfile"
)

// Shared are the settings that a project's own file may hold. Only checks.network widens access, and that needs trust.
type Shared struct {
	Engine  string   `yaml:"engine"`
	Model   string   `yaml:"model"`
	Effort  string   `yaml:"effort"`
	Timeout Duration `yaml:"timeout"`
	Silence Duration `yaml:"silence"`
	Repair  *int     `yaml:"repair"`
	Checks  Checks   `yaml:"checks"`
}

// Personal are the settings that only the user may make. A project can ask for a few: see takeWishes.
type Personal struct {
	Access   `yaml:",inline"`
	Include  yamlfile.Strings `yaml:"include"`
	CheckEnv yamlfile.Strings `yaml:"check_env"`
	Sandbox  string           `yaml:"sandbox"`
	Network  string           `yaml:"network"`
	Godot    string           `yaml:"godot"`
	MaxRuns  int              `yaml:"max_runs"`
	// Fallback is personal, since it sends the project to another vendor.
	Fallback  yamlfile.Strings  `yaml:"fallback"`
	DiskLimit Size              `yaml:"disk_limit"`
	Caps      Caps              `yaml:"caps"`
	Engines   map[string]Engine `yaml:"engines"`
	Agy       struct {
		Auth string `yaml:"auth"`
	} `yaml:"agy"`
	Pi struct {
		// ApplyVerified lets a Pi without a UI apply a verified patch.
		ApplyVerified *bool `yaml:"apply_verified"`
	} `yaml:"pi"`
	MCP struct {
		// Ask is false to leave the approval of an apply to the host, as one that runs with nobody to ask needs.
		Ask *bool `yaml:"ask"`
	} `yaml:"mcp"`
	Notify Notify `yaml:"notify"`
}

// Notify says how the user hears that a background run has ended.
type Notify struct {
	// Bell rings the terminal from which the run was started.
	Bell *bool `yaml:"bell"`
	// Command is a shell line, which runs unconfined.
	Command string `yaml:"command"`
}

// Access lists exceptions to confinement.
type Access struct {
	Env        yamlfile.Strings `yaml:"env"`
	AllowRead  yamlfile.Strings `yaml:"allow_read"`
	AllowWrite yamlfile.Strings `yaml:"allow_write"`
	AllowHosts yamlfile.Strings `yaml:"allow_hosts"`
}

// Engine configures one engine, or with ACP defines one.
type Engine struct {
	Access  `yaml:",inline"`
	Program string   `yaml:"program"`
	Model   string   `yaml:"model"`
	ACP     []string `yaml:"acp"`
}

// Checks says how a patch is checked.
type Checks struct {
	Commands yamlfile.Strings `yaml:"commands"`
	Setup    string           `yaml:"setup"`
	// Network is "private" or "host".
	Network string   `yaml:"network"`
	Timeout Duration `yaml:"timeout"`
	// KnownFailures are patterns for tests that are waived if they fail on the base.
	KnownFailures yamlfile.Strings `yaml:"known_failures"`
	// Without are patterns for the variables, hosts and paths whose lack does not keep a patch from being verified.
	Without yamlfile.Strings `yaml:"without"`
	// Reports are globs, from the project's root, of the JUnit XML files that the checks write.
	Reports yamlfile.Strings `yaml:"reports"`
	// Ahead, if false, makes every pass run whole and in turn, after the delegate has stopped.
	Ahead *bool `yaml:"ahead"`
	// Source names the file or variable that gave Commands.
	Source string `yaml:"-"`
	// FromProject is true when that is the project's shared file.
	FromProject bool `yaml:"-"`
}

// RunAhead reports whether passes may run early, side by side and on fewer tests.
func (c Checks) RunAhead() bool { return c.Ahead == nil || *c.Ahead }

// UnmarshalYAML also takes the commands alone.
func (c *Checks) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return c.Commands.UnmarshalYAML(node)
	}
	type fields Checks
	return yamlfile.Load(node, (*fields)(c))
}

// Settings are all the settings of one source, or of all sources together.
type Settings struct {
	Shared   `yaml:",inline"`
	Personal `yaml:",inline"`
	// Trust says what the project asks for, and whether the other fields include it.
	Trust Trust `yaml:"-"`
}

// overlay lets the settings of a stronger source win. Exceptions add up.
func (s *Settings) overlay(o Settings, source string) error {
	if err := o.validate(); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	s.Choose(o.Engine, o.Model, o.Effort)
	s.Timeout = cmp.Or(o.Timeout, s.Timeout)
	s.Silence = cmp.Or(o.Silence, s.Silence)
	s.Repair = cmp.Or(o.Repair, s.Repair)
	if o.Checks.Commands != nil {
		s.Checks.Commands = o.Checks.Commands
		s.Checks.Source = source
		s.Checks.FromProject = source == ProjectFile("")
	}
	s.Checks.KnownFailures = slices.Concat(s.Checks.KnownFailures, o.Checks.KnownFailures)
	s.Checks.Without = slices.Concat(s.Checks.Without, o.Checks.Without)
	s.Checks.Reports = slices.Concat(s.Checks.Reports, o.Checks.Reports)
	s.Checks.Setup = cmp.Or(o.Checks.Setup, s.Checks.Setup)
	s.Checks.Network = cmp.Or(o.Checks.Network, s.Checks.Network)
	s.Checks.Timeout = cmp.Or(o.Checks.Timeout, s.Checks.Timeout)
	s.Checks.Ahead = cmp.Or(o.Checks.Ahead, s.Checks.Ahead)

	s.Access = s.Plus(o.Access)
	s.Include = slices.Concat(s.Include, o.Include)
	s.CheckEnv = slices.Concat(s.CheckEnv, o.CheckEnv)
	s.Sandbox = cmp.Or(o.Sandbox, s.Sandbox)
	s.Network = cmp.Or(o.Network, s.Network)
	s.Godot = cmp.Or(o.Godot, s.Godot)
	s.MaxRuns = cmp.Or(o.MaxRuns, s.MaxRuns)
	if o.Fallback != nil {
		s.Fallback = o.Fallback
	}
	s.DiskLimit = cmp.Or(o.DiskLimit, s.DiskLimit)
	s.Caps = s.Caps.overlay(o.Caps)
	s.Agy.Auth = cmp.Or(o.Agy.Auth, s.Agy.Auth)
	s.Pi.ApplyVerified = cmp.Or(o.Pi.ApplyVerified, s.Pi.ApplyVerified)
	s.MCP.Ask = cmp.Or(o.MCP.Ask, s.MCP.Ask)
	s.Notify.Bell = cmp.Or(o.Notify.Bell, s.Notify.Bell)
	s.Notify.Command = cmp.Or(o.Notify.Command, s.Notify.Command)
	for name, e := range o.Engines {
		weaker := s.Engines[name]
		e.Access, e.Program, e.Model = weaker.Plus(e.Access), cmp.Or(e.Program, weaker.Program), cmp.Or(e.Model, weaker.Model)
		if len(e.ACP) == 0 {
			e.ACP = weaker.ACP
		}
		s.Engines[name] = e
	}
	return nil
}

// Choose overrides the engine, model and effort. A model that was set beside another engine is dropped.
func (s *Shared) Choose(engine, model, effort string) {
	engine = strings.ToLower(engine)
	if engine != "" && s.Engine != "" && engine != s.Engine {
		s.Model, s.Effort = "", ""
	}
	s.Engine, s.Model, s.Effort = cmp.Or(engine, s.Engine), cmp.Or(model, s.Model), cmp.Or(strings.ToLower(effort), s.Effort)
}

// Plus returns the exceptions of both.
func (a Access) Plus(b Access) Access {
	return Access{
		Env:        slices.Concat(a.Env, b.Env),
		AllowRead:  slices.Concat(a.AllowRead, b.AllowRead),
		AllowWrite: slices.Concat(a.AllowWrite, b.AllowWrite),
		AllowHosts: slices.Concat(a.AllowHosts, b.AllowHosts),
	}
}

// validate also lower-cases the values that are a choice of words.
func (s *Settings) validate() error {
	for _, choice := range []struct {
		key     string
		value   *string
		allowed []string
	}{
		{"sandbox", &s.Sandbox, []string{"namespace", "landlock", "seatbelt", "off"}},
		{"agy.auth", &s.Agy.Auth, []string{"api-key", "cloud", "sign-in"}},
		{"network", &s.Network, []string{"private", "host"}},
		{"checks.network", &s.Checks.Network, []string{"private", "host"}},
	} {
		*choice.value = strings.ToLower(strings.TrimSpace(*choice.value))
		if *choice.value != "" && !slices.Contains(choice.allowed, *choice.value) {
			return fmt.Errorf("%s cannot be %q: use one of %s", choice.key, *choice.value, strings.Join(choice.allowed, ", "))
		}
	}
	switch {
	case s.MaxRuns < 0:
		return fmt.Errorf("max_runs cannot be %d: use 1 or more", s.MaxRuns)
	case s.Repair != nil && (*s.Repair < 0 || *s.Repair > RepairLimit):
		return fmt.Errorf("repair cannot be %d: use 0 to %d", *s.Repair, RepairLimit)
	case slices.ContainsFunc(s.Checks.Commands, func(line string) bool { return strings.TrimSpace(line) == "" }):
		return errors.New("a check is empty, and would pass any patch: give a shell line, or remove it")
	}
	if err := s.Caps.validate(); err != nil {
		return err
	}
	if err := s.checkHosts(); err != nil {
		return err
	}
	return CheckNames(s.Model, s.Effort)
}

func (s *Settings) checkHosts() error {
	names := slices.Clone(s.AllowHosts)
	for _, e := range s.Engines {
		names = append(names, e.AllowHosts...)
	}
	for _, name := range names {
		if _, err := hosts.Parse(name); err != nil {
			return fmt.Errorf("allow_hosts: %w", err)
		}
	}
	return nil
}

// RepairLimit is the most repairs that a run may be given.
const RepairLimit = 20

// CheckNames refuses a model, an effort or an agent that an agent's command line could take for a flag.
func CheckNames(names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") || strings.ContainsAny(name, "\x00\n") {
			return fmt.Errorf("%q cannot name a model, an effort or an agent", name)
		}
	}
	return nil
}
