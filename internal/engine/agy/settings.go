package agy

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/locum/locum/internal/engine/home"
)

// keyProvider is the value of agy's modelProvider setting without which it ignores an API key.
const keyProvider = "gemini"

// privateSettings returns the user's settings as agy gets them in its private HOME.
// They must be saved there, because agy's listings ignore the settings on its command line.
func (e *Engine) privateSettings(userHome string) ([]byte, error) {
	saved, err := userSettings(userHome)
	if err != nil {
		return nil, err
	}
	settings, err := decodeSettings(saved)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w; repair or remove that file", filepath.Join(userHome, settingsFile), err)
	}
	// agy's own sandbox cannot start inside Landlock or Seatbelt, and every command would then fail.
	settings["enableTerminalSandbox"] = false
	if e.config.Auth == APIKey {
		settings["modelProvider"] = keyProvider
	} else if settings["modelProvider"] == keyProvider {
		delete(settings, "modelProvider")
	}
	return json.Marshal(settings)
}

// decodeSettings takes comments and trailing commas too, as people write them.
func decodeSettings(saved []byte) (home.Object, error) {
	plain, err := home.Without()(string(saved))
	if err != nil {
		return nil, err
	}
	var settings home.Object
	if err := json.Unmarshal([]byte(plain), &settings); err != nil {
		return nil, err
	}
	if settings == nil {
		return home.Object{}, nil
	}
	return settings, nil
}
