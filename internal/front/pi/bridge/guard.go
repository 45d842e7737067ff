package bridge

import (
	"bytes"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

const (
	path        = "/mcp"
	tokenHeader = "X-Locum-Token"

	maxBody = 1 << 20
	// maxValues bounds object members plus array elements. maxDepth bounds nested objects and arrays; the root is 1.
	maxValues = 10_000
	maxDepth  = 64
)

// guard refuses a stranger's request without reading it, and an outsized one before anything decodes it.
func (b *Bridge) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if subtle.ConstantTimeCompare([]byte(r.Header.Get(tokenHeader)), []byte(b.token)) != 1 ||
			r.Host != b.host || (origin != "" && origin != "http://"+b.host) {
			http.Error(w, "forbidden", http.StatusForbidden)
			return
		}
		if r.URL.Path != path {
			http.NotFound(w, r)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		_, tooLong := errors.AsType[*http.MaxBytesError](err)
		switch values, depth := measure(body); {
		case tooLong || values > maxValues || depth > maxDepth:
			message := fmt.Sprintf("a request is limited to %d bytes, %d members and elements, and a depth of %d", maxBody, maxValues, maxDepth)
			http.Error(w, message, http.StatusRequestEntityTooLarge)
		case err != nil || (r.Method == http.MethodPost && !json.Valid(body)):
			http.Error(w, "the body is not JSON", http.StatusBadRequest)
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
		}
	})
}

// measure counts a JSON text's members and elements, and finds its depth, without building any of it.
func measure(data []byte) (values, deepest int) {
	depth, opened := 0, false
	for i := 0; i < len(data); i++ {
		c := data[i]
		if c <= ' ' {
			continue
		}
		// A container holds one value more than it has commas, unless it is empty.
		if c == ',' || (opened && c != '}' && c != ']') {
			values++
		}
		opened = c == '{' || c == '['
		switch c {
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		}
	}
	return values, deepest
}
