package registry

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox/egress"
)

// newHome writes files into a new HOME, whose bin is all of PATH, and clears the variables that name registries.
func newHome(t *testing.T, files map[string]string) string {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/bin")
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

// wantHosts compares the mock hosts alone, since the machine may have settings of its own in /etc.
func wantHosts(t *testing.T, rules []egress.Rule, want string) {
	t.Helper()
	var got []string
	for _, rule := range rules {
		if strings.Contains(rule.Sample, "secret") {
			t.Errorf("a password is kept in %s", rule.Sample)
		}
		if strings.HasSuffix(rule.Name, ".test") || rule.IsLocal() {
			got = append(got, rule.String())
		}
	}
	slices.Sort(got)
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestConfigured(t *testing.T) {
	newHome(t, map[string]string{
		".npmrc":               "registry=http://localhost:4873\n@us:registry=https://npm.test/\n;registry=https://old.test\nproxy=http://proxy.test\n",
		".config/go/env":       "GOPROXY=https://go1.test,https://go2.test|direct\n",
		".config/pip/pip.conf": "[global]\nproxy = http://proxy.test\nextra-index-url =\n  https://me:secret@pip.test/simple\n",
		".cargo/config.toml":   "[source.m]\nregistry = \"sparse+https://cargo.test/\"\n",
		".m2/settings.xml":     "<settings xmlns=\"http://schema.test\">\n<url>https://maven.test:8443/all</url>\n",
	})
	t.Setenv("UV_INDEX", "own=https://uv.test/simple")
	wantHosts(t, Configured(), "cargo.test go1.test go2.test localhost:4873 maven.test:8443 npm.test pip.test uv.test")
}

func TestToolsAreAskedOnce(t *testing.T) {
	home := newHome(t, map[string]string{
		"bin/npm": "#!/bin/sh\necho asked >> $HOME/log; echo https://npm.test/",
		"bin/go":  "#!/bin/sh\ntest $2 = GOPROXY && echo https://go.test,direct || echo sums.test",
		"bin/uv":  "#!/bin/sh\necho 'See <https://docs.test>. The default package index (by default: <https://python.test/simple>)'",
		".cargo/registry/index/crates.test-0123/config.json": "{}",
	})
	for range 2 {
		wantHosts(t, Asked(t.Context(), home+"/memory"), "crates.test go.test npm.test python.test sums.test")
	}
	if log, _ := os.ReadFile(home + "/log"); string(log) != "asked\n" {
		t.Errorf("npm's log is %q", log)
	}
}

func TestLocked(t *testing.T) {
	rules := Locked(newHome(t, map[string]string{
		"web/package-lock.json": `{"resolved": "https://tarballs.test/a.tgz", "funding": {"url": "https://sponsor.test"},
			"resolved": "http://localhost:8080/a.tgz"}`,
		"node_modules/a/yarn.lock":                 `resolved "https://dependency.test/a"`,
		"Cargo.lock":                               "source = \"registry+https://forge.test/index\"\nsource = \"git+https://git.test/a#1\"",
		"gradle/wrapper/gradle-wrapper.properties": `distributionUrl=https\://gradle.test/g.zip`,
	}))
	wantHosts(t, rules, "git.test gradle.test tarballs.test")
	if slices.ContainsFunc(rules, func(rule egress.Rule) bool { return rule.Configured }) {
		t.Error("a project's host may lead to a private address")
	}
}
