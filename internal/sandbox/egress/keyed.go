package egress

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/locum/locum/internal/util/keyhelper"
)

// keyHeaders are where providers usually take a key. A placeholder anywhere else stays as it is, since a server might echo it.
var keyHeaders = []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"}

// maxRepeatable is the size of the largest request that is held in order to send it again, in bytes.
const maxRepeatable = 16 << 20

// errNoKey is all that a run learns of a helper's failure, since what the helper said may hold a secret.
var errNoKey = errors.New("the user's command for the API key failed")

// credential is what one placeholder stands for: a key, or the source of keys that may expire.
type credential struct {
	key    string
	source *keyhelper.Source
	// scheme is that of the user's base URL.
	scheme string
	// headers are those in which the key may be sent.
	headers []string
}

// keyedTransport sends one request to a provider, with keys in place of their placeholders.
type keyedTransport struct {
	next http.RoundTripper
	// credentials are those whose placeholders the request bears, by placeholder.
	credentials map[string]credential
}

// bears reports whether a header holds the placeholder, alone or after a word such as "Bearer".
func bears(r *http.Request, header, placeholder string) bool {
	return strings.HasSuffix(" "+r.Header.Get(header), " "+placeholder)
}

// RoundTrip sends the request once more if the provider refuses a helper's key, and the helper then gives another.
func (t keyedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	keys, err := t.currentKeys(r.Context(), nil)
	if err != nil {
		return nil, err
	}
	if !t.mayExpire() {
		return t.next.RoundTrip(t.withKeys(r, keys))
	}
	body, err := readAhead(r)
	if err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	response, err := t.next.RoundTrip(withBody(t.withKeys(r, keys), body))
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}

	// If no other key can be had, the refusal is the answer. The source keeps its own failure for the report.
	fresh, _ := t.currentKeys(r.Context(), keys)
	if fresh == nil || maps.Equal(fresh, keys) || len(body) > maxRepeatable {
		return response, nil
	}
	response.Body.Close()
	return t.next.RoundTrip(withBody(t.withKeys(r, fresh), body))
}

func (t keyedTransport) mayExpire() bool {
	for _, c := range t.credentials {
		if c.source != nil {
			return true
		}
	}
	return false
}

// currentKeys returns the keys by their placeholders. refused is an earlier result that the provider did not accept, or nil.
func (t keyedTransport) currentKeys(ctx context.Context, refused map[string]string) (map[string]string, error) {
	keys := map[string]string{}
	for placeholder, c := range t.credentials {
		keys[placeholder] = c.key
		if c.source == nil {
			continue
		}
		key, err := c.source.Key(ctx, refused[placeholder])
		if err != nil {
			return nil, errNoKey
		}
		keys[placeholder] = key
	}
	return keys, nil
}

// withKeys returns a copy of r with keys in place of their placeholders.
func (t keyedTransport) withKeys(r *http.Request, keys map[string]string) *http.Request {
	keyed := r.Clone(r.Context())
	for placeholder, key := range keys {
		for _, name := range t.credentials[placeholder].headers {
			if bears(r, name, placeholder) {
				keyed.Header.Set(name, strings.TrimSuffix(r.Header.Get(name), placeholder)+key)
			}
		}
	}
	query := r.URL.Query()
	if key, ok := keys[query.Get("key")]; ok {
		query.Set("key", key)
		keyed.URL.RawQuery = query.Encode()
	}
	return keyed
}

// readAhead returns the start of a request's body. Only if that is longer than maxRepeatable is there more to read.
func readAhead(r *http.Request) ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	return io.ReadAll(io.LimitReader(r.Body, maxRepeatable+1))
}

// withBody puts back what readAhead took.
func withBody(r *http.Request, start []byte) *http.Request {
	switch {
	case len(start) > maxRepeatable:
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body))
	case r.Body != nil:
		r.Body = io.NopCloser(bytes.NewReader(start))
	}
	return r
}
