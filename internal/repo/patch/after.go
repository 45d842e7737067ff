package patch

import (
	"slices"
	"strings"
)

// After returns what is left to do of p in a tree that has taken earlier, whose work p holds too.
// Shared names the paths in which p started from that work, and undone those that it then put back as they were.
// The result can be applied, but has no diff of its own.
func (p *Patch) After(earlier *Patch, shared, undone []string) *Patch {
	rest := &Patch{Dir: p.Dir, Pins: pinsAfter(p.Pins, earlier.Pins), borrowed: map[string]string{}}
	changes := map[string]Change{}
	for _, name := range undone {
		if c, ok := earlier.Find(name); ok {
			changes[name] = Change{Path: name, Old: rest.borrow(earlier, c.New), New: rest.borrow(earlier, c.Old)}
		}
	}
	for _, c := range p.Changes {
		changes[c.Path] = c
	}
	for _, name := range shared {
		first, had := earlier.Find(name)
		if c, has := p.Find(name); had && has {
			changes[name] = Change{Path: name, Old: rest.borrow(earlier, first.New), New: c.New}
		}
	}
	for _, c := range changes {
		if !c.Old.equal(c.New) {
			rest.Changes = append(rest.Changes, c)
		}
	}
	slices.SortFunc(rest.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return rest
}

func (p *Patch) borrow(from *Patch, img *Image) *Image {
	if img != nil {
		p.borrowed[img.Hash] = from.imageFile(img)
	}
	return img
}

// Equal reports whether two changes do the same to the same path.
func (c Change) Equal(other Change) bool {
	return c.Path == other.Path && c.Old.equal(other.Old) && c.New.equal(other.New)
}
