// Package model is a scripted language model on the loopback, for driving the real agent CLIs in tests.
// One script serves Pi, Claude Code, Codex, Gemini CLI and OpenCode, each in its own protocol.
//
//	w := rig.New(t, rig.Options{Files: files})
//	server := model.Start(t, model.Steps(model.Shell("echo b > a.txt"), model.Say("Done.")))
//	server.Setup(w, "claude")
//	result := w.Result("run", "--engine", "claude", "change a.txt")
//	prompt := server.Requests()[0].Prompt()
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

// Every reply reports this usage. InputTokens leaves out the cache reads.
const (
	InputTokens     = 100
	OutputTokens    = 10
	CacheReadTokens = 20
)

// Server is a running model.
type Server struct {
	// URL has no path.
	URL string

	t        testing.TB
	script   Script
	serial   atomic.Int64
	mu       sync.Mutex
	requests []Request
}

// protocol is one vendor's wire format.
type protocol struct {
	name   string
	decode func(body []byte, into *Request) error
	encode func(answer) []object
	// named is true when events carry their type as a name.
	named bool
	// end is the data that closes a stream, if any does.
	end string
}

// answer is a reply, made concrete for one request.
type answer struct {
	id, model, text string
	// call has no name when the turn ends.
	call call
}

type object = map[string]any

// Start serves the script until the test ends.
func Start(t testing.TB, script Script) *Server {
	t.Helper()
	s := &Server{t: t, script: script}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(protocol{name: "chat", decode: decodeChat, encode: encodeChat, end: "[DONE]"}))
	mux.Handle("POST /v1/messages", s.handler(protocol{name: "messages", decode: decodeMessages, encode: encodeMessages, named: true}))
	mux.Handle("POST /v1/responses", s.handler(protocol{name: "responses", decode: decodeResponses, encode: encodeResponses, named: true}))
	mux.Handle("POST /v1beta/models/{model}", s.handler(protocol{name: "gemini", decode: decodeGemini, encode: encodeGemini}))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns those that the script has been given so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Await returns the nth request, counting from 1, once it has arrived.
func (s *Server) Await(n int) Request {
	s.t.Helper()
	rig.Eventually(s.t, fmt.Sprintf("request %d to the model", n), func() bool { return len(s.Requests()) >= n })
	return s.Requests()[n-1]
}

func (s *Server) handler(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The host has gone.
		}
		model, method, _ := strings.Cut(r.PathValue("model"), ":")
		if model != "" && method != "streamGenerateContent" {
			http.NotFound(w, r)
			return
		}
		bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		request := Request{
			Protocol: p.name, Model: model, Body: string(body),
			Key: cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), bearer),
		}
		if err := p.decode(body, &request); err != nil {
			s.t.Errorf("model: decode a %s request: %v", p.name, err)
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		reply := s.reply(request)
		if reply.release != nil {
			select {
			case <-reply.release:
			case <-r.Context().Done():
				return
			case <-s.t.Context().Done():
				return
			}
		}
		if reply.status != 0 {
			refuse(w, reply.status, reply.text)
			return
		}
		a := answer{id: fmt.Sprint(s.serial.Add(1)), model: request.Model, text: reply.text}
		if reply.call != nil {
			a.call = reply.call(dialectOf(request))
		}
		p.stream(w, a)
	}
}

func (s *Server) reply(r Request) Reply {
	// OpenCode asks for a title beside each conversation, which no script should have to tell apart.
	if len(r.Tools) == 0 && strings.Contains(r.System, "You are a title generator") {
		return Say("A title")
	}
	s.mu.Lock()
	s.requests = append(s.requests, r)
	s.mu.Unlock()
	return s.script(r)
}

func (p protocol) stream(w http.ResponseWriter, a answer) {
	var events strings.Builder
	for _, event := range p.encode(a) {
		if p.named {
			fmt.Fprintf(&events, "event: %s\n", event["type"])
		}
		fmt.Fprintf(&events, "data: %s\n\n", marshal(event))
	}
	if p.end != "" {
		fmt.Fprintf(&events, "data: %s\n\n", p.end)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, events.String())
}

// refuse writes an error that all four protocols can read.
func refuse(w http.ResponseWriter, status int, message string) {
	kind := map[int]string{400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}[status]
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, marshal(object{
		"type":  "error",
		"error": object{"type": cmp.Or(kind, "api_error"), "code": status, "message": message},
	}))
}

func marshal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // A script passed something that is not data.
	}
	return string(text)
}
