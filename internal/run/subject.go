package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/run/verdict"
	"github.com/locum/locum/internal/util/text"
)

// These bound what a judge's prompt shows of a change. The files themselves are in its workspace.
const (
	shownDiff  = 200 << 10
	shownFiles = 500
	shownTask  = 8 << 10
)

// subject is one patch to be judged.
type subject struct {
	heading string
	patch   *patch.Patch
}

// withSubjects shows a judge the patches that it was pointed at, or else the user's uncommitted changes.
func (j *job) withSubjects(ctx context.Context, brief prompt.Brief) (prompt.Brief, error) {
	scratch := filepath.Join(j.story.header.Bundle, "uncommitted")
	defer os.RemoveAll(scratch)
	subjects, err := j.subjects(ctx, scratch)
	if err != nil {
		return brief, fmt.Errorf("read the work to judge: %w", err)
	}

	if j.story.earlier == nil {
		task := "Judge the change in the reference material. The files in your working directory already have it."
		if len(subjects) == 0 {
			task = "Judge the project as it stands."
		}
		// A verifier or a script can still try the project, but a reader has nothing to go by.
		if len(subjects) == 0 && brief.Task == "" && j.plan.Policy.ReadOnly && !j.plan.Policy.Scripted {
			return brief, &verdict.Stop{Reason: record.Reason{Kind: record.NothingToJudge}}
		}
		brief.Task = cmp.Or(strings.TrimSpace(brief.Task), task)
	}
	for _, s := range subjects {
		shown, whole, err := s.show(shownDiff / len(subjects))
		if err != nil {
			return brief, fmt.Errorf("read the work to judge: %w", err)
		}
		if !whole {
			j.story.warn("the diff was too long to show the " + j.plan.Role.Name + " whole: it was told to read the rest in the files")
		}
		brief.Context = strings.TrimLeft(brief.Context+"\n\n"+shown, "\n")
		j.story.judged = append(j.story.judged, s.patch.Paths()...)
	}
	slices.Sort(j.story.judged)
	return brief, nil
}

// subjects returns the patches to be judged. One of uncommitted changes is kept in the folder scratch.
func (j *job) subjects(ctx context.Context, scratch string) ([]subject, error) {
	var all []subject
	for _, id := range j.plan.Request.On {
		p, err := j.core.Ledger.Patch(id)
		if err != nil {
			return nil, err
		}
		asked, err := j.core.Ledger.Request(id)
		if err != nil {
			return nil, err
		}
		task := text.Clip(cmp.Or(asked.Task, asked.Command), shownTask)
		all = append(all, subject{fmt.Sprintf("The change made by run %s, which was asked:\n%s", id, task), p})
	}
	if len(all) > 0 || j.copy.Head == "" {
		return all, nil
	}
	p, err := j.copy.Uncommitted(ctx, scratch)
	if err != nil || p == nil || len(p.Changes) == 0 {
		return nil, err
	}
	return []subject{{"The user's uncommitted changes:", p}}, nil
}

// show gives the list of files and at most limit bytes of the diff, and says whether that is all of it.
func (s subject) show(limit int) (shown string, whole bool, err error) {
	var b strings.Builder
	b.WriteString(s.heading + "\n\n")
	files := s.patch.Stats()
	for _, f := range files[:min(len(files), shownFiles)] {
		fmt.Fprintf(&b, "%s %s (+%d -%d)\n", f.Change, text.Name(f.Path), f.Added, f.Removed)
	}
	if rest := len(files) - shownFiles; rest > 0 {
		fmt.Fprintf(&b, "and %d more files\n", rest)
	}
	file, err := os.Open(s.patch.DiffFile())
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return "", false, err
	}
	diff := strings.ToValidUTF8(string(head), "\uFFFD")
	whole = len(head) <= limit
	if !whole {
		diff = diff[:strings.LastIndexByte(diff, '\n')+1] + "[The diff is cut here. Read the rest of the listed files in your working directory.]\n"
	}
	return b.String() + "\n" + diff, whole, nil
}
