package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/pkg/xattr"
)

// attributes are what a file or a folder has beside its content.
type attributes struct {
	Perm     fs.FileMode         `json:"perm"`
	Owner    int                 `json:"owner"`
	Group    int                 `json:"group"`
	Extended []extendedAttribute `json:"extended,omitempty"`
}

type extendedAttribute struct {
	Name  rawString `json:"name"`
	Value []byte    `json:"value"`
}

// tiedToContent reports whether an extended attribute vouches for a file's bytes, or grants them privileges.
// The system drops or renews those when a file is written, so they never pass to other content.
func tiedToContent(name string) bool {
	return name == "security.capability" || name == "security.ima" || name == "security.evm"
}

func readAttributes(path string) (attributes, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return attributes{}, err
	}
	found := attributes{Perm: info.Mode().Perm()}
	if info.IsDir() {
		found.Perm |= info.Mode() & (fs.ModeSetgid | fs.ModeSticky)
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		found.Owner = int(stat.Uid)
		found.Group = int(stat.Gid)
	}
	names, err := xattr.LList(path)
	if err != nil && !outOfReach(err) {
		return found, fmt.Errorf("list the extended attributes: %w", err)
	}
	slices.Sort(names)
	for _, name := range slices.DeleteFunc(names, tiedToContent) {
		value, err := xattr.LGet(path, name)
		if outOfReach(err) {
			continue
		}
		if err != nil {
			return found, fmt.Errorf("read an extended attribute: %w", err)
		}
		found.Extended = append(found.Extended, extendedAttribute{Name: rawString(name), Value: value})
	}
	return found, nil
}

// giveTo sets the attributes of an open file or folder, as far as the system lets this user.
func (a attributes) giveTo(file *os.File) error {
	if file.Chown(a.Owner, a.Group) != nil {
		// Only root can give a file away, and only a member can pick the group.
		_ = file.Chown(-1, a.Group)
	}
	// A "system" access list can make the file read-only, so it follows the "user" attributes, which need a writable one.
	for _, attribute := range slices.Backward(a.Extended) {
		err := xattr.FSet(file, string(attribute.Name), attribute.Value)
		if err != nil && !outOfReach(err) {
			return fmt.Errorf("keep an extended attribute: %w", err)
		}
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&^fs.ModeType == a.Perm {
		return err
	}
	return file.Chmod(a.Perm)
}

// outOfReach reports whether err says that the file system has no such attribute, or that it is not this user's to handle.
func outOfReach(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) || errors.Is(err, xattr.ENOATTR)
}
