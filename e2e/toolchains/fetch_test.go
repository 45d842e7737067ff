package toolchains_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox/egress"
	"github.com/locum/locum/internal/sandbox/egress/registry"
)

const dependency = "module example.test/dep\n"

var goProject = files{
	"go.mod":      "module app\n\ngo 1.21\n\nrequire example.test/dep v1.0.0\n",
	"app.go":      "package app\n\nimport \"example.test/dep\"\n\nconst Two = dep.One + 1\n",
	"app_test.go": "package app\n\nimport \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif Two != 2 {\n\t\tt.Fail()\n\t}\n}\n",
}

// serveModule answers as a Go proxy that has one module.
func serveModule(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/example.test/dep/@v/v1.0.0.info":
		fmt.Fprint(w, `{"Version": "v1.0.0"}`)
	case "/example.test/dep/@v/v1.0.0.mod":
		fmt.Fprint(w, dependency)
	case "/example.test/dep/@v/v1.0.0.zip":
		archive := zip.NewWriter(w)
		defer archive.Close()
		for name, content := range (files{"go.mod": dependency, "one.go": "package dep\n\nconst One = 1\n"}) {
			if file, err := archive.Create("example.test/dep@v1.0.0/" + name); err == nil {
				fmt.Fprint(file, content)
			}
		}
	default:
		http.NotFound(w, r)
	}
}

// withoutDownloads leaves the project as a fresh clone is: locked, and with nothing in the user's cache.
func withoutDownloads(w *rig.World, proxy string) {
	w.Env["GOSUMDB"] = "off"
	w.Env["GOPROXY"] = proxy
	w.Sh("go mod tidy && go clean -modcache")
}

func TestWhatTheBaseLacksIsFetched(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Tools: []string{"go"}, Files: goProject}, func(_ *testing.T, w *rig.World) {
		proxy := httptest.NewServer(http.HandlerFunc(serveModule))
		defer proxy.Close()
		withoutDownloads(w, proxy.URL)
		passes(w, "echo // fine >>app.go")

		proxy.Close()
		fails(w, "echo 'package app; const Two = 3' >app.go; echo 'package app; import _ \"example.test/dep\"' >dep.go")
	})
}

func TestAFetchThatIsRefusedAHostLeavesThePatchUnverified(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"go"}, Files: goProject})
	proxy := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if rest, moved := strings.CutPrefix(r.URL.Path, "/moved"); moved && strings.Contains(rest, "example.test") {
			http.Redirect(rw, r, "http://downloads.example.test"+rest, http.StatusFound)
			return
		}
		serveModule(rw, r)
	}))
	defer proxy.Close()
	withoutDownloads(w, proxy.URL)
	w.Env["GOPROXY"] = proxy.URL + "/moved"
	r := unverified(w, record.SetupRefused, "echo // fine >>app.go")
	if !slices.Contains(r.DeniedHosts, "downloads.example.test") {
		t.Errorf("the denied hosts are %q", r.DeniedHosts)
	}
}

// asked returns the registries that the world's tools name. They are sent no request.
func asked(t *testing.T, w *rig.World) []egress.Rule {
	t.Helper()
	for _, name := range []string{"CARGO_HOME", "GRADLE_USER_HOME", "MAVEN_USER_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", w.Home)
	t.Setenv("PATH", w.Bin)
	return registry.Asked(t.Context(), t.TempDir())
}

func TestMavenAndGradleHaveDefaultRegistriesInTheirFiles(t *testing.T) {
	for tool, count := range map[string]int{"mvn": 1, "gradle": 3} {
		t.Run(tool, func(t *testing.T) {
			found := map[string]bool{}
			for _, rule := range asked(t, rig.New(t, rig.Options{Tools: []string{tool}})) {
				found[rule.String()] = true
			}
			if len(found) != count {
				t.Errorf("got %v", found)
			}
		})
	}
}

func TestAFreshCargoShowsItsDefaultRegistry(t *testing.T) {
	w := rig.New(t, rig.Options{})
	// This is the real cargo, with a made-up name for a default.
	w.Write(w.Bin+"/cargo", "#!/bin/sh\nexec "+rig.Quote(rig.Tool(t, "cargo"))+` "$@" --index sparse+https://crates.example.test/`)
	if rules := asked(t, w); len(rules) != 1 || rules[0].Sample != "https://crates.example.test/config.json" {
		t.Errorf("got %+v", rules)
	}
}
