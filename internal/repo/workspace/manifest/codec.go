package manifest

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"unsafe"

	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
)

const format = "locum manifest 1"

// ErrDamaged means that the file is cut short, or was written by another version.
var ErrDamaged = errors.New("the workspace's manifest is damaged")

// Save replaces the file at path. A kill leaves the old manifest, the new one or none.
func (m *Manifest) Save(path string) error {
	f, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	e := encoder{bufio.NewWriterSize(io.MultiWriter(f, sum), 128<<10)}
	e.text(format)
	e.text(m.Root)
	e.flag(m.Relocated)
	e.node(&m.Top)
	err = e.Flush()
	_, sumErr := f.Write(sum.Sum(nil))
	if err := cmp.Or(err, sumErr, f.Close()); err != nil {
		return err
	}
	_ = os.Remove(path) // renaming over a file makes ext4 write the new one out at once
	return os.Rename(f.Name(), path)
}

// Load reads the file at path. store is where its repositories are kept.
func Load(path, store string) (*Manifest, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	end := len(data) - crc32.Size
	if end <= 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, ErrDamaged
	}
	d := decoder{data: data[:end], store: store}
	if string(d.data[:min(1+len(format), end)][1:]) != format {
		return nil, ErrDamaged
	}
	d.text()
	m := &Manifest{Root: d.text(), Relocated: d.flag()}
	d.node(&m.Top)
	return m, nil
}

// encoder leaves errors to Flush.
type encoder struct{ *bufio.Writer }

func (e encoder) number(v uint64) { _, _ = e.Write(binary.AppendUvarint(e.AvailableBuffer(), v)) }

func (e encoder) text(s string) {
	e.number(uint64(len(s)))
	_, _ = e.WriteString(s)
}

func (e encoder) flag(set bool) { _ = e.WriteByte(bit(set)) }

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// fixedSize is the length of a node's fields of fixed width.
const fixedSize = 8 + 8 + 4 + 2 + 5

func (e encoder) node(n *Node) {
	le := binary.LittleEndian
	b := le.AppendUint64(le.AppendUint64(e.AvailableBuffer(), uint64(n.Live)), uint64(n.Copy))
	b = le.AppendUint16(le.AppendUint32(b, n.Entry), n.Perm)
	_, _ = e.Write(append(b, byte(n.Kind), byte(n.Role), byte(n.Verdict), bit(n.Vouched), bit(n.Folder != nil)))
	e.text(n.Name)
	e.text(n.OID)
	e.text(n.Filtered)
	f := n.Folder
	if f == nil {
		return
	}
	e.text(f.Rules)
	e.number(uint64(f.RulesStamp))
	if e.flag(f.Repo != nil); f.Repo != nil {
		e.facts(f.Repo.Facts)
	}
	e.number(uint64(len(f.Nodes)))
	for i := range f.Nodes {
		e.node(&f.Nodes[i])
	}
}

func (e encoder) facts(f gitcopy.Facts) {
	e.text(f.Path)
	e.text(f.Head)
	e.text(f.Excludes)
	e.number(uint64(f.HashSize))
	e.flag(f.IgnoreCase)
	e.flag(f.IgnoreMode)
	e.number(uint64(len(f.Files)))
	for name, content := range f.Files {
		e.text(name)
		e.text(content)
	}
}

// decoder reads what the checksum has shown to be an encoder's work.
type decoder struct {
	data  []byte
	store string
}

func (d *decoder) take(n int) []byte {
	field := d.data[:n]
	d.data = d.data[n:]
	return field
}

func (d *decoder) number() uint64 {
	v, n := binary.Uvarint(d.data)
	d.take(n)
	return v
}

// text shares the file's bytes, which nothing changes, to spare two allocations a node.
func (d *decoder) text() string {
	b := d.take(int(d.number()))
	return unsafe.String(unsafe.SliceData(b), len(b))
}

func (d *decoder) flag() bool { return d.take(1)[0] != 0 }

func (d *decoder) node(n *Node) {
	le, b := binary.LittleEndian, d.take(fixedSize)
	*n = Node{
		Live: fsys.Stamp(le.Uint64(b)), Copy: fsys.Stamp(le.Uint64(b[8:])), Entry: le.Uint32(b[16:]), Perm: le.Uint16(b[20:]),
		Kind: fsys.Kind(b[22]), Role: Role(b[23]), Verdict: Verdict(b[24]), Vouched: b[25] != 0,
		Name: d.text(), OID: d.text(), Filtered: d.text(),
	}
	if b[26] == 0 {
		return
	}
	n.Folder = &Folder{Rules: d.text(), RulesStamp: fsys.Stamp(d.number())}
	if d.flag() {
		n.Folder.Repo = gitcopy.Open(d.store, d.facts())
	}
	n.Folder.Nodes = make([]Node, d.number())
	for i := range n.Folder.Nodes {
		d.node(&n.Folder.Nodes[i])
	}
}

func (d *decoder) facts() gitcopy.Facts {
	f := gitcopy.Facts{
		Path: d.text(), Head: d.text(), Excludes: d.text(), HashSize: int(d.number()),
		IgnoreCase: d.flag(), IgnoreMode: d.flag(), Files: map[string]string{},
	}
	for range d.number() {
		name := d.text()
		f.Files[name] = d.text()
	}
	return f
}
