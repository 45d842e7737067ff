package claude

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/engine/provider"
	"github.com/locum/locum/internal/util/keyhelper"
)

const (
	baseURLVariable = "ANTHROPIC_BASE_URL"
	tokenVariable   = "CLAUDE_CODE_OAUTH_TOKEN"
	// helperTimeout leaves time to sign in at a browser, and helperLifetime is Claude Code's default.
	helperTimeout  = 2 * time.Minute
	helperLifetime = 5 * time.Minute
)

// sealer puts Claude Code's API keys behind the gateway, or else lets it reach its provider itself.
type sealer struct {
	h        *home.Home
	settings struct {
		// Env outranks the user's variables.
		Env          map[string]any
		APIKeyHelper string
	}
	// edits are for the copy of the user's settings.
	edits []home.Edit
}

// seal returns the edits for the settings in the user's own folder, and whether Claude Code may use a login.
func seal(h *home.Home, from string) (edits []home.Edit, mayUseLogin bool) {
	s := &sealer{h: h}
	home.Peek(from+"/settings.json", &s.settings)
	helper := s.helper(from + "/settings.json")
	keys := append(s.values("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"), helper)
	var saved struct{ PrimaryAPIKey string }
	home.Peek(home.Real("CLAUDE_CONFIG_DIR", "")+"/.claude.json", &saved)
	// A key in a variable or from a helper outranks a login, and a saved key does not.
	if !hasLogin() && s.getenv(tokenVariable)+s.getenv("ANTHROPIC_API_KEY")+s.settings.APIKeyHelper == "" {
		keys = append(keys, saved.PrimaryAPIKey)
	}
	h.Withhold(saved.PrimaryAPIKey)

	usesCloud := s.sealClouds(keys)
	usesKey := s.move(baseURLVariable, provider.AnthropicURL, keys, !usesCloud)
	if placeholder, ok := h.Placeholder(helper); ok {
		s.edits = append(s.edits, home.With("echo "+placeholder, "apiKeyHelper"))
	}
	if !usesKey && !usesCloud {
		h.Expose("anthropic", whyExposed(keys), keys...)
		h.Reach(strings.Fields(provider.AnthropicHosts)...)
		h.ReachServers(s.getenv(baseURLVariable))
		return append(s.edits, s.withoutSpares()), true
	}
	h.Withhold(s.values(tokenVariable)...)
	// It asks Anthropic about the account whatever the base URL, which a placeholder could not do.
	h.Quiet("api.anthropic.com")
	return append(s.edits, s.withoutSpares()), false
}

// withoutSpares is the edit that drops from the settings the variables which hold credentials for other purposes.
func (s *sealer) withoutSpares() home.Edit {
	var spares []string
	for name := range s.settings.Env {
		if s.h.IsSpare(name, s.getenv(name)) {
			spares = append(spares, name)
		}
	}
	return home.WithoutIn("/env", spares...)
}

// whyExposed says why keys could not be put behind the gateway.
func whyExposed(keys []string) string {
	if slices.ContainsFunc(keys, home.IsLoginToken) {
		return provider.BesideLogin
	}
	return provider.NoURL
}

// getenv returns a variable as Claude Code sees it. The settings outrank the user's value even with an empty one.
func (s *sealer) getenv(name string) string {
	if value := s.settings.Env[name]; value != nil {
		return fmt.Sprint(value)
	}
	return os.Getenv(name)
}

func (s *sealer) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(s.getenv(name)))
}

// values returns the keys in the named variables. It withholds those that the settings outrank, which may be
// another provider's.
func (s *sealer) values(names string) []string {
	var values []string
	for name := range strings.FieldsSeq(names) {
		value := s.getenv(name)
		if outranked := os.Getenv(name); outranked != value {
			s.h.Withhold(outranked)
		}
		values = append(values, value)
	}
	return values
}

// set gives the agent a variable, in its settings too if they have it.
func (s *sealer) set(name, value string) {
	s.h.Set(name, value)
	if _, ok := s.settings.Env[name]; ok {
		s.edits = append(s.edits, home.With(value, "env", name))
	}
}

// headerKeys returns the credentials in the extra headers that the user has Claude Code send.
func (s *sealer) headerKeys() home.HeaderKeys {
	keys := home.HeaderKeys{}
	for line := range strings.Lines(s.getenv("ANTHROPIC_CUSTOM_HEADERS")) {
		name, value, _ := strings.Cut(line, ":")
		keys.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return keys
}

// move puts keys behind the gateway, for the base URL in a variable or else the usual one. It reports whether it could.
// The extra headers go along only to the provider that is in use, since another might need them as they are.
func (s *sealer) move(variable, usualURL string, keys []string, inUse bool) bool {
	var headers home.HeaderKeys
	if inUse && home.AnyKey(keys) {
		headers = s.headerKeys()
	}
	moved, ok := s.h.GuardWith(cmp.Or(s.getenv(variable), usualURL), headers, keys...)
	if ok {
		s.set(variable, moved)
	}
	return ok
}

// helper returns the gateway's name for the apiKeyHelper in the user's settings file, or nothing.
func (s *sealer) helper(file string) string {
	if s.settings.APIKeyHelper == "" {
		return ""
	}
	command := keyhelper.Command{
		Setting:  "apiKeyHelper of " + file,
		Argv:     keyhelper.Shell(s.settings.APIKeyHelper),
		Timeout:  helperTimeout,
		Lifetime: helperLifetime,
	}
	for name := range s.settings.Env {
		command.Env = append(command.Env, name+"="+s.getenv(name))
	}
	if milliseconds, err := strconv.ParseFloat(s.getenv("CLAUDE_CODE_API_KEY_HELPER_TTL_MS"), 64); err == nil {
		command.Lifetime = max(time.Duration(milliseconds)*time.Millisecond, time.Nanosecond)
	}
	return s.h.Helper(command)
}
