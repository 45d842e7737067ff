package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/record"
)

func (s Store) export(root, name string) string {
	return filepath.Join(s.Project(root), "exports", sum([]byte(name))[:32])
}

// Export returns the note of the export with that name in the project at root, or a zero one.
func (s Store) Export(root, name string) record.Export {
	var e record.Export
	_ = decode(s.export(root, name), &e) // most names are no export's
	return e
}

// SaveExport notes an export. A zero one removes the note.
func (s Store) SaveExport(root, name string, e record.Export) error {
	path := s.export(root, name)
	if e == (record.Export{}) {
		return removeFile(path)
	}
	data, err := encode(e)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600)
}

func (s Store) forgetExport(r record.Result) error {
	if name := r.Labels[record.ExportLabel]; name != "" && s.Export(r.Project, name).ID == r.ID {
		return s.SaveExport(r.Project, name, record.Export{})
	}
	return nil
}

// SaveLaunch records a delegate's process in a bundle that is not sealed yet.
func SaveLaunch(bundle string, l record.Launch) error {
	data, err := encode(l)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(bundle, record.LaunchFile), data, 0o600)
}

// ReadLaunch returns what SaveLaunch recorded, or nil if no delegate started.
func ReadLaunch(bundle string) (*record.Launch, error) {
	var l record.Launch
	if err := decode(filepath.Join(bundle, record.LaunchFile), &l); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &l, nil
}
