package kept

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
	"github.com/locum/locum/internal/repo/workspace/gitindex"
	"github.com/locum/locum/internal/util/diskfull"
	"github.com/locum/locum/internal/util/text"
)

// patience bounds the time that git may spend on one repository's objects, which the delegate wrote.
const patience = 2 * time.Minute

// Workspace is where the work was done.
type Workspace struct {
	// Tree is its real path, and Root the project's, at which a confined delegate may have seen it.
	Tree, Root string
	// Scratch is a folder to work in, on the same disk.
	Scratch string
	// Holds reports whether the tree's file at a path in repo is the blob with that name. The zero name asks whether it is absent.
	Holds func(repo *gitcopy.Repo, path, blob string) bool
	// IsAuthored reports whether an untracked file in a worktree is work, and not a tool's output.
	IsAuthored func(worktree, path string) bool
}

// History keeps the commits, stashes and worktrees of a repository that did not reach the tree.
// Only a full disk is an error. Any other failure becomes a warning, so that a broken .git cannot cost the patch.
func (s *Saver) History(ctx context.Context, w Workspace, repo *gitcopy.Repo) error {
	used := repo.OpenUsed(w.Tree)
	if used == nil {
		return nil
	}
	defer used.Close()
	found := findLeads(repo, used)
	if len(found.pieces)+len(found.worktrees) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	dir, err := os.MkdirTemp(w.Scratch, "history")
	if err != nil {
		return fmt.Errorf("make room to read the delegate's commits: %w", err)
	}
	defer os.RemoveAll(dir)
	fork, err := repo.Fork(dir)
	if err != nil {
		return fmt.Errorf("make a repository for the delegate's commits: %w", err)
	}
	if err := linkObjects(filepath.Join(used.Dir, "objects"), filepath.Join(dir, "objects")); err != nil {
		return s.excuse("the delegate's commits", err)
	}
	h := &history{leads: found, saver: s, workspace: w, used: used, fork: fork, dir: dir}
	for _, name := range slices.Sorted(maps.Keys(found.worktrees)) {
		if err := s.excuse("worktree "+name, h.addWorktree(ctx, name)); err != nil {
			return err
		}
	}
	for _, p := range h.pieces {
		p.Repository = repo.Path
		if err := s.excuse(p.Label(), h.keep(ctx, p)); err != nil {
			return err
		}
	}
	return nil
}

// excuse notes why something is not kept. It passes on only a full disk, after which saving can be tried again.
func (s *Saver) excuse(what string, err error) error {
	switch {
	case err == nil:
	case diskfull.Is(err):
		return fmt.Errorf("keep %s: %w", what, err)
	case errors.Is(err, errFull):
		s.dropped = append(s.dropped, what)
	default:
		s.failures = append(s.failures, fmt.Sprintf("could not keep %s: %v", text.Line(what, 100), err))
	}
	return nil
}

// objectFile matches loose objects and packs. It leaves out the list of alternates, which could name any repository.
var objectFile = regexp.MustCompile(`^([0-9a-f]{2}/[0-9a-f]+|pack/[\w-]+\.(pack|idx))$`)

func linkObjects(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, from+"/")
		if !entry.Type().IsRegular() || !objectFile.MatchString(name) {
			return nil
		}
		target := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		return os.Link(path, target)
	})
}

// history reads one repository's leads through a fork, which has the delegate's objects and none of its settings.
type history struct {
	leads
	saver     *Saver
	workspace Workspace
	used      *gitcopy.Used
	fork      *gitcopy.Repo
	// dir is the fork's folder.
	dir string
}

// span is the difference between two commits or trees.
type span struct{ from, to string }

// keep saves a piece, unless it holds nothing that the project or the tree lacks.
func (h *history) keep(ctx context.Context, p piece) error {
	spans, err := h.spans(ctx, p)
	if err != nil {
		return err
	}
	delivered, err := h.inTree(ctx, spans)
	if err != nil || delivered {
		return err
	}
	number := strconv.Itoa(len(h.saver.pieces) + 1)
	p.File = number + ".diff"
	err = h.saver.write(p.File, 0o600, func(w io.Writer) error { return h.writeDiff(ctx, w, spans) })
	if err != nil {
		return err
	}
	p.Pack = number + ".pack"
	err = h.saver.write(p.Pack, 0o600, func(w io.Writer) error { return h.writePack(ctx, w, p.Tip) })
	if errors.Is(err, errFull) {
		p.Pack = ""
	} else if err != nil {
		return err
	}
	h.saver.pieces = append(h.saver.pieces, p)
	return nil
}

// spans returns what the piece adds to the known commits, which may be nothing.
func (h *history) spans(ctx context.Context, p piece) ([]span, error) {
	args := slices.Concat([]string{"rev-list", "--ignore-missing", "--first-parent", "--parents", p.Tip, "--not", "--all"}, h.known)
	out, err := h.fork.Git(args...).Output(ctx)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	// Each line is a commit and then its parents, and the newest comes first.
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	newest := strings.Fields(lines[0])
	oldest := strings.Fields(lines[len(lines)-1])
	spans := []span{{from: h.emptyTree(), to: p.Tip}}
	if len(oldest) > 1 {
		spans[0].from = oldest[1]
	}
	// A stash's third parent holds its untracked files.
	if p.Kind == record.KeptStash && len(newest) > 3 {
		spans = append(spans, span{from: h.emptyTree(), to: newest[3]})
	}
	return spans, nil
}

func (h *history) emptyTree() string {
	sum := gitindex.NewHash(h.fork.HashSize)
	sum.Write([]byte("tree 0\x00"))
	return hex.EncodeToString(sum.Sum(nil))
}

// inTree reports whether the tree has every file as the spans leave it, as after a squash or "git stash apply".
func (h *history) inTree(ctx context.Context, spans []span) (bool, error) {
	for _, s := range spans {
		out, err := h.fork.Git("diff-tree", "-r", "-z", s.from, s.to).Output(ctx)
		if err != nil {
			return false, err
		}
		// Each change is ":MODE MODE BLOB BLOB STATUS" and then a path.
		fields := strings.Split(string(out), "\x00")
		for i := 0; i+1 < len(fields); i += 2 {
			facts := strings.Fields(fields[i])
			if len(facts) < 4 || facts[2] == facts[3] || !h.workspace.Holds(h.fork, fields[i+1], facts[3]) {
				return false, nil
			}
		}
	}
	return true, nil
}

func (h *history) writeDiff(ctx context.Context, w io.Writer, spans []span) error {
	for _, s := range spans {
		command := h.fork.Git("diff-tree", "--patch", "--binary", s.from, s.to)
		command.Stdout = w
		if err := command.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// writePack writes the objects that tip needs and the project's history lacks.
func (h *history) writePack(ctx context.Context, w io.Writer, tip string) error {
	revisions := []string{tip}
	// A plain folder gets a new first commit in each run, so there the pack must stand alone.
	if h.fork.Head != "" {
		revisions = append(revisions, "^"+h.fork.Head)
		for _, id := range gitcopy.ParseRefs(h.fork.Files["packed-refs"]) {
			revisions = append(revisions, "^"+id)
		}
	}
	command := h.fork.Git("pack-objects", "--revs", "--stdout", "--quiet")
	command.Stdin = strings.NewReader(strings.Join(revisions, "\n") + "\n")
	command.Stdout = w
	return command.Run(ctx)
}
