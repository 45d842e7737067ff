package logins

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

type object = map[string]any

// account is a provider's side of one login. As with the real ones, a refresh token works once, a refresh ends the
// access token before it, and a refresh token that comes a second time ends the whole login.
type account struct {
	// model answers the requests that bear a good access token.
	model http.Handler
	// reusable makes the refresh token last, as Google's does.
	reusable bool

	mu sync.Mutex
	// refreshes counts the refreshes so far, and numbers the tokens that are now good.
	refreshes int
	// access is the access token that is now good, if any is.
	access    string
	signedOut bool
}

func newAccount(t testing.TB, modelURL string) *account {
	target, err := url.Parse(modelURL)
	if err != nil {
		t.Fatal(err)
	}
	return &account{model: httputil.NewSingleHostReverseProxy(target)}
}

func refreshToken(number int) string { return fmt.Sprintf("dummy-refresh-%d-token", number) }

// accessToken is a JWT with OpenAI's claims, and bears the mark by which Pi knows Anthropic's.
func accessToken(number int, expiry time.Time) string {
	claims, _ := json.Marshal(object{
		"exp": expiry.Unix(), "email": "user@example.com", "number": number,
		"https://api.openai.com/auth": object{"chatgpt_account_id": "account", "chatgpt_user_id": "user", "chatgpt_plan_type": "pro"},
	})
	return "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".sk-ant-oat01"
}

// accept makes a token the good one. The empty token stands for an expiry.
func (a *account) accept(token string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.access = token
}

func (a *account) signOut() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.signedOut = true
}

func (a *account) state() (refreshes int, signedOut bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refreshes, a.signedOut
}

func (a *account) accepts(r *http.Request) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.signedOut && a.access != "" && r.Header.Get("Authorization") == "Bearer "+a.access
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/token"):
		a.refresh(w, r)
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired)
	case !a.accepts(r):
		problem := object{"type": "authentication_error", "code": "token_expired", "message": "OAuth token has expired."}
		answer(w, http.StatusUnauthorized, object{"type": "error", "error": problem})
	case strings.HasSuffix(path, "/responses"):
		a.serveResponses(w, r)
	case strings.HasSuffix(path, "/accounts/check"):
		own := object{"id": "account", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}
		answer(w, http.StatusOK, object{"accounts": []object{own}})
	case r.Host == "oauth2.googleapis.com":
		answer(w, http.StatusOK, object{"expires_in": 3600, "scope": "all"})
	case r.Host == "cloudcode-pa.googleapis.com":
		serveCodeAssist(w, r, a.model)
	case path == "/v1/messages":
		a.model.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

// serveResponses refuses the model that does not exist, for which OpenCode is made to ask.
func (a *account) serveResponses(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The model refuses a request that breaks off.
	if bytes.Contains(body, []byte(`"gpt-99.0-none"`)) {
		answer(w, http.StatusBadRequest, object{"detail": "There is no such model."})
		return
	}
	r.URL.Path = "/v1/responses"
	r.Body = io.NopCloser(bytes.NewReader(body))
	a.model.ServeHTTP(w, r)
}

func (a *account) refresh(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A request that breaks off holds no token.
	sent := regexp.MustCompile(`dummy-refresh-\d+-token`).FindString(string(body))
	a.mu.Lock()
	defer a.mu.Unlock()
	if sent != "" && sent != refreshToken(a.refreshes) && !a.reusable {
		a.signedOut = true
	}
	if sent == "" || a.signedOut {
		answer(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	const life = 8 * time.Hour
	a.refreshes++
	a.access = accessToken(a.refreshes, time.Now().Add(life))
	next := refreshToken(a.refreshes)
	if a.reusable {
		next = sent
	}
	answer(w, http.StatusOK, object{
		"access_token": a.access, "id_token": a.access, "refresh_token": next,
		"token_type": "Bearer", "expires_in": int(life.Seconds()), "scope": "user:inference user:profile",
	})
}

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The agent may have gone.
}
