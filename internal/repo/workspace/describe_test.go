package workspace

import (
	"fmt"
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

func slotHolding(nodes []manifest.Node) *Slot {
	return &Slot{base: &manifest.Manifest{Top: manifest.Node{Folder: &manifest.Folder{Nodes: nodes}}}}
}

func TestDependencyWithoutATrustedStampMatchesNothing(t *testing.T) {
	s := slotHolding([]manifest.Node{{Name: "edited", Kind: fsys.File, Role: manifest.Dependency}})
	first, _ := s.Fingerprint()
	second, _ := s.Fingerprint()
	if first == second {
		t.Errorf("both fingerprints are %q", first)
	}
}

func BenchmarkFingerprint(b *testing.B) {
	nodes := make([]manifest.Node, 80_000)
	for i := range nodes {
		nodes[i] = manifest.Node{Name: fmt.Sprintf("file-%d.go", i), Kind: fsys.File, Role: manifest.Source, OID: strings.Repeat("x", 20)}
	}
	s := slotHolding(nodes)
	for b.Loop() {
		if _, err := s.Fingerprint(); err != nil {
			b.Fatal(err)
		}
	}
}
