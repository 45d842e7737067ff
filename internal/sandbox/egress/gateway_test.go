package egress

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"testing"
)

const key = "dummy-key-of-the-user"

// newGateway returns a gateway for a provider that handle plays, and the URL that stands for its /v1.
func newGateway(t testing.TB, handle http.HandlerFunc) (*Gateway, string) {
	t.Helper()
	g := &Gateway{}
	moved, err := g.Move("http://127.0.0.1:"+serve(t, handle)+"/v1", key)
	must(t, err)
	t.Cleanup(g.Close)
	return g, moved
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("X-Other"))
}

func TestThePlaceholderBecomesTheKeyOnlyWhereAKeyGoes(t *testing.T) {
	g, moved := newGateway(t, echoRequest)
	placeholder := g.Placeholder(key)
	for _, c := range []struct {
		path    string
		headers []string
		want    string
	}{
		{"/a%2Fb?x=1", []string{"Authorization", "Bearer " + placeholder}, "/v1/a%2Fb?x=1 Bearer " + key},
		{"/m", []string{"X-Api-Key", placeholder, "X-Other", placeholder}, "/v1/m " + key + placeholder},
		{"/v1/messages", []string{"X-Api-Key", placeholder}, "/v1/messages " + key},
		{"/m?key=" + placeholder, nil, "/v1/m?key=" + key + " "},
	} {
		if _, got := get(t, http.DefaultClient, moved+c.path, c.headers...); got != c.want {
			t.Errorf("the provider got %q, want %q", got, c.want)
		}
	}
}

func TestAPlaceholderIsWorthlessElsewhere(t *testing.T) {
	unreached := func(http.ResponseWriter, *http.Request) { t.Error("a provider was reached") }
	g, moved := newGateway(t, unreached)
	_, anotherRun := newGateway(t, unreached)
	anotherProvider, err := g.Move("http://127.0.0.1:"+serve(t, unreached), "another-dummy-key")
	must(t, err)
	for _, address := range []string{anotherRun, anotherProvider} {
		if status, _ := get(t, http.DefaultClient, address, "X-Api-Key", g.Placeholder(key)); status != http.StatusUnauthorized {
			t.Errorf("%s answered %d", address, status)
		}
	}
	g.Close()
	if response, err := http.Get(moved + "?key=" + g.Placeholder(key)); err == nil {
		response.Body.Close()
		t.Error("the gateway answers after its run")
	}
}

func TestADummyWordStandsForItself(t *testing.T) {
	g := &Gateway{}
	t.Cleanup(g.Close)
	baseURL := "http://127.0.0.1:" + serve(t, echoRequest)
	moved, err := g.Move(baseURL, key)
	must(t, err)
	must(t, g.Admit(baseURL, "none"))
	if _, got := get(t, http.DefaultClient, moved+"/m", "X-Api-Key", "none", "Authorization", "Bearer none"); got != "/m Bearer nonenone" {
		t.Errorf("the provider got %q", got)
	}
}

func TestAKeyForHTTPSNeverGoesWithoutIt(t *testing.T) {
	const secureKey = "another-dummy-key"
	g := &Gateway{}
	t.Cleanup(g.Close)
	host := "127.0.0.1:" + serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request came without TLS") })
	_, err := g.Move("http://"+host, key)
	must(t, err)
	moved, err := g.Move("https://"+host, secureKey)
	must(t, err)
	status, _ := get(t, http.DefaultClient, moved, "X-Api-Key", g.Placeholder(secureKey), "Api-Key", g.Placeholder(key))
	if status != http.StatusBadGateway {
		t.Errorf("the gateway answered %d", status)
	}
}

func TestAStreamIsNotHeldBack(t *testing.T) {
	heard := make(chan struct{})
	g, moved := newGateway(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "first")
		_ = http.NewResponseController(w).Flush()
		<-heard
	})
	defer close(heard)
	response, err := http.Get(moved + "?key=" + g.Placeholder(key))
	must(t, err)
	defer response.Body.Close()
	if line, err := bufio.NewReader(response.Body).ReadString('\n'); line != "first\n" {
		t.Errorf("got %q, %v", line, err)
	}
}

// echoSocket accepts a WebSocket that bears the key, and sends back all that it gets.
func echoSocket(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+key {
		return
	}
	conn, _, _ := http.NewResponseController(w).Hijack()
	defer conn.Close()
	_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
	_, _ = io.Copy(conn, conn)
}

func openSocket(t testing.TB, address, credential string) net.Conn {
	t.Helper()
	u, err := url.Parse(address)
	must(t, err)
	conn := send(t, u.Host, "GET "+u.Path+" HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nAuthorization: Bearer "+credential+"\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusSwitchingProtocols {
		t.Fatal(response.Status)
	}
	return conn
}

func TestAWebSocketPassesUntilTheRunEnds(t *testing.T) {
	g, moved := newGateway(t, echoSocket)
	conn := openSocket(t, moved, g.Placeholder(key))
	_, err := io.WriteString(conn, "ping")
	must(t, err)
	echo := make([]byte, 4)
	if _, err := io.ReadFull(conn, echo); string(echo) != "ping" {
		t.Errorf("got %q, %v", echo, err)
	}
	g.Close()
	if _, err := conn.Read(echo); err == nil {
		t.Error("the socket outlived the gateway")
	}
}

func TestAnExtraHeaderTakesOnlyItsOwnKey(t *testing.T) {
	const other = "dummy-key-of-the-team"
	g := &Gateway{}
	t.Cleanup(g.Close)
	baseURL := "http://127.0.0.1:" + serve(t, echoRequest)
	_, err := g.Move(baseURL, key)
	must(t, err)
	moved, err := g.Move(baseURL, other, "x-other")
	must(t, err)
	for sent, want := range map[string]string{"Token " + g.Placeholder(other): "Token " + other, g.Placeholder(key): g.Placeholder(key)} {
		if _, got := get(t, http.DefaultClient, moved, "X-Api-Key", g.Placeholder(key), "X-Other", sent); got != "/ "+key+want {
			t.Errorf("the provider got %q", got)
		}
	}
}
