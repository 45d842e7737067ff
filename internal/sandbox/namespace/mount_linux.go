package namespace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/sandbox/view"
)

const sealed = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV

// mountAll makes everything read-only, then lays the rules on top.
func mountAll(rules []view.Rule) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make the mounts private: %w", err)
	}
	// Every source is copied first, while nothing covers it and it is still writable.
	steps := make([]func() error, len(rules))
	var covers []int
	for i, r := range rules {
		var err error
		switch {
		case r.Link != "":
			steps[i] = func() error { return link(r) }
		case r.Source != "" && !filepath.IsAbs(r.Source):
			steps[i] = func() error { return mountNew(r) }
		case r.Access == view.Hidden:
			steps[i], err = hide(r.Path, &covers)
		default:
			steps[i], err = bind(r)
		}
		if err != nil && (r.Source != "" || !view.Unreachable(err)) {
			return fmt.Errorf("prepare %s: %w", r.Path, err)
		}
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: sealed}); err != nil {
		return fmt.Errorf("make the file system read-only: %w", err)
	}
	for i, step := range steps {
		if step == nil {
			continue
		}
		if err := step(); err != nil {
			return fmt.Errorf("mount %s: %w", rules[i].Path, err)
		}
	}
	// The covers stayed writable for the mount points inside them.
	for _, fd := range covers {
		if err := errors.Join(unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: sealed}), unix.Close(fd)); err != nil {
			return fmt.Errorf("seal a hidden folder: %w", err)
		}
	}
	return nil
}

// hide returns the step that covers a folder with an empty one, or a file with a device that cannot be opened.
func hide(path string, covers *[]int) (func() error, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	cover := func() error {
		if err := unix.Mount("tmpfs", path, "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil {
			return err
		}
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err == nil {
			*covers = append(*covers, fd)
		}
		return err
	}
	if !info.IsDir() {
		tree, _, err := clone(os.DevNull, sealed)
		if err != nil {
			return nil, err
		}
		cover = func() error { return attach(tree, path) }
	}
	return func() error {
		if err := cover(); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil // It has gone, or a private folder already covers it.
	}, nil
}

// bind returns the step that shows the rule's source at its path.
func bind(r view.Rule) (func() error, error) {
	var attr uint64
	if r.Access != view.Write {
		attr = sealed
	}
	tree, kind, err := clone(cmp.Or(r.Source, r.Path), attr)
	if err != nil {
		return nil, err
	}
	return func() error {
		if err := mountPoint(r.Path, kind); err != nil {
			return err
		}
		if err := attach(tree, r.Path); r.Source != "" || !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil // Its owner has just removed it.
	}, nil
}

// clone copies the mounts at path into a detached tree.
func clone(path string, attr uint64) (tree int, kind uint32, err error) {
	fd, kind, err := view.Open(path)
	if err != nil {
		return -1, 0, err
	}
	defer unix.Close(fd)
	if kind == unix.S_IFCHR {
		attr |= unix.MOUNT_ATTR_RDONLY // A device is still written through it, but its mode is safe.
	}
	tree, err = unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err == nil && attr != 0 {
		err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attr})
	}
	return tree, kind, err
}

func attach(tree int, path string) error {
	defer unix.Close(tree)
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func mountNew(r view.Rule) error {
	if err := mountPoint(r.Path, unix.S_IFDIR); err != nil {
		return err
	}
	flags, options := uintptr(unix.MS_NOSUID|unix.MS_NODEV), ""
	if r.Access != view.Write {
		flags |= unix.MS_RDONLY
	}
	if r.Source == "devpts" {
		flags, options = unix.MS_NOSUID, "newinstance,ptmxmode=0666,mode=620"
	}
	return unix.Mount(r.Source, r.Path, r.Source, flags, options)
}

func link(r view.Rule) error {
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o755); err != nil {
		return err
	}
	return unlessExists(os.Symlink(r.Link, r.Path))
}

func mountPoint(path string, kind uint32) error {
	if kind == unix.S_IFDIR {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return unlessExists(unix.Mknod(path, unix.S_IFREG|0o644, 0))
}

func unlessExists(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
