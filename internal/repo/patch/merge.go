package patch

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"

	"github.com/locum/locum/internal/repo/git"
)

// maxMergeBytes bounds git's memory. A larger file that both sides have edited is a conflict.
const maxMergeBytes = 16 << 20

// merge settles s for a regular file that both the tree and the patch have changed. Mode and content merge apart.
// What cannot be merged is left as the patch has it.
func (pl *planner) merge(ctx context.Context, c Change, s *step) (clean bool, err error) {
	now, result := s.Before, *c.New
	if c.Old != nil && c.Old.Mode == c.New.Mode {
		result.Mode = now.Mode
	}
	s.After, s.merged = &result, true
	ours := func() (io.ReadCloser, error) { return pl.tree.open(c.Path) }
	switch {
	case now.Hash == c.New.Hash, c.Old != nil && now.Hash == c.Old.Hash:
		return true, nil
	case c.onlyMode():
		result.Hash, result.Size, s.content = now.Hash, now.Size, ours
		return true, nil
	case max(now.Size, c.Old.size(), c.New.Size) > maxMergeBytes:
		return false, nil
	}

	if err := os.MkdirAll(pl.scratch, 0o700); err != nil {
		return false, err
	}
	args := []string{"merge-file", "-p", "-L", ConflictLabel, "-L", "locum:base", "-L", "locum:patch"}
	for _, open := range []func() (io.ReadCloser, error){ours, func() (io.ReadCloser, error) { return pl.patch.Open(c.Old) }, s.content} {
		content, err := readAll(open())
		if err != nil || isBinary(content) {
			return false, err
		}
		file, err := writeTempBytes(pl.scratch, content)
		if err != nil {
			return false, err
		}
		defer os.Remove(file)
		args = append(args, file)
	}
	// Outside any repository and without settings, the markers are the same for everyone.
	env := []string{"GIT_DIR=" + os.DevNull, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	merged, err := git.Command{Dir: pl.scratch, Args: args, Env: env}.Output(ctx)
	// An exit code below 128 counts the conflicts.
	if failed, ok := errors.AsType[*git.Error](err); err != nil && (!ok || failed.ExitCode < 0 || failed.ExitCode > 127) {
		return false, err
	}
	clean = err == nil && c.Old != nil
	file, err := writeTempBytes(pl.scratch, merged)
	sum := sha256.New()
	sum.Write(merged)
	result.Hash, result.Size = hexSum(sum), int64(len(merged))
	s.content = func() (io.ReadCloser, error) { return os.Open(file) }
	return clean, err
}
