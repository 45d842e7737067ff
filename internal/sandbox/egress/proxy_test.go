package egress

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"github.com/locum/locum/internal/util/hosts"
)

func TestOnlyListedHostsAreReached(t *testing.T) {
	port := serve(t, hello)
	list := List{
		Rules: []Rule{configured("mirror.test"), {Host: hosts.Host{Name: "builtin.test"}}},
		Quiet: []hosts.Host{{Name: "metrics.test"}},
	}
	for name, c := range map[string]struct{ reached, reported bool }{
		"mirror.test":  {reached: true},
		"other.test":   {reported: true},
		"127.0.0.1":    {reported: true},
		"builtin.test": {reported: true}, // It is listed, but leads to a private address.
		"metrics.test": {},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProxy(t, list, httpproxy.Config{})
			target := name + ":" + port
			want := "--allow-host " + target
			if c.reached {
				want = "hello"
			}
			if _, body := get(t, through(p), "http://"+target); !strings.Contains(body, want) {
				t.Errorf("a plain request got %q", body)
			}
			if answer := tunnelledGet(t, p, target); !strings.Contains(answer, want) {
				t.Errorf("a tunnel got %q", answer)
			}
			if reported := slices.Equal(p.Denied(), []string{target}); reported != c.reported {
				t.Errorf("the denied hosts are %q", p.Denied())
			}
		})
	}
}

func TestIsPrivate(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.2": true, "10.0.0.1": true, "169.254.0.1": true, "100.64.0.1": true, "0.0.0.0": true,
		"::ffff:192.168.0.1": true, "fd00::1": true, "fe80::1": true, "203.0.113.1": false, "2001:db8::1": false,
	} {
		if isPrivate(netip.MustParseAddr(address)) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestMalformedRequestsAreRefusedAndCounted(t *testing.T) {
	for _, request := range []string{
		"not http at all\r\n\r\n",
		"GET / HTTP/1.0\r\n\r\n",
		"GET ftp://mirror.test/ HTTP/1.0\r\n\r\n",
		"CONNECT mirror.test HTTP/1.0\r\n\r\n",
		"CONNECT mirror.test:0 HTTP/1.0\r\n\r\n",
		"CONNECT *.test:443 HTTP/1.0\r\n\r\n",
		"CONNECT other.test@mirror.test:443 HTTP/1.0\r\n\r\n",
		"GET http://mirror.test/ HTTP/1.0\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n",
	} {
		p := newProxy(t, List{Rules: []Rule{configured("mirror.test")}}, httpproxy.Config{})
		answer, _ := io.ReadAll(send(t, p.listener.Addr().String(), request))
		// This waits until the server has finished with the connection.
		must(t, p.http.Shutdown(t.Context()))
		if !strings.Contains(string(answer), " 400 ") || p.Malformed() != 1 {
			t.Errorf("%q got %q, and was counted %d times", request, answer, p.Malformed())
		}
	}
}

func TestTheUsersProxyIsUsedExceptForNoProxy(t *testing.T) {
	port := serve(t, hello)
	asked := make(chan string, 10)
	theirs := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		if r.Method != http.MethodConnect {
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\ngreeting")
		_, _ = conn.Read(make([]byte, 100))
	})
	address := "http://me:pw@127.0.0.1:" + theirs
	list := List{Rules: []Rule{{Host: hosts.Host{Name: "far.test"}}, configured("near.test")}}
	p := newProxy(t, list, httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: "near.test"})

	get(t, through(p), "http://far.test/")
	if answer := tunnelledGet(t, p, "far.test:443"); !strings.HasSuffix(answer, "greeting") {
		t.Errorf("the tunnel gave %q", answer)
	}
	if _, body := get(t, through(p), "http://near.test:"+port); body != "hello" {
		t.Errorf("the near server gave %q", body)
	}
	get(t, through(p), "http://unlisted.test/")
	if len(asked) != 2 || <-asked != "GET far.test Basic bWU6cHc=" || <-asked != "CONNECT far.test:443 Basic bWU6cHc=" {
		t.Error("the user's proxy was not asked for exactly the listed far host, with its password")
	}
}

func TestRegistriesAndTheirDownloadHostsAreLearnedOnce(t *testing.T) {
	// The mock stands in for the user's proxy, so that a name which they did not configure can reach it.
	theirs := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/listing":
			fmt.Fprint(w, `<a href="http://files.test/a.whl">a</a>`)
		case "/redirect":
			http.Redirect(w, r, "http://blobs.test/a.zip", http.StatusFound)
		}
	})
	learned := 0
	more := func(context.Context) []Rule {
		learned++
		return []Rule{
			{Host: hosts.Host{Name: "index.test"}, Sample: "http://index.test/listing"},
			{Host: hosts.Host{Name: "modules.test"}, Sample: "http://modules.test/redirect"},
		}
	}
	p := newProxy(t, List{Rules: []Rule{configured("model.test")}, More: more}, httpproxy.Config{HTTPProxy: "http://127.0.0.1:" + theirs})
	for i, step := range []struct {
		host   string
		status int
	}{
		{"model.test", http.StatusOK},
		{"files.test", http.StatusForbidden}, // No registry is asked before the run has used it.
		{"index.test", http.StatusOK},
		{"files.test", http.StatusOK},
		{"modules.test", http.StatusOK},
		{"blobs.test", http.StatusOK},
	} {
		status, _ := get(t, through(p), "http://"+step.host)
		if status != step.status || learned != min(i, 1) {
			t.Errorf("step %d: %s got %d, after learning %d times", i, step.host, status, learned)
		}
	}
}

func TestCloseEndsOpenTunnels(t *testing.T) {
	port := serve(t, hello)
	p := newProxy(t, List{Rules: []Rule{configured("mirror.test")}}, httpproxy.Config{})
	conn := send(t, p.listener.Addr().String(), "CONNECT mirror.test:"+port+" HTTP/1.0\r\n\r\n")
	_, err := conn.Read(make([]byte, 100))
	must(t, err)
	p.Close()
	if _, err := conn.Read(make([]byte, 1)); err == nil {
		t.Error("the tunnel outlived the proxy")
	}
}
