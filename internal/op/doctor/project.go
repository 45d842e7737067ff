package doctor

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/godot"
	"github.com/locum/locum/internal/op/game"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/run/verify"
	"github.com/locum/locum/internal/util/text"
)

func examineChecks(ctx context.Context, site confine.Site) Diagnosis {
	plan, err := verify.Choose(site, site.Project.Root, verify.Source{Dir: site.Dir()})
	if err != nil {
		return Diagnosis{"checks", Broken, err.Error(), "name the checks in .locum/config.yaml"}
	}
	lines, ready := describeChecks(ctx, site, plan)
	detail := strings.Join(lines, "; ")
	all := allChecks(plan)
	if len(all) == 0 {
		detail = cmp.Or(detail, "none found") + ", so patches will be unverified"
		return Diagnosis{"checks", Doubtful, detail, "name them under checks in .locum/config.yaml, or with --check"}
	}
	if !ready {
		return Diagnosis{"checks", Doubtful, detail, "install what is missing, or patches to that code will be unverified"}
	}
	return Diagnosis{Name: "checks", State: Fine, Detail: detail}
}

// allChecks returns the checks that run on every patch, and then those that a patch may call for.
func allChecks(plan check.Plan) []check.Check {
	all := slices.Clone(plan.Checks)
	for _, project := range plan.Projects {
		for _, c := range project.Checks {
			if !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

// shownLines bounds the checks, and the notes, that doctor lists for a tree with many projects.
const shownLines = 8

// describeChecks lists the checks and the notes, and reports whether all the tests that were found can run.
func describeChecks(ctx context.Context, site confine.Site, plan check.Plan) (lines []string, ready bool) {
	ready = true
	for _, c := range allChecks(plan) {
		reason := c.Reason
		if program := missingProgram(ctx, site.Project.Root, c); program != "" {
			reason += "; " + text.Name(program) + " is not there"
			ready = false
		}
		lines = append(lines, c.Command+" ("+reason+")")
		ready = ready && c.Lacks == ""
	}
	notes := slices.Clone(plan.Notes)
	for _, project := range plan.Projects {
		ready = ready && len(project.Unavailable) == 0
		for _, note := range project.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return slices.Concat(firstFew(lines, "check"), firstFew(notes, "note")), ready
}

// missingProgram returns the program that a check starts with, if the shell cannot find it. It runs nothing of the check.
func missingProgram(ctx context.Context, root string, c check.Check) string {
	program := firstProgram(c.Command)
	if program == "" {
		return ""
	}
	lookUp := exec.CommandContext(ctx, "/bin/sh", "-c", `command -v -- "$1"`, "sh", program)
	lookUp.Dir = filepath.Join(root, c.Dir)
	if _, notFound := errors.AsType[*exec.ExitError](lookUp.Run()); notFound {
		return program
	}
	return ""
}

// firstProgram returns the first word of a line that cannot pass without it, or "" if that cannot be told.
// Later commands are left alone, because those before them may change the folder or PATH.
func firstProgram(line string) string {
	// The parser recurses, so it gets no line that could be nested deeply.
	const longest = 2000
	if len(line) > longest {
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return ""
	}
	for statement := file.Stmts[0]; !statement.Negated; {
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if command.Op == syntax.OrStmt {
				return ""
			}
			statement = command.X
		case *syntax.CallExpr:
			setsPath := slices.ContainsFunc(command.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" })
			if setsPath || len(command.Args) == 0 || strings.ContainsAny(command.Args[0].Lit(), `~*?[\`) {
				return ""
			}
			return command.Args[0].Lit()
		default:
			return ""
		}
	}
	return ""
}

func firstFew(lines []string, noun string) []string {
	if len(lines) <= shownLines {
		return lines
	}
	return append(lines[:shownLines], text.Count(len(lines)-shownLines, "further "+noun))
}

// examineGodot has nothing to say outside a Godot project, or where nothing can be confined.
func examineGodot(ctx context.Context, core *run.Core, site confine.Site) []Diagnosis {
	if _, err := site.GodotProject(); errors.Is(err, godot.ErrNoProject) || site.Enforcer == "" {
		return nil
	}
	info, err := game.Info(ctx, core, site.Dir())
	if err != nil {
		info.Problem = err.Error()
	}
	if info.Problem != "" {
		return []Diagnosis{{"godot", Broken, "cannot run this project", info.Problem}}
	}
	return []Diagnosis{{Name: "godot", State: Fine, Detail: info.Version + " at " + info.Godot}}
}

// examineRoles gives a line to the roles that are ready, and one to each reason why others are not.
func examineRoles(ctx context.Context, core *run.Core, site confine.Site) []Diagnosis {
	var ready []string
	var faults []Diagnosis
	for _, name := range core.Roles(site.Dir()).Names() {
		err := core.Planner.CheckRole(ctx, site, name)
		if err == nil {
			ready = append(ready, name)
			continue
		}
		if i := slices.IndexFunc(faults, func(d Diagnosis) bool { return d.Remedy == err.Error() }); i >= 0 {
			faults[i].Detail += ", " + name
		} else {
			faults = append(faults, Diagnosis{"roles", Broken, "cannot run: " + name, err.Error()})
		}
	}
	if len(ready) == 0 {
		return faults
	}
	return append([]Diagnosis{{Name: "roles", State: Fine, Detail: strings.Join(ready, ", ")}}, faults...)
}
