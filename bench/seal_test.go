package bench_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

const (
	// clientVariable makes this program a client of the server at the address that it holds, in place of a benchmark.
	clientVariable = "LOCUM_BENCH_CLIENT"
	downloadSize   = 200_000_000
	tokens         = 1001
)

func init() {
	address := os.Getenv(clientVariable)
	if address == "" {
		return
	}
	if err := timeTraffic(address); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// seal measures what confinement adds to a run, and the proxy as a delegate meets it.
func seal(b *testing.B, out *table) {
	w, input := named("small").open(b)
	use := func(enforcer string) {
		// Each enforcer keeps a pool of its own warm.
		w.Env["LOCUM_SANDBOX"] = enforcer
		w.Env["LOCUM_HOME"] = w.Home + "/" + enforcer
	}
	under := func(enforcer string) contender { return contender{before: func() { use(enforcer) }, run: oneLine(w)} }
	times := race(41, under("off"), under("landlock"), under("namespace"))
	out.bound(input, "the seal adds, under `landlock`", times[1]-times[0], 10*time.Millisecond)
	out.bound("", "the seal adds, under `namespace`", times[2]-times[0], 10*time.Millisecond)

	server := httptest.NewServer(http.HandlerFunc(serveTraffic))
	defer server.Close()
	for _, enforcer := range []string{"landlock", "namespace"} {
		use(enforcer)
		proxyTraffic(b, out, w, server.Listener.Addr().String())
	}
}

// proxyTraffic compares a client in a run, which goes through a tunnel of the proxy's, with the same client outside.
func proxyTraffic(b *testing.B, out *table, w *rig.World, address string) {
	self, err := os.Executable()
	must(b, err)
	client := clientVariable + "=" + address + " " + rig.Quote(self)
	flags := []string{"--read-only", "--allow-host", address, "--allow-read", self, "--command", client}
	var direct, proxied traffic
	for range 7 {
		direct.add(b, w.Sh(client))
		proxied.add(b, w.Result("run", flags...).Answer)
	}
	out.bound("The proxy, under `"+w.Env["LOCUM_SANDBOX"]+"`", "adds to a token, there and back",
		median(proxied.tokens)-median(direct.tokens), time.Millisecond)
	out.ratio("", "a 200 MB download", median(proxied.downloads), "direct", median(direct.downloads), 2)
	out.megabytes("", "peak memory of the supervisor, with that download", peak(w, 0, append([]string{"run"}, flags...)...), 30)
}

// traffic holds the times that clients have printed.
type traffic struct{ tokens, downloads []time.Duration }

func (t *traffic) add(b *testing.B, printed string) {
	var token, download time.Duration
	_, err := fmt.Sscan(printed, &token, &download)
	must(b, err)
	t.tokens = append(t.tokens, token)
	t.downloads = append(t.downloads, download)
}

// serveTraffic answers with as many bytes as the path says.
func serveTraffic(w http.ResponseWriter, r *http.Request) {
	size, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/")) // The client checks the size that it gets.
	w.Header().Set("Content-Length", strconv.Itoa(size))
	piece := make([]byte, min(size, 1<<20))
	for size > 0 {
		n, err := w.Write(piece[:min(size, len(piece))])
		if err != nil {
			return
		}
		size -= n
	}
}

// timeTraffic prints the median time of a token and the time of the download, in nanoseconds.
func timeTraffic(address string) error {
	conn, err := connect(address)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer conn.Close()
	answers := bufio.NewReader(conn)
	buffer := make([]byte, 256<<10)
	var times []time.Duration
	for i := range tokens + 1 {
		size := int64(16)
		if i == tokens {
			size = downloadSize
		}
		began := time.Now()
		fmt.Fprintf(conn, "GET /%d HTTP/1.1\r\nHost: %s\r\n\r\n", size, address)
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			return fmt.Errorf("read an answer: %w", err)
		}
		// The wrapper makes the copy use this buffer, which is as large as a downloader's.
		got, _ := io.CopyBuffer(struct{ io.Writer }{io.Discard}, response.Body, buffer)
		response.Body.Close()
		if got != size {
			return fmt.Errorf("got %d bytes of %d", got, size)
		}
		times = append(times, time.Since(began))
	}
	fmt.Println(int64(median(times[:tokens])), int64(times[tokens]))
	return nil
}

// connect goes through a tunnel if the environment names a proxy.
func connect(address string) (net.Conn, error) {
	proxy, found := strings.CutPrefix(os.Getenv("HTTPS_PROXY"), "http://")
	if !found {
		return net.Dial("tcp", address)
	}
	conn, err := net.Dial("tcp", proxy)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", address)
	// The server says nothing before it is asked, so this reads no further than the proxy's answer.
	response, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the proxy answered %s", response.Status)
	}
	return conn, nil
}
