package workspace

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/manifest"
)

// Fingerprint digests the base, so that two slots have the same fingerprint only if they hold the same one.
//
// Sources count by their content, dependencies by the stamps of the live files, and each repository by its HEAD.
// If a dependency changed so near to its copying that its stamp proves nothing, the result matches no other.
func (s *Slot) Fingerprint() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	base, err := s.load()
	if err != nil {
		return "", s.explain("describe the workspace", err)
	}
	return fingerprintOf(base), nil
}

// LiveFingerprint returns the fingerprint that a Mirror of the project would give now, and copies nothing.
// It is empty unless the slot's last Mirror has read every file as it still is. Afterwards the slot needs a Mirror.
// It takes no account of o.Under and o.Rewind, and a folder that is no repository gets one that matches no base.
func (s *Slot) LiveFingerprint(ctx context.Context, p Project, o MirrorOptions) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget()
	m := &mirror{slot: s, options: o}
	sum, err := m.liveFingerprint(ctx, p)
	return sum, s.explain("look at the project", err)
}

func (m *mirror) liveFingerprint(ctx context.Context, p Project) (_ string, err error) {
	if err := m.slot.disown(); err != nil {
		return "", err
	}
	m.live, err = fsys.Open(p.Root)
	if err != nil {
		return "", err
	}
	defer m.live.Close()
	m.start = time.Now()
	m.remarks = &remarks{}
	if err := m.scan(ctx, p); err != nil {
		return "", err
	}
	if gitIsWriting(p) || hasUnreadFile(m.base.Top.Folder) {
		return "", nil
	}
	return fingerprintOf(m.base), nil
}

// hasUnreadFile reports whether a scan has found a file in or below f that the manifest does not describe as it is now.
func hasUnreadFile(f *manifest.Folder) bool {
	for i := range f.Nodes {
		n := &f.Nodes[i]
		switch {
		case !identifiesBase(n):
		case n.Folder != nil:
			if hasUnreadFile(n.Folder) {
				return true
			}
		case n.Copy == 0:
			return true
		}
	}
	return false
}

// identifiesBase is false for what is not copied, and for the bytecode of dependencies, which any run of the user's may add to.
func identifiesBase(n *manifest.Node) bool {
	return n.Role == manifest.Source || n.Role == manifest.Dependency && n.Name != bytecodeFolder
}

func fingerprintOf(base *manifest.Manifest) string {
	sum := sha256.New()
	w := bufio.NewWriterSize(sum, 64<<10)
	describeFolder(w, base.Top.Folder)
	// Writing to a hash cannot fail.
	_ = w.Flush()
	return hex.EncodeToString(sum.Sum(nil))
}

// describeFolder writes all that identifies a folder's content. A zero byte ends each name, and the folder.
func describeFolder(w *bufio.Writer, f *manifest.Folder) {
	if f.Repo != nil {
		_, _ = w.WriteString("/" + f.Repo.Head + "\x00")
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		if !identifiesBase(n) {
			continue
		}
		_, _ = w.Write(appendNode(w.AvailableBuffer(), n))
		if n.Folder != nil {
			describeFolder(w, n.Folder)
		}
	}
	_ = w.WriteByte(0)
}

func appendNode(data []byte, n *manifest.Node) []byte {
	data = append(data, n.Name...)
	data = append(data, 0, byte(n.Kind), byte(n.Role))
	if n.Kind == fsys.File {
		data = binary.LittleEndian.AppendUint16(data, n.Perm)
	}
	switch {
	case n.Kind == fsys.Folder:
		return data
	case n.Role == manifest.Source && n.OID != "":
		return append(data, n.OID...)
	case n.Live == 0:
		return append(data, rand.Text()...)
	}
	return binary.LittleEndian.AppendUint64(data, uint64(n.Live))
}
