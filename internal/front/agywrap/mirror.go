package agywrap

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/dirs"
)

// mirror copies a result, with its receipt and patch, to the audit store, which outlasts the project's folder.
func (d *delegation) mirror(result object) error {
	dir, err := openStore(d.auditStore, d.id)
	if err != nil {
		return err
	}
	defer dir.Close()
	f := &folder{root: dir, hashes: map[string]string{}}
	// Another project's run may have had this id.
	for _, name := range []string{receiptFile, patchFile} {
		if err := dir.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			f.err = cmp.Or(f.err, err)
		}
	}
	if receipt, ok := result["receipt"]; ok {
		f.json(receiptFile, receipt)
	}
	if d.run.Patch != nil {
		f.copy(patchFile, *d.run.Patch)
	}
	f.json(record.ResultFile, result)
	return f.err
}

// openStore opens a run's folder in the store at path, provided that nobody else can reach or replace it.
func openStore(path, id string) (*os.Root, error) {
	path = dirs.Real(path)
	for above := filepath.Dir(path); above != "/"; above = filepath.Dir(above) {
		if info, err := os.Stat(above); err == nil && info.Mode()&0o002 != 0 && info.Mode()&fs.ModeSticky == 0 {
			return nil, fmt.Errorf("anyone can write to %s: choose another --audit-store", above)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{filepath.Base(path), "runs", id} {
		if dir, err = descend(dir, name, 0o700); err != nil {
			return nil, err
		}
		info, err := dir.Stat(".")
		if err != nil || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			dir.Close()
			return nil, cmp.Or(err, fmt.Errorf("%s must be your own, with mode 0700", dir.Name()))
		}
	}
	return dir, nil
}
