package confinement_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// newService starts a server of the user's, and returns its port and the count of its requests.
func newService(t *testing.T) (port string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	return server.URL[strings.LastIndex(server.URL, ":")+1:], requests
}

// request is a shell line that asks the server at a port of the loopback for a URL, and succeeds if it is served.
func request(port, url string) string {
	return `bash -c 'exec 3<>/dev/tcp/127.0.0.1/` + port + ` && printf "GET ` + url + ` HTTP/1.0\r\n\r\n" >&3 && grep -q " 200 " <&3'`
}

// A build daemon, such as sccache's, would act on the live project for whoever reaches it.
func TestALocalServiceIsReachedOnlyWhenAllowed(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		port, requests := newService(t)
		ask := request(port, "/")
		r := delegate(w, record.ChecksFailed, ask+"; echo b > a.txt", "--check", ask)
		w.WantWarning(r, "--allow-host localhost:"+port)
		if requests.Load() != 0 {
			t.Error("the service was reached")
		}
		passes(w, ask+" && echo b > a.txt", "a.txt", "--check", ask, "--allow-host", "localhost:"+port)
		passes(w, ask+" && echo b > a.txt", "a.txt", "--check", ask, "--network", "host")
	})
}

func TestARefusedHostIsReportedWithItsFlag(t *testing.T) {
	rig.Everywhere(t, small, func(t *testing.T, w *rig.World) {
		// The service plays the user's own proxy, so that no name is ever looked up.
		port, requests := newService(t)
		w.Env["HTTP_PROXY"] = "http://me:proxy-password@127.0.0.1:" + port
		ask := request("${HTTP_PROXY##*:}", "http://docs.test/") + " && ! env | grep proxy-passwor[d]"
		r := delegate(w, record.NoChanges, ask+" && echo b > a.txt; true")
		if !slices.Equal(r.DeniedHosts, []string{"docs.test"}) || requests.Load() != 0 {
			t.Errorf("the denied hosts are %q, and %d requests got out", r.DeniedHosts, requests.Load())
		}
		w.Locum("show", r.ID).Want(0, "--allow-host docs.test")
		passes(w, ask+" && echo b > a.txt", "a.txt", "--check", ask, "--allow-host", "docs.test")
	})
}

func TestNpmInstallsThroughTheProxy(t *testing.T) {
	project := files{"package.json": `{"name":"app","version":"1.0.0"}`, ".gitignore": "node_modules\n"}
	rig.Everywhere(t, rig.Options{Files: project, Tools: []string{"node", "npm"}}, func(t *testing.T, w *rig.World) {
		// The registry also plays the user's own proxy, and so can have a mock name.
		r := newRegistry(t)
		w.Env["HTTP_PROXY"] = r.url
		r.url = "http://packages.test"
		archive := r.npm("dep")
		w.Write(w.Home+"/.npmrc", "registry="+r.url+"\naudit=false\n")
		result := passes(w, "npm install dep", "package-lock.json package.json", "--check", `node -e 'require("dep")'`)
		if len(result.DeniedHosts) > 0 || r.count(archive) == 0 {
			t.Errorf("the denied hosts are %q, and the archive was fetched %d times", result.DeniedHosts, r.count(archive))
		}
	})
}

func TestSetupThatIsRefusedAHostLeavesThePatchUnverified(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: files{"package.json": "{}"}})
	w.Write(w.Home+"/.config/locum/config.yaml", "checks:\n  setup: |-\n    "+request("${HTTP_PROXY##*:}", "http://binaries.test/")+"\n")
	r := w.Result("run", "--command", `echo '{"dependencies":{"a":"1"}}' > package.json`, "--check", "true", "--repair", "1")
	if r.Status != record.PatchReady || r.Verified || r.Attempts != 1 || !slices.Equal(r.DeniedHosts, []string{"binaries.test"}) {
		t.Errorf("the result is %+v", r)
	}
	w.Locum("show", r.ID).Want(0, "no check ran", "--allow-host binaries.test")
}

func TestABadHostIsBadUsage(t *testing.T) {
	t.Parallel()
	w := rig.New(t, small)
	w.Locum("run", "--command", "true", "--allow-host", "localhost").Want(2, "localhost:5432")
	w.Locum("run", "--command", "true", "--network", "open").Want(2, "private or host")
}
