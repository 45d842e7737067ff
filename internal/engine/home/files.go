package home

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// maxFile is the size of the largest file that is read, in bytes.
const maxFile = 128 << 20

// ReadFile reads a regular file in a state folder.
func ReadFile(state, name string) (data []byte, err error) {
	err = within(state, func(root *os.Root) error {
		data, err = read(root, name)
		return err
	})
	return data, err
}

// WriteFile replaces whatever is at name in a state folder.
func WriteFile(state, name string, data []byte) error {
	return within(state, func(root *os.Root) error { return write(root, name, data) })
}

func within(state string, step func(*os.Root) error) error {
	root, err := os.OpenRoot(state)
	if err != nil {
		return err
	}
	defer root.Close()
	return step(root)
}

func read(root *os.Root, name string) ([]byte, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MB", name, maxFile>>20)
	}
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxFile))
}

// write goes through a new file, so that it never writes through a link and never leaves half a file.
func write(root *os.Root, name string, data []byte) error {
	temp := name + ".new"
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(temp)); err != nil {
		return err
	}
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	return root.Rename(temp, name)
}
