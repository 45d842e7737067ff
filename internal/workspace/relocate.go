package workspace

import (
	"bytes"
	"path"
	"strings"

	"github.com/locum/locum/internal/workspace/manifest"
)

// relocation replaces one root by another. The zero value changes nothing.
type relocation struct{ from, to string }

func (s *Slot) relocation(m *manifest.Manifest) relocation {
	if !m.Relocated {
		return relocation{}
	}
	return relocation{from: m.Root, to: s.Tree}
}

func (r relocation) reversed() relocation { return relocation{from: r.to, to: r.from} }

// link moves a link's target if it lies in the root.
func (r relocation) link(target string) string {
	if r.from != "" && strings.HasPrefix(target+"/", r.from+"/") {
		return r.to + target[len(r.from):]
	}
	return target
}

// covers reports whether a dependency is of a kind into which installers write absolute paths.
func (r relocation) covers(folder, name string, size int64) bool {
	const largestScript = 4 << 20
	if r.from == "" || size > largestScript {
		return false
	}
	parent, ext := path.Base(folder), path.Ext(name)
	return parent == "bin" || parent == ".bin" || ext == ".pth" || ext == ".egg-link" ||
		name == "pyvenv.cfg" || name == "direct_url.json" || strings.Contains(name, "_editable") && ext == ".py"
}

// text moves every path in a text file that lies in the root. It leaves a binary file alone.
func (r relocation) text(data []byte) []byte {
	if bytes.IndexByte(data, 0) >= 0 {
		return data
	}
	var out []byte
	for {
		before, after, found := bytes.Cut(data, []byte(r.from))
		out = append(out, before...)
		if !found {
			return out
		}
		if len(out) > 0 && inName(out[len(out)-1]) || len(after) > 0 && inName(after[0]) {
			out = append(out, r.from...) // part of a longer path
		} else {
			out = append(out, r.to...)
		}
		data = after
	}
}

func inName(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c >= 0x80 || strings.IndexByte("._-+@~", c) >= 0
}
