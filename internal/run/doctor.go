package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// State says how well something that a run needs is doing.
type State string

// The states of a Diagnosis.
const (
	Fine State = "ok"
	// Absent is for what is optional and not there.
	Absent   State = "absent"
	Doubtful State = "warning"
	// Broken is for what would stop a run.
	Broken State = "error"
)

// Diagnosis is one thing that Doctor looked at.
type Diagnosis struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Doctor looks at all that a run in dir needs. It spends no inference. Naming engines leaves out the others.
func (c *Core) Doctor(ctx context.Context, dir string, only ...string) []Diagnosis {
	var s site
	project, projectErr := workspace.Find(dir)
	settings, settingsErr := c.settings(project.Root)
	enforcer, enforcerErr := pick(settings)
	s.project, s.settings, s.enforcer = project, settings, enforcer

	found := []Diagnosis{diagnoseGit(ctx), diagnoseEnforcer(enforcer, enforcerErr), c.diagnoseSettings(project.Root, settingsErr), c.diagnoseStore(settings)}
	if projectErr != nil {
		found = append(found, Diagnosis{"project", Doubtful, projectErr.Error(), "run locum in a project's folder, or name one with -C"})
	} else {
		found = append(found, diagnoseChecks(s, dirs.Real(dir)))
		found = slices.Concat(found, c.diagnoseGodot(ctx, s), c.diagnoseRoles(ctx, s))
	}
	return append(found, c.diagnoseEngines(ctx, s, only)...)
}

func diagnoseGit(ctx context.Context) Diagnosis {
	version, err := git.Line(ctx, "", "--version")
	if err != nil {
		return Diagnosis{"git", Broken, err.Error(), "install git"}
	}
	return Diagnosis{Name: "git", State: Fine, Detail: strings.TrimPrefix(version, "git version ")}
}

func diagnoseEnforcer(e sandbox.Enforcer, err error) Diagnosis {
	switch {
	case err != nil:
		return Diagnosis{"confinement", Broken, err.Error(), "docs/security.md says what each enforcer needs"}
	case e == sandbox.Off:
		return Diagnosis{"confinement", Doubtful, "off: a delegate can touch all your files", "unset LOCUM_SANDBOX, or remove sandbox from your settings"}
	}
	return Diagnosis{Name: "confinement", State: Fine, Detail: string(e)}
}

func (c *Core) diagnoseSettings(root string, err error) Diagnosis {
	if err != nil {
		return Diagnosis{"config", Broken, err.Error(), "correct that setting, or remove it"}
	}
	files := slices.DeleteFunc([]string{c.Paths.UserFile(), config.ProjectFile(root)}, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})
	return Diagnosis{Name: "config", State: Fine, Detail: cmp.Or(strings.Join(files, ", "), "the defaults; yours would go in "+c.Paths.UserFile())}
}

func (c *Core) diagnoseStore(s config.Settings) Diagnosis {
	for _, dir := range []string{c.Paths.Store, c.Paths.Cache} {
		if err := tryWrite(dir); err != nil {
			return Diagnosis{"store", Broken, withRemedy(err).Error(), "make that folder writable, or point LOCUM_HOME at one that is"}
		}
	}
	ids, _ := c.Store.All() // it was just written to
	var size int64
	for _, g := range c.cache().List(false) {
		size += g.Bytes
	}
	return Diagnosis{Name: "store", State: Fine, Detail: fmt.Sprintf("%s in %s; workspaces and caches take %s of %s",
		text.Count(len(ids), "run"), c.Paths.Store, humanize.Bytes(uint64(size)), humanize.Bytes(uint64(s.DiskLimit)))}
}

func tryWrite(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, "doctor")
	if err != nil {
		return err
	}
	_, err = f.WriteString("ok")
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}

func diagnoseChecks(s site, dir string) Diagnosis {
	plan, err := s.resolveChecks(s.project.Root, record.Request{Dir: dir})
	if err != nil {
		return Diagnosis{"checks", Broken, err.Error(), "name the checks in .locum/config.yaml"}
	}
	var lines []string
	for _, c := range plan.Checks {
		lines = append(lines, c.Command+" ("+c.Reason+")")
	}
	detail := strings.Join(append(lines, plan.Notes...), "; ")
	if len(plan.Checks) == 0 {
		return Diagnosis{"checks", Doubtful, cmp.Or(detail, "none found") + ", so patches will be unverified", "name them under checks in .locum/config.yaml, or with --check"}
	}
	return Diagnosis{Name: "checks", State: Fine, Detail: detail}
}

func (c *Core) diagnoseEngines(ctx context.Context, s site, only []string) []Diagnosis {
	engines := slices.DeleteFunc(c.Engines(s.settings), func(e engine.Engine) bool {
		return e.Name() == commandEngine || (len(only) > 0 && !slices.Contains(only, e.Name()))
	})
	found := make([]Diagnosis, len(engines))
	var all sync.WaitGroup
	for i, e := range engines {
		all.Go(func() { found[i] = c.diagnoseEngine(ctx, s, e) })
	}
	all.Wait()
	chosen, err := c.engine(s.settings)
	if err != nil {
		state := Doubtful
		if s.settings.Engine != "" {
			state = Broken
		}
		return append(found, Diagnosis{"engine", state, "there is no default engine", err.Error()})
	}
	for i, d := range found {
		if d.Name == chosen.Name() {
			found[i].Detail += " (the default)"
			if d.State == Absent {
				found[i].State = Broken
			}
		}
	}
	return found
}

func (c *Core) diagnoseEngine(ctx context.Context, s site, e engine.Engine) Diagnosis {
	o := c.options(s.settings, e)
	path, err := e.Locate(o)
	if err != nil {
		return Diagnosis{e.Name(), Absent, "not installed", err.Error()}
	}
	d := Diagnosis{Name: e.Name(), State: Fine, Detail: path}
	if s.enforcer == "" {
		return d
	}
	version, err := c.version(ctx, s, e, o)
	if d.Detail = strings.TrimSpace(version + " at " + path); err != nil {
		d.State, d.Detail, d.Remedy = Doubtful, path+" does not start", err.Error()
		return d
	}
	if e.Name() == "agy" {
		d.Detail += ", sign-in: " + cmp.Or(s.settings.Agy.Auth, "not chosen")
	}
	_, done, err := c.prepare(e, &o)
	if err == nil {
		err = done()
	}
	if err != nil {
		d.State, d.Remedy = Doubtful, err.Error()
	}
	return d
}

// version asks an agent for its version, confined and without its login.
func (c *Core) version(ctx context.Context, s site, e engine.Engine, o engine.Options) (string, error) {
	path, err := e.Locate(o)
	if err != nil {
		return "", err
	}
	home, err := os.MkdirTemp("", "locum-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(home)
	o.State = home
	box, err := sandbox.New(s.enforcer, forAgent(c.policy(s), s.settings, e, o, engine.Needs{}))
	if err != nil {
		return "", err
	}
	defer box.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	code, err := launch.Run(ctx, box, launch.Command{Path: path, Args: []string{"--version"}, Env: []string{"HOME=" + home}, Stdout: &stdout, Stderr: &stderr})
	if err == nil && code != 0 {
		err = fmt.Errorf("%s --version exited with %d: %s", path, code, text.Line(stderr.String(), 300))
	}
	return text.Line(cmp.Or(stdout.String(), stderr.String()), 60), err
}
