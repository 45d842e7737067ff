package agy

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/home"
)

// MaxInline is the longest prompt that is sent as it is. agy silently cuts one at about 192,000 bytes.
const MaxInline = 180_000

const pointer = "The message for this turn is in a file, because it cannot be sent whole any other way. " +
	"Read all of it, to its last line, and then act on it as if it had been written here.\nMessage file (%d bytes): %s"

// FilesDir returns the folder, inside a state folder, whose files agy may always read.
func FilesDir(state string) string { return filepath.Join(state, filesDir) }

// encodePrompt returns the stdin line for p. What agy would cut or alter goes by file.
func encodePrompt(state string, p engine.Prompt) ([]byte, error) {
	root, err := os.OpenRoot(state)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var images strings.Builder
	for _, path := range p.Images {
		images.WriteString("\n\nAn image is attached. View this file: " + shareImage(root, path))
	}
	content := p.Text + images.String()
	if len(content) > MaxInline || strings.ContainsFunc(content, dropped) || !utf8.ValidString(content) {
		name := filepath.Join(filesDir, "message-"+rand.Text()+".md")
		if err := home.WriteFile(state, name, []byte(content)); err != nil {
			return nil, err
		}
		content = fmt.Sprintf(pointer, len(content), filepath.Join(state, name))
	}
	line, err := json.Marshal(map[string]any{"event": "user", "message": map[string]string{"content": content}})
	return append(line, '\n'), err
}

// dropped reports whether agy removes r from a prompt: all of Unicode's category C but tabs and line ends.
func dropped(r rune) bool {
	return r != '\t' && r != '\n' && r != '\r' && !unicode.In(r, unicode.L, unicode.Z, unicode.P, unicode.N, unicode.S, unicode.M)
}

// shareImage links an image from elsewhere in the state folder into the folder that agy reads without asking.
func shareImage(root *os.Root, path string) string {
	rel, err := filepath.Rel(root.Name(), path)
	if err != nil || strings.HasPrefix(rel, filesDir+"/") {
		return path
	}
	name := filepath.Join(filesDir, rand.Text()[:8]+"-"+filepath.Base(path))
	if root.Link(rel, name) != nil {
		return path
	}
	return filepath.Join(root.Name(), name)
}
