package patch

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/util/text"
)

// MovePins puts each submodule below root on its new commit, once the patch has written the submodule's files.
// It changes only the submodule's HEAD and index, so the pin shows as an unstaged change, like the rest of a patch.
// git runs in those submodules, which must therefore be trusted. The warnings name each that did not move.
func MovePins(ctx context.Context, root string, pins []record.Pin) (warnings []string) {
	for _, pin := range pins {
		if err := movePin(ctx, root, pin); err != nil {
			warnings = append(warnings, fmt.Sprintf("the submodule %s has its new files, but was not moved to %.12s: %v", text.Name(pin.Path), pin.New, err))
		}
	}
	return warnings
}

// PendingPins returns those of the pins whose submodule below root is still on its old commit, so that MovePins would move it.
func PendingPins(ctx context.Context, root string, pins []record.Pin) []record.Pin {
	var pending []record.Pin
	for _, pin := range pins {
		if !isRelative(pin.Path) {
			continue
		}
		head, err := gitInSubmodule(ctx, root, pin, "rev-parse", "--verify", "HEAD")
		if err == nil && head == pin.Old {
			pending = append(pending, pin)
		}
	}
	return pending
}

func gitInSubmodule(ctx context.Context, root string, pin record.Pin, args ...string) (string, error) {
	own := []string{"--git-dir=.git", "-c", "core.hooksPath=" + os.DevNull}
	return git.Line(ctx, filepath.Join(root, pin.Path), append(own, args...)...)
}

// pinsAfter returns what is left of the moves once the earlier ones are made.
func pinsAfter(pins, earlier []record.Pin) []record.Pin {
	rest := slices.Clone(pins)
	for i, pin := range rest {
		for _, made := range earlier {
			if made.Path == pin.Path && made.Old == pin.Old {
				rest[i].Old = made.New
			}
		}
	}
	return rest
}

func movePin(ctx context.Context, root string, pin record.Pin) error {
	if !pinIsSound(pin) {
		return errDamagedPin
	}
	run := func(args ...string) (string, error) { return gitInSubmodule(ctx, root, pin, args...) }
	head, err := run("rev-parse", "--verify", "HEAD")
	if err != nil || head == pin.New {
		return err
	}
	if head != pin.Old {
		return fmt.Errorf("it has been moved to %.12s since the run", head)
	}
	// The index goes first, because repeating this step after a kill changes nothing.
	if _, err := run("read-tree", "-m", "-i", pin.Old, pin.New); err != nil {
		return err
	}
	_, err = run("update-ref", "--no-deref", "-m", "locum: move the pin", "HEAD", pin.New, pin.Old)
	return err
}

var errDamagedPin = errors.New("the stored pin is damaged")

func pinIsSound(pin record.Pin) bool {
	return isRelative(pin.Path) && isCommitName(pin.Old) && isCommitName(pin.New)
}

func isCommitName(name string) bool {
	raw, err := hex.DecodeString(name)
	return err == nil && len(raw) >= 20
}

// WithPins returns the sorted paths, plus those of the submodules that hold none of them.
func WithPins(paths []string, pins []record.Pin) []string {
	all := slices.Clone(paths)
	for _, pin := range pins {
		inside := func(name string) bool { return strings.HasPrefix(name, pin.Path+"/") }
		if !slices.ContainsFunc(paths, inside) {
			all = append(all, pin.Path)
		}
	}
	slices.Sort(all)
	return all
}

// within returns what p does inside a folder, with paths that start from there.
func (p *Patch) within(dir string) *Patch {
	inside := &Patch{Dir: p.Dir, borrowed: p.borrowed}
	for _, c := range p.Changes {
		if name, found := strings.CutPrefix(c.Path, dir+"/"); found {
			inside.Changes = append(inside.Changes, Change{Path: name, Old: c.Old, New: c.New})
		}
	}
	for _, pin := range p.Pins {
		if name, found := strings.CutPrefix(pin.Path, dir+"/"); found {
			inside.Pins = append(inside.Pins, record.Pin{Path: name, Old: pin.Old, New: pin.New})
		}
	}
	return inside
}
