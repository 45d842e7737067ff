// Package doctor looks at all that a run needs, and says what is missing and how to mend it. It spends no inference.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/lists"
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

// Diagnosis is one thing that the doctor looked at.
type Diagnosis struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Examine looks at all that a run in dir needs. Naming engines leaves out the others.
func Examine(ctx context.Context, core *run.Core, dir string, engines ...string) []Diagnosis {
	// One fault must not hide the others, so the site is put together from whatever can be had.
	project, projectErr := workspace.Find(dir)
	settings, settingsErr := core.Settings(dir)
	enforcer, enforcerErr := confine.PickEnforcer(settings)
	site := confine.Site{Paths: core.Paths, Project: project, Settings: settings, Enforcer: enforcer}
	if whole, err := confine.AnySite(core.Paths, dir); err == nil {
		site = whole
	}

	// Agents are slow to start, so they do that beside the rest.
	agents := make(chan []Diagnosis, 1)
	go func() { agents <- examineEngines(ctx, core, site, engines) }()

	found := []Diagnosis{examineGit(ctx), examineEnforcer(site, enforcerErr)}
	store := examineStore(core, settings)
	// The trial needs the store's folders, whose own line says what is wrong with them.
	if store.State == Fine {
		found = append(found, examineSeal(ctx, site)...)
	}
	found = append(found, examineSettings(site, settingsErr), store)
	if projectErr != nil {
		found = append(found, Diagnosis{"project", Doubtful, projectErr.Error(), "run locum in a project's folder, or name one with -C"})
	} else {
		found = append(found, examineChecks(ctx, site))
		found = slices.Concat(found, examineGodot(ctx, core, site), examineRoles(ctx, core, site))
	}
	return append(found, <-agents...)
}

func examineGit(ctx context.Context) Diagnosis {
	version, err := git.Line(ctx, "", "--version")
	if err != nil {
		return Diagnosis{"git", Broken, err.Error(), "install git"}
	}
	return Diagnosis{Name: "git", State: Fine, Detail: strings.TrimPrefix(version, "git version ")}
}

func examineSettings(site confine.Site, err error) Diagnosis {
	if err != nil {
		return Diagnosis{"config", Broken, err.Error(), "correct that setting, or remove it"}
	}
	userFile := site.Paths.UserFile()
	files := lists.Filter([]string{userFile, config.ProjectFile(site.Project.Root)}, func(file string) bool {
		_, err := os.Stat(file)
		return err == nil
	})
	return Diagnosis{Name: "config", State: Fine, Detail: cmp.Or(strings.Join(files, ", "), "the defaults; yours would go in "+userFile)}
}

func examineStore(core *run.Core, settings config.Settings) Diagnosis {
	for _, dir := range []string{core.Paths.Store, core.Paths.Cache} {
		if err := tryWrite(dir); err != nil {
			return Diagnosis{"store", Broken, diskfull.Explain(err).Error(), "make that folder writable, or point LOCUM_HOME at one that is"}
		}
	}
	// The store has just been written to, so it can be listed.
	ids, _ := core.Ledger.Store.All()
	size := core.Ledger.Store.Size()
	for _, g := range core.Ledger.Cache.List(false) {
		size += g.Bytes
	}
	return Diagnosis{Name: "store", State: Fine, Detail: fmt.Sprintf("%s in %s; runs, workspaces and caches take %s of %s",
		text.Count(len(ids), "run"), core.Paths.Store, humanize.Bytes(uint64(size)), humanize.Bytes(uint64(settings.DiskLimit)))}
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
