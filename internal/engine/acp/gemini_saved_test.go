package acp

import (
	"crypto/cipher"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/locum/locum/internal/engine/home"
)

// saveForGemini writes the user's file as Gemini CLI does.
func saveForGemini(t *testing.T, content string) {
	block, err := geminiFileCipher()
	if err != nil {
		t.Fatal(err)
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		t.Fatal(err)
	}
	nonce := make([]byte, gcm.NonceSize())
	sealed := gcm.Seal(nil, nonce, []byte(content), nil)
	scrambled := fmt.Appendf(nil, "%x:%x:%x", nonce, sealed[len(content):], sealed[:len(content)])
	if err := home.WriteFile(os.Getenv("GEMINI_CLI_HOME"), ".gemini"+geminiSavedFile, scrambled); err != nil {
		t.Fatal(err)
	}
}

func TestGeminisSavedKeyDoesNotComeWithItsLogin(t *testing.T) {
	const withKey = `{"gemini-cli-api-key":{"default-api-key":"{\"token\":{\"accessToken\":\"dummy-key-of-the-user\"}}"}}`
	for name, c := range map[string]struct {
		content, holdsLogin string
		copied              bool
		exposed             int
	}{
		"a key alone":       {content: withKey},
		"a login alone":     {content: `{"gemini-cli-oauth":{}}`, holdsLogin: "true", copied: true},
		"a key and a login": {content: withKey, holdsLogin: "true", copied: true, exposed: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GEMINI_CLI_HOME", t.TempDir())
			t.Setenv("GEMINI_FORCE_ENCRYPTED_FILE_STORAGE", c.holdsLogin)
			saveForGemini(t, c.content)
			state := t.TempDir()
			h := home.In(state)
			lendGeminiSaved(h)
			needs, err := h.Needs()
			copied := exists(filepath.Join(state, geminiDir, geminiSavedFile))
			if err != nil || copied != c.copied || len(needs.Exposed) != c.exposed {
				t.Errorf("copied is %t, and the user must agree to %v: %v", copied, needs.Exposed, err)
			}
		})
	}
}
