package audit

import (
	"bytes"
	"path/filepath"
)

// names is a bounded set that keeps its order.
type names struct {
	list []string
	has  map[string]bool
	full bool
}

func (n *names) add(name string) {
	if n.has[name] || name == "" || len(name) > overlap {
		return
	}
	if n.full = len(n.list) == maxNames; n.full {
		return
	}
	if n.has == nil {
		n.has = map[string]bool{}
	}
	n.list, n.has[name] = append(n.list, name), true
}

// findNames collects the bundles that a piece of text names.
func (r *reader) findNames(piece []byte, limit int) {
	// Each mark has these two letters, and most short strings do not.
	if len(piece) < len(bundleMark) || (len(piece) < 256 && !bytes.Contains(piece, []byte("un"))) {
		return
	}
	each := func(mark string, found func(after []byte)) {
		for at := 0; ; {
			i := bytes.Index(piece[at:], []byte(mark))
			if i < 0 || at+i >= limit {
				return
			}
			at += i + len(mark)
			found(piece[at:min(len(piece), at+overlap-len(mark))])
		}
	}
	each("Bundle:", func(after []byte) { r.named.add(pathAt(after)) })
	each(`"bundle`, func(after []byte) {
		if rest, ok := bytes.CutPrefix(after, []byte(`_path":`)); ok {
			r.named.add(pathAt(rest))
		} else if rest, ok := bytes.CutPrefix(after, []byte(`":`)); ok {
			r.runs.add(pathAt(rest))
		}
	})
	// The headline of locum's own output gives only the id.
	each("  run ", func(after []byte) {
		if id, _, ok := bytes.Cut(after[:min(len(after), 12)], []byte(" ·")); ok && filepath.IsLocal(string(id)) {
			r.runs.add(string(id))
		}
	})
}

// pathAt returns the absolute path that text starts with, or "".
func pathAt(text []byte) string {
	if text = bytes.TrimLeft(text, " \"`*"); len(text) == 0 || text[0] != '/' {
		return ""
	}
	if end := bytes.IndexAny(text, "\"`\\\r\n"); end >= 0 {
		text = text[:end]
	}
	return filepath.Clean(string(bytes.TrimSpace(text)))
}
