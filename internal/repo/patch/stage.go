package patch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/locum/locum/internal/util/spread"
	"github.com/locum/locum/internal/util/text"
)

// maxLinkBytes is above any system's limit on a symlink's target.
const maxLinkBytes = 64 << 10

// staged is the name under which step i's new file waits.
func (t *transaction) staged(i int) string { return t.temp(i, "new") }

// backup is the name under which step i keeps what it replaced.
func (t *transaction) backup(i int) string { return t.temp(i, "old") }

func (t *transaction) temp(i int, kind string) string {
	return path.Join(string(t.Steps[i].Anchor), fmt.Sprintf(".locum-%s-%d.%s", t.Token, i, kind))
}

// stageAll writes every new file beside its place. A full disk or a folder without write permission shows here, before anything has changed.
func (t *transaction) stageAll(ctx context.Context) error {
	return spread.Each(len(t.Steps), func(i int) error {
		s := t.Steps[i]
		if ctx.Err() != nil || s.After == nil {
			return context.Cause(ctx)
		}
		if err := t.change(func() error { return t.stageFile(s, t.Root.path(t.staged(i))) }); err != nil {
			return fmt.Errorf("write %s: %w", text.Name(string(s.Path)), cause(err))
		}
		return nil
	})
}

func (t *transaction) stageFile(s step, temp string) (err error) {
	content, err := s.content()
	if err != nil {
		return err
	}
	defer content.Close()
	if s.After.isLink() {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
		if err != nil {
			return err
		}
		return os.Symlink(string(target), temp)
	}

	perm := fs.FileMode(0o666) // The kernel takes the umask off.
	if s.After.Mode == Executable {
		perm = 0o777
	}
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := inherit(file, t.Root.path(string(s.Path)), s); err != nil {
		return err
	}
	sum := sha256.New()
	if _, err := copyContent(io.MultiWriter(file, sum), content); err != nil {
		return err
	}
	if hexSum(sum) != s.After.Hash {
		return errChanged
	}
	if s.merged && t.journal != "" {
		return file.Sync() // It will be the only copy of the user's edits.
	}
	return nil
}

// inherit gives a new file the attributes of the one that it replaces, but for the step's change of mode.
// A file that an undo brings back gets those that it had.
func inherit(file *os.File, replaced string, s step) error {
	if !s.Before.isFile() {
		if s.earlier == nil {
			return nil
		}
		return s.earlier.giveTo(file)
	}
	old, err := readAttributes(replaced)
	if err != nil {
		return err
	}
	fresh, err := file.Stat()
	if err != nil {
		return err
	}
	switch {
	case s.Before.Mode == s.After.Mode:
	case s.earlier != nil:
		old.Perm = old.Perm&^0o111 | s.earlier.Perm&0o111
	case s.After.Mode == Executable:
		// Whoever may read it may now run it, as far as the umask allows.
		old.Perm |= 0o100 | (old.Perm&0o044)>>2&fresh.Mode().Perm()
	default:
		old.Perm &^= 0o111
	}
	return old.giveTo(file)
}

// cause drops the name of a temporary file from err.
func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}
