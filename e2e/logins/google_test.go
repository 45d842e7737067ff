package logins

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

// serveCodeAssist answers Gemini CLI's calls for a signed-in user. Those to a model are the usual ones in an envelope.
func serveCodeAssist(w http.ResponseWriter, r *http.Request, model http.Handler) {
	if !strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		answer(w, http.StatusOK, object{"currentTier": object{"id": "standard-tier"}, "cloudaicompanionProject": "project"})
		return
	}
	var envelope struct{ Request json.RawMessage }
	if err := json.NewDecoder(r.Body).Decode(&envelope); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	inner := httptest.NewRequestWithContext(r.Context(), http.MethodPost,
		"/v1beta/models/scripted:streamGenerateContent", bytes.NewReader(envelope.Request))
	reply := httptest.NewRecorder()
	model.ServeHTTP(reply, inner)
	w.Header().Set("Content-Type", "text/event-stream")
	for line := range strings.Lines(reply.Body.String()) {
		if data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: "); ok {
			fmt.Fprintf(w, "data: {\"response\":%s}\n\n", data)
		}
	}
}
