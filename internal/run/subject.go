package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/text"
)

// What a judge's prompt shows of a change. The files themselves are in its workspace.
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

// showSubject shows a judge the patches that it was pointed at, or else the user's uncommitted changes.
func (j *job) showSubject(ctx context.Context, brief *prompt.Brief) error {
	scratch := filepath.Join(j.result.Bundle, "uncommitted")
	defer os.RemoveAll(scratch)
	subjects, err := j.subjects(ctx, scratch)
	if err != nil {
		return fmt.Errorf("read the work to judge: %w", err)
	}
	task := "Judge the change in the reference material. The files in your working directory already have it."
	if len(subjects) == 0 {
		if task = "Judge the project as it stands."; brief.Task == "" && j.role.Access == role.Read && j.earlier == nil && j.req.Command == "" {
			return &engine.Failure{Status: record.NoChanges, Message: "there are no uncommitted changes to judge: say what to look at, or name a run with --on"}
		}
	}
	if j.earlier == nil {
		brief.Task = cmp.Or(strings.TrimSpace(brief.Task), task)
	}
	for _, s := range subjects {
		for _, change := range s.patch.Changes {
			j.agent.judged = append(j.agent.judged, change.Path)
		}
		shown, whole, err := s.show(shownDiff / len(subjects))
		if err != nil {
			return fmt.Errorf("read the work to judge: %w", err)
		}
		if brief.Context = strings.TrimLeft(brief.Context+"\n\n"+shown, "\n"); !whole {
			j.result.Warn("the diff was too long to show the " + j.role.Name + " whole: it was told to read the rest in the files")
		}
	}
	return nil
}

func (j *job) subjects(ctx context.Context, scratch string) (all []subject, err error) {
	for _, id := range j.req.On {
		p, err := j.core.Patch(id)
		if err != nil {
			return nil, err
		}
		asked, err := j.core.Store.Request(id)
		if err != nil {
			return nil, err
		}
		all = append(all, subject{fmt.Sprintf("The change made by run %s, which was asked:\n%s", id, text.Clip(cmp.Or(asked.Task, asked.Command), shownTask)), p})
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

// show gives the list of files and at most limit bytes of the diff.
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
	diff := strings.ToValidUTF8(string(head), "\uFFFD")
	if whole = len(head) <= limit; !whole {
		diff = diff[:strings.LastIndexByte(diff, '\n')+1] + "[The diff is cut here. Read the rest of the listed files in your working directory.]\n"
	}
	return b.String() + "\n" + diff, whole, err
}
