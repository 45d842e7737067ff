package agy

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
)

// The values of Config.Auth.
const (
	APIKey = "api-key"
	Cloud  = "cloud"
	SignIn = "sign-in"
)

// AuthNotice is what a user is told before choosing.
const AuthNotice = "Google's terms, as publicly quoted, bar other programs from driving agy on a consumer sign-in, " +
	"and accounts have been suspended for third-party access. API keys and Google Cloud accounts have other terms."

// AuthChoice is one way for agy to sign in.
type AuthChoice struct{ Value, Description string }

// AuthChoices returns the choices, the recommended one first.
func AuthChoices() []AuthChoice {
	return []AuthChoice{
		{APIKey, "the key in GEMINI_API_KEY (recommended)"},
		{Cloud, "Google Cloud application default credentials"},
		{SignIn, "agy's existing login, for accounts whose terms allow it"},
	}
}

const (
	keyVariable         = "GEMINI_API_KEY"
	credentialsVariable = "GOOGLE_APPLICATION_CREDENTIALS"
)

// CheckAuth returns a *engine.Failure when no choice was made, or its credentials are plainly missing.
func (e *Engine) CheckAuth() error {
	switch e.config.Auth {
	case APIKey:
		if os.Getenv(keyVariable) == "" {
			return authFailure("agy.auth is api-key, but " + keyVariable + " is not set: export a Gemini API key")
		}
		return nil
	case Cloud, SignIn:
		return nil
	}
	message := "choose how agy signs in: set `agy.auth` in your locum config, or LOCUM_AGY_AUTH, to one of"
	if e.config.Auth != "" {
		message = fmt.Sprintf("agy.auth cannot be %q; %s", e.config.Auth, message)
	}
	for _, c := range AuthChoices() {
		message += fmt.Sprintf("\n  %-8s %s", c.Value, c.Description)
	}
	return authFailure(message + "\n" + AuthNotice)
}

func authFailure(message string) *engine.Failure {
	return &engine.Failure{Status: record.AuthRequired, Message: message}
}

// authNeeds passes on the chosen credentials and no others.
func (e *Engine) authNeeds(userHome string) engine.Needs {
	switch e.config.Auth {
	case APIKey:
		return engine.Needs{Env: []string{keyVariable, baseURLVariable}}
	case Cloud:
		return engine.Needs{Env: []string{"GOOGLE_CLOUD_*", "GCE_METADATA_*"}, Read: existing(cloudCredentials(userHome))}
	}
	var needs engine.Needs
	if runtime.GOOS == "darwin" {
		needs.Read = existing(filepath.Join(userHome, "Library", "Keychains"))
	}
	return needs
}

// authEnv selects the chosen credentials.
func (e *Engine) authEnv(userHome string) []string {
	if e.config.Auth == SignIn {
		return nil
	}
	// With no session bus and another HOME, agy cannot find a consumer login to fall back on.
	env := []string{"DBUS_SESSION_BUS_ADDRESS=disabled:"}
	if e.config.Auth == Cloud {
		env = append(env, "AGY_ADC_AUTH=true")
		for _, path := range existing(cloudCredentials(userHome)) {
			env = append(env, credentialsVariable+"="+path)
		}
	}
	return env
}

func cloudCredentials(userHome string) string {
	if path := os.Getenv(credentialsVariable); path != "" {
		path, _ = filepath.Abs(path)
		return path
	}
	dir := os.Getenv("CLOUDSDK_CONFIG")
	if dir == "" {
		dir = filepath.Join(userHome, ".config", "gcloud")
	}
	return filepath.Join(dir, "application_default_credentials.json")
}

// existing returns path alone if there is such a file, and otherwise nothing.
func existing(path string) []string {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	return []string{path}
}

// signedOutMessage is fixed text, because agy's own holds a sign-in URL.
const signedOutMessage = "agy is signed out, or its credentials were refused. " +
	"With agy.auth api-key, check " + keyVariable + "; with cloud, run `gcloud auth application-default login`; " +
	"with sign-in, run `agy` and log in (on a Linux desktop run `DBUS_SESSION_BUS_ADDRESS=disabled: agy`, " +
	"since a confined agy cannot reach the keyring)"
