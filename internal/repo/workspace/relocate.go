package workspace

import (
	"bytes"
	"path"
	"strings"

	"github.com/locum/locum/internal/repo/workspace/manifest"
	"github.com/locum/locum/internal/util/text"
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
	content := string(data)
	// The kernel would end an interpreter's path at a space. In env's quotes, \_ stands for one.
	if rest, ok := strings.CutPrefix(content, "#!"+r.from+"/"); ok && strings.Contains(r.to, " ") {
		end := strings.IndexAny(rest+"\n", " \r\n")
		quoted := strings.NewReplacer(" ", `\_`, `\`, `\\`, `"`, `\"`, "$", `\$`).Replace(r.to + "/" + rest[:end])
		return []byte(`#!/usr/bin/env -S "` + quoted + `"` + text.MovePath(rest[end:], r.from, r.to))
	}
	return []byte(text.MovePath(content, r.from, r.to))
}
