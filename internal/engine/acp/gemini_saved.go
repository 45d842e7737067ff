package acp

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/hex"
	"errors"
	"os"
	"os/user"
	"slices"
	"strings"

	"golang.org/x/crypto/scrypt"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/text"
)

// geminiSavedFile is where Gemini CLI saves what the user types in, if the system has no keychain.
const geminiSavedFile = "/gemini-credentials.json"

// lendGeminiSaved copies that file, which may hold a login, unless the run would get an API key that it does not need.
func lendGeminiSaved(h *home.Home) {
	const name = geminiDir + geminiSavedFile
	h.Discard(name)
	// A key behind the gateway outranks whatever is saved.
	if h.Guards() {
		return
	}
	key := savedGeminiKey()
	holdsLogin := h.Getenv("GEMINI_FORCE_ENCRYPTED_FILE_STORAGE") == "true"
	if key != "" && !holdsLogin {
		return
	}
	h.Expose("google", provider.BesideLogin, key)
	h.Copy(realGeminiDir()+geminiSavedFile, name)
}

// savedGeminiKey returns the API key in that file. It returns nothing if the file has none, or has a form that is not known.
func savedGeminiKey() string {
	content, err := text.ReadFile(realGeminiDir()+geminiSavedFile, 1<<20)
	if err != nil {
		return ""
	}
	plain, err := unscrambleGeminiFile(content)
	if err != nil {
		return ""
	}
	var services map[string]map[string]string
	home.PeekText(string(plain), &services)
	var entry struct{ Token struct{ AccessToken string } }
	home.PeekText(services["gemini-cli-api-key"]["default-api-key"], &entry)
	return entry.Token.AccessToken
}

// unscrambleGeminiFile takes NONCE:TAG:DATA in hexadecimal. The cipher's key is made from the names of the machine and
// the user, so it would keep nothing from a run.
func unscrambleGeminiFile(content string) ([]byte, error) {
	var parts [][]byte
	for field := range strings.SplitSeq(strings.TrimSpace(content), ":") {
		part, err := hex.DecodeString(field)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if len(parts) != 3 {
		return nil, errors.New("the file does not have three parts")
	}
	block, err := geminiFileCipher()
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCMWithNonceSize(block, len(parts[0]))
	if err != nil {
		return nil, err
	}
	return gcm.Open(nil, parts[0], slices.Concat(parts[2], parts[1]), nil)
}

func geminiFileCipher() (cipher.Block, error) {
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	// The costs are Node's defaults.
	key, err := scrypt.Key([]byte("gemini-cli-oauth"), []byte(machine+"-"+me.Username+"-gemini-cli"), 16384, 8, 1, 32)
	if err != nil {
		return nil, err
	}
	return aes.NewCipher(key)
}
