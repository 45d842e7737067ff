// Package home gives an agent a private copy of the user's settings, and a view of their login, so that it can change neither.
// The agent can write the private folder, so nothing in it is trusted and no link in it is followed outwards.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/util/text"
)

// Real returns the user's folder that variable names, or else the one at fallback below their home.
func Real(variable, fallback string) string {
	user, _ := os.UserHomeDir()
	dir := os.Getenv(variable)
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		dir = filepath.Join(user, rest)
	} else if dir == "" {
		dir = filepath.Join(user, fallback)
	}
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}

// Home is a private folder that is being filled. Its first error is kept for Needs to return.
type Home struct {
	state  string
	needs  engine.Needs
	copies []string
	err    error

	gateway engine.Gateway
	guards  bool
	// placeholders stand for the keys that the agent is not to see, by key.
	placeholders map[string]string
	// helpers are the gateway's names for the user's commands.
	helpers []string
}

// In starts to fill the state folder. The names given to its methods are relative to that.
func In(state string) *Home {
	h := &Home{state: state, err: os.MkdirAll(state, 0o700), placeholders: map[string]string{}}
	h.needs.Conceal = h.Conceal
	return h
}

// For is In for an agent whose keys are to stay behind its gateway.
func For(o engine.Options) *Home {
	h := In(o.State)
	h.gateway = o.Gateway
	return h
}

// Fail keeps an error for Needs, unless there is an earlier one.
func (h *Home) Fail(err error) {
	if h.err == nil {
		h.err = err
	}
}

func (h *Home) do(step func(*os.Root) error) {
	if h.err == nil {
		h.err = within(h.state, step)
	}
}

// Dir makes a folder.
func (h *Home) Dir(name string) {
	h.do(func(root *os.Root) error { return root.MkdirAll(name, 0o700) })
}

// Edit changes a file's text on its way to the private folder.
type Edit func(content string) (string, error)

// Copy copies the user's file, if there is one, through the edits. Copies may hold keys, so they last for one turn.
func (h *Home) Copy(from, name string, edits ...Edit) {
	h.Discard(name)
	h.do(func(root *os.Root) error {
		content, err := text.ReadFile(from, maxFile)
		if errors.Is(err, fs.ErrNotExist) {
			return root.RemoveAll(name)
		}
		if err != nil {
			return err
		}
		return h.writeEdited(root, from, name, content, edits)
	})
}

// CopyOrMake is Copy for a file that the edits must reach even if the user has none. They then start from no text.
func (h *Home) CopyOrMake(from, name string, edits ...Edit) {
	if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
		h.Make(from, name, "", edits...)
		return
	}
	h.Copy(from, name, edits...)
}

// Make is Copy for content that is at hand. from says where that came from.
func (h *Home) Make(from, name, content string, edits ...Edit) {
	h.Discard(name)
	h.do(func(root *os.Root) error { return h.writeEdited(root, from, name, content, edits) })
}

func (h *Home) writeEdited(root *os.Root, from, name, content string, edits []Edit) error {
	for _, edit := range edits {
		var err error
		content, err = edit(content)
		if err != nil {
			return fmt.Errorf("read %s: %w; correct that file", from, err)
		}
	}
	return write(root, name, []byte(h.Conceal(content)))
}

// Discard has Finish remove a copy that the agent itself makes.
func (h *Home) Discard(name string) { h.copies = append(h.copies, name) }

// Share lets the agent read, under dir, those of the named files and folders that the user has in from.
func (h *Home) Share(from, dir string, names ...string) {
	h.Dir(dir)
	for _, name := range names {
		target, err := filepath.EvalSymlinks(filepath.Join(from, name))
		if err != nil {
			continue
		}
		h.Read(target)
		h.Read(linksIn(target)...)
		h.do(func(root *os.Root) error {
			link := filepath.Join(dir, name)
			return errors.Join(root.RemoveAll(link), root.Symlink(target, link))
		})
	}
}

// linksIn lists the links in a folder, as people make them to share one skill among several agents.
func linksIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // A file holds no links.
	var links []string
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			links = append(links, filepath.Join(dir, entry.Name()))
		}
	}
	return links
}

// Read names files of the user's that the agent reads where they are.
func (h *Home) Read(paths ...string) { h.needs.Read = append(h.needs.Read, paths...) }

// Pass names variables that the agent needs.
func (h *Home) Pass(names ...string) { h.needs.Env = append(h.needs.Env, names...) }

// Needs returns what the agent needs. Its Finish removes the copies.
func (h *Home) Needs() (engine.Needs, error) {
	if h.err != nil {
		_ = h.finish() // The first error is the one to report.
		return engine.Needs{}, fmt.Errorf("copy the agent's settings: %w", h.err)
	}
	maps.DeleteFunc(h.needs.Set, h.needs.IsSpare)
	h.needs.Finish = h.finish
	return h.needs, nil
}

func (h *Home) finish() error {
	return within(h.state, func(root *os.Root) error {
		var errs []error
		for _, name := range h.copies {
			errs = append(errs, root.RemoveAll(name))
		}
		return errors.Join(errs...)
	})
}
