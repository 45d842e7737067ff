package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

const (
	// maxSettings is far above the largest of these files, in which Claude Code keeps its history.
	maxSettings = 256 << 20
	// serverEntry is where Claude Code and Gemini CLI keep the server.
	serverEntry = "/mcpServers/" + serverName
)

// settings is a host's JSON file, edited by JSON pointer so that its comments and layout stay. It keeps its first error.
type settings struct {
	file    string
	doc     hujson.Value
	changed bool
	err     error
}

// openSettings takes a missing or blank file for an empty object.
func openSettings(file string) (*settings, error) {
	source, err := text.ReadFile(file, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if strings.TrimSpace(source) == "" {
		source = "{\n}\n"
	}
	// The parser wants a last comment's line to end.
	doc, err := hujson.Parse([]byte(strings.TrimSuffix(source, "\n") + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON, so it was left alone: %w", file, err)
	}
	return &settings{file: file, doc: doc}, nil
}

func (s *settings) has(pointer string) bool { return s.doc.Find(pointer) != nil }

// text returns the string at pointer, or "".
func (s *settings) text(pointer string) string {
	if value := s.doc.Find(pointer); value != nil && value.Value.Kind() == '"' {
		return value.Value.(hujson.Literal).String()
	}
	return ""
}

// set also makes the objects that lead to pointer.
func (s *settings) set(pointer string, value any) {
	if parent := path.Dir(pointer); parent != "/" && !s.has(parent) {
		s.set(parent, struct{}{})
	}
	s.patch(map[string]any{"op": "add", "path": pointer, "value": value})
}

// offer sets a value unless the user has one there.
func (s *settings) offer(pointer string, value any) {
	if !s.has(pointer) {
		s.set(pointer, value)
	}
}

// remove also removes the section that it would leave empty.
func (s *settings) remove(pointer string) {
	if !s.has(pointer) {
		return
	}
	if section, ok := s.doc.Find(path.Dir(pointer)).Value.(*hujson.Object); ok && len(section.Members) == 1 {
		pointer = path.Dir(pointer)
	}
	s.patch(map[string]any{"op": "remove", "path": pointer})
}

func (s *settings) patch(operation map[string]any) {
	patch, err := json.Marshal([]any{operation})
	s.changed, s.err = true, cmp.Or(s.err, err, s.doc.Patch(patch))
}

// point makes the server's entry start self, and leaves the rest of it, which may be the user's.
func (s *settings) point(self string) {
	if s.text(serverEntry+"/command") != self || !s.has(serverEntry+"/args") {
		s.set(serverEntry+"/command", self)
		s.set(serverEntry+"/args", []string{"mcp"})
	}
}

func (s *settings) save() error {
	if !s.changed {
		return nil
	}
	if err := cmp.Or(s.err, os.MkdirAll(filepath.Dir(s.file), 0o755)); err != nil {
		return fmt.Errorf("%s was left alone, since it cannot be edited: %w", s.file, err)
	}
	return renameio.WriteFile(dirs.Real(s.file), s.doc.Pack(), 0o600)
}

func removeSettings(file string, pointers ...string) error {
	s, err := openSettings(file)
	if err != nil {
		return err
	}
	for _, pointer := range pointers {
		s.remove(pointer)
	}
	return s.save()
}
