package confinement_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const javaFetch = `class Fetch {
	public static void main(String[] a) throws Exception { java.net.URI.create(a[0]).toURL().openStream().close(); }
}`

// serveAsProxy gives an empty page for any request, even one that comes through a tunnel, as Node's do.
func serveAsProxy(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		return
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
	if _, err := http.ReadRequest(buffered.Reader); err == nil {
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
	}
}

func TestProgramsThatIgnoreProxyVariablesUseTheProxy(t *testing.T) {
	t.Parallel()
	for tool, line := range map[string]string{
		"java": "java Fetch.java http://docs.test/",
		"node": `node -e 'fetch("http://docs.test/").then(r => process.exit(r.ok ? 0 : 1))'`,
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Enforcer: "landlock", Tools: []string{tool}, Files: files{"Fetch.java": javaFetch}})
			// The server plays the user's own proxy, so that no name is ever looked up.
			proxy := httptest.NewServer(http.HandlerFunc(serveAsProxy))
			t.Cleanup(proxy.Close)
			w.Env["HTTP_PROXY"] = proxy.URL
			w.Env["HTTPS_PROXY"] = proxy.URL
			passes(w, line+" && touch made", "made", "--check", "true", "--allow-host", "docs.test")
		})
	}
}
