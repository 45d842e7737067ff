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
	content := p.Text
	for _, path := range p.Images {
		shared, err := shareImage(state, path)
		if err != nil {
			return nil, err
		}
		content += "\n\nAn image is attached. View this file: " + shared
	}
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

// shareImage copies an image to where agy reads without asking, and returns its path there.
func shareImage(state, path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	name := filepath.Join(filesDir, rand.Text()[:8]+"-"+filepath.Base(path))
	return filepath.Join(state, name), home.WriteFile(state, name, data)
}
