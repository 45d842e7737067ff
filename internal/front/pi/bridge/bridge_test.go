package bridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type fixture struct {
	*Bridge
	t      *testing.T
	parked chan *Call
}

// serve starts a bridge whose tool "echo" is answered at once, and whose tool "slow" is left to the test.
func serve(t *testing.T, patience time.Duration, more ...Tool) fixture {
	t.Helper()
	parked := make(chan *Call, 8)
	tools := append([]Tool{{Name: "echo", Description: "Echo."}, {Name: "slow", Description: "Wait."}}, more...)
	b, err := Start(Options{Tools: tools, Patience: patience, Park: func(c *Call) bool {
		if c.Name == "echo" {
			c.Answer(Result{Text: string(c.Arguments)})
		}
		parked <- c
		return true
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return fixture{b, t, parked}
}

func (f fixture) post(body string, change func(*http.Request)) (status int, reply string) {
	f.t.Helper()
	req, err := http.NewRequestWithContext(f.t.Context(), http.MethodPost, f.URL(), strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, tokenHeader: {f.token}}
	if change != nil {
		change(req)
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		f.t.Fatal(err)
	}
	defer res.Body.Close()
	data, _ := io.ReadAll(res.Body)
	return res.StatusCode, string(data)
}

// callOf has 6 members besides those of the arguments, which are at depth 3.
func callOf(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}

func (f fixture) want(body string, parts ...string) {
	f.t.Helper()
	_, reply := f.post(body, nil)
	for _, part := range parts {
		if !strings.Contains(reply, part) {
			f.t.Errorf("%.300s lacks %s", reply, part)
		}
	}
}

func TestGuard(t *testing.T) {
	t.Parallel()
	sized := func(n int) string {
		return callOf("echo", `{"a":"`+strings.Repeat("[", n-len(callOf("echo", `{"a":""}`)))+`"}`)
	}
	wide := func(n int) string { return callOf("echo", `{"a":[0`+strings.Repeat(",0", n-8)+`]}`) }
	deep := func(n int) string {
		return callOf("echo", `{"a":`+strings.Repeat("[", n-3)+strings.Repeat("]", n-3)+`}`)
	}
	for name, c := range map[string]struct {
		body   string
		change func(*http.Request)
		status int
	}{
		"1 MiB":                    {sized(1 << 20), nil, 200},
		"a byte more":              {sized(1<<20 + 1), nil, 413},
		"a byte more, chunked":     {sized(1<<20 + 1), func(r *http.Request) { r.ContentLength = -1 }, 413},
		"10,000 values":            {wide(10_000), nil, 200},
		"10,001 values":            {wide(10_001), nil, 413},
		"depth 64":                 {deep(64), nil, 200},
		"depth 65":                 {deep(65), nil, 413},
		"deeper than decoders go":  {deep(20_000), nil, 413},
		"not JSON":                 {callOf("echo", "{"), nil, 400},
		"no token, and too deep":   {deep(65), func(r *http.Request) { r.Header.Del(tokenHeader) }, 403},
		"most of the token":        {deep(4), func(r *http.Request) { r.Header.Set(tokenHeader, r.Header.Get(tokenHeader)[1:]) }, 403},
		"other host, and too wide": {wide(10_001), func(r *http.Request) { r.Host = "rebound.example" }, 403},
		"other origin":             {deep(4), func(r *http.Request) { r.Header.Set("Origin", "http://page.example") }, 403},
	} {
		f := serve(t, 0)
		status, reply := f.post(c.body, c.change)
		if status != c.status || (len(f.parked) == 1) != (c.status == http.StatusOK) {
			t.Errorf("%s: status %d with %d calls parked, want %d: %.100s", name, status, len(f.parked), c.status, reply)
		}
	}
}

func TestSlowCallIsPolled(t *testing.T) {
	t.Parallel()
	f := serve(t, time.Millisecond)
	f.want(callOf("slow", "null"), "STILL RUNNING", PollTool)
	c := <-f.parked
	poll := callOf(PollTool, fmt.Sprintf(`{"id":%q}`, c.ID))
	f.want(poll, "STILL RUNNING")
	c.Answer(Result{Text: "head" + strings.Repeat("x", 2*MaxResult) + "tail", IsError: true})
	if c.Collected() || string(c.Arguments) != "{}" {
		t.Errorf("collected = %v, arguments = %s", c.Collected(), c.Arguments)
	}
	f.want(poll, `"head`, "bytes left out", `tail"`, `"isError":true`)
	f.want(poll, "No call with the id")
	f.want(callOf("echo", "[]"), "must be a JSON object")
}

func TestReleaseAnswersHeldCalls(t *testing.T) {
	t.Parallel()
	f := serve(t, time.Hour)
	go func() { <-f.parked; f.Release() }()
	f.want(callOf("slow", "{}"), "The turn ended", `"isError":true`)
}

func TestSchemasAreNotWidened(t *testing.T) {
	t.Parallel()
	const choice, ref = `"oneOf":[{"required":["a"]},{"required":["b"]}]`, `"$defs":{"x":{"required":["a"]}},"$ref":"#/$defs/x"`
	f := serve(t, 0, Tool{Name: "choice", Schema: []byte("{" + choice + "}")}, Tool{Name: "ref", Schema: []byte("{" + ref + "}")},
		Tool{Name: "odd", Schema: []byte(`{"type":"string"}`)})
	f.want(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, choice+`,"type":"object"`, ref+`,"type":"object"`, `"antigravity/alwaysLoad":true`)
	if len(f.Skipped) != 1 || !strings.HasPrefix(f.Skipped[0], "odd ") {
		t.Errorf("skipped = %q", f.Skipped)
	}
}

// The suite cannot send a token, so a proxy adds it. A forged Host goes through as it is.
// Its other scenarios need sessions or its own fixture tools.
func TestConformance(t *testing.T) {
	t.Parallel()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Tools: []string{"conformance"}})
			f := serve(t, 0)
			proxy := httptest.NewUnstartedServer(nil)
			own := proxy.Listener.Addr().String()
			proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(&url.URL{Scheme: "http", Host: f.host})
				r.Out.Host = strings.Replace(r.In.Host, own, f.host, 1)
				r.Out.Header.Set("Origin", strings.Replace(r.In.Header.Get("Origin"), own, f.host, 1))
				r.Out.Header.Set(tokenHeader, f.token)
			}}
			proxy.Start()
			defer proxy.Close()
			w.Run("conformance", "server", "--url", proxy.URL+path, "--scenario", scenario).Want(0, ", 0 failed, 0 warnings")
		})
	}
}

func FuzzMeasure(f *testing.F) {
	f.Add([]byte(callOf("echo", `{"a\"],":[[],{},[1, "\\"]]}`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		values, depth := measure(data)
		if !json.Valid(data) {
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if wantValues, wantDepth := walk(decoder); values != wantValues || depth != wantDepth {
			t.Errorf("%s has %d values and depth %d, not %d and %d", data, wantValues, wantDepth, values, depth)
		}
	})
}

// walk measures the next value of a valid text with the standard decoder.
func walk(d *json.Decoder) (values, depth int) {
	token, _ := d.Token()
	open, isContainer := token.(json.Delim)
	if !isContainer {
		return 0, 0
	}
	for d.More() {
		if open == '{' {
			_, _ = d.Token()
		}
		inner, innerDepth := walk(d)
		values, depth = values+1+inner, max(depth, innerDepth)
	}
	_, _ = d.Token()
	return values, depth + 1
}
