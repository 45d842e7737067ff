package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/util/lists"
)

// Answer is what the user has said to a project's request.
type Answer string

// The answers. A request that has changed since the user answered is Unasked again.
const (
	Unasked  Answer = "unasked"
	Granted  Answer = "granted"
	Declined Answer = "declined"
)

// Trust is all that a project's files ask for, and the user's answer to exactly that.
type Trust struct {
	Project string `json:"project"`
	Wishes  []Wish `json:"wishes"`
	Answer  Answer `json:"answer"`
}

// Pending reports whether there is a request that the user has yet to answer.
func (t Trust) Pending() bool { return len(t.Wishes) > 0 && t.Answer == Unasked }

// Withheld returns the wishes that a run on the engine goes without.
func (t Trust) Withheld(engine string) []Wish {
	if t.Answer == Granted {
		return nil
	}
	return lists.Filter(t.Wishes, func(w Wish) bool { return w.Engine == "" || w.Engine == engine })
}

// GrantsFile reports whether the user has agreed to what the named file asks for.
func (t Trust) GrantsFile(name string) bool {
	return t.Answer == Granted && slices.ContainsFunc(t.Wishes, func(w Wish) bool { return w.File == name })
}

// GrantsHooks reports whether the project has hooks for the engine, and the user has agreed to them.
func (t Trust) GrantsHooks(engine string) bool {
	return t.Answer == Granted && slices.ContainsFunc(t.Wishes, func(w Wish) bool { return w.Engine == engine })
}

// Save records the answer to these very wishes, in place of any earlier answer for the project.
func (t Trust) Save(paths Paths, answer Answer) error {
	file := t.file(paths)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return fmt.Errorf("make the folder for trusted projects: %w", err)
	}
	if err := renameio.WriteFile(file, []byte(t.record(answer)), 0o600); err != nil {
		return fmt.Errorf("save the answer: %w", err)
	}
	return nil
}

// Forget removes the project's answer, whichever request it was for.
func (t Trust) Forget(paths Paths) error {
	if err := os.Remove(t.file(paths)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("forget the answer: %w", err)
	}
	return nil
}

// readTrust looks up the user's answer to a project's wishes.
func readTrust(paths Paths, root string, wishes []Wish) Trust {
	t := Trust{Project: root, Wishes: wishes, Answer: Unasked}
	if len(wishes) == 0 {
		return t
	}
	saved, _ := os.ReadFile(t.file(paths)) // An answer that cannot be read grants nothing.
	for _, answer := range []Answer{Granted, Declined} {
		if string(saved) == t.record(answer) {
			t.Answer = answer
		}
	}
	return t
}

// file is in the store, which no confined process can see.
func (t Trust) file(paths Paths) string {
	return filepath.Join(paths.Store, "trust", fmt.Sprintf("%.16x", sha256.Sum256([]byte(t.Project))))
}

// record is the text that is saved for an answer. It spells the request out, so any change to that makes it differ.
func (t Trust) record(answer Answer) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s %q\n", answer, t.Project)
	for _, w := range t.Wishes {
		fmt.Fprintf(&out, "%q %q %q\n", w.File, w.Setting, w.Values)
	}
	return out.String()
}
