package workspace

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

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
	sum := sha256.New()
	w := bufio.NewWriterSize(sum, 64<<10)
	describeFolder(w, base.Top.Folder)
	// Writing to a hash cannot fail.
	_ = w.Flush()
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// describeFolder writes all that identifies a folder's content. A zero byte ends each name, and the folder.
func describeFolder(w *bufio.Writer, f *manifest.Folder) {
	if f.Repo != nil {
		_, _ = w.WriteString("/" + f.Repo.Head + "\x00")
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		if n.Role == manifest.Omitted {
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
