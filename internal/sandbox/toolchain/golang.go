package toolchain

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

func (s *setup) golang() {
	file := goSettingsFile()
	saved := settings(file)
	setting := func(name string) string { return orEnv(name, saved[name]) }
	gopath, _, _ := strings.Cut(cmp.Or(setting("GOPATH"), home("go")), ":")
	modules := cmp.Or(setting("GOMODCACHE"), filepath.Join(gopath, "pkg/mod"))

	s.own("GOCACHE", "go-build")
	s.own("GOPATH", "go")
	s.own("GOMODCACHE", "go/pkg/mod")
	s.own("GOBIN", "go/bin")
	// Without -modcacherw, the cache's folders could not be removed. Without -count, go test would repeat an earlier
	// run's pass although a file that only the test's child process reads has changed. The user's own count wins.
	s.env["GOFLAGS"] = strings.TrimSpace("-modcacherw -count=1 " + setting("GOFLAGS"))

	downloads := filepath.Join(modules, "cache/download")
	if !filepath.IsAbs(downloads) || !exists(downloads) {
		return
	}
	// A module cache is laid out as a proxy, so the user's is asked first.
	s.Reads = append(s.Reads, downloads)
	proxies := cmp.Or(setting("GOPROXY"), shippedGoSettings()["GOPROXY"], "direct")
	if cmp.Or(setting("GONOPROXY"), setting("GOPRIVATE"), "none") != "none" {
		// Private modules skip all proxies, even that one. Let them ask, but never tell another proxy their names.
		s.env["GONOPROXY"] = "none"
		if !onlyLocal(proxies) {
			proxies = "direct"
		}
	}
	local := strings.ReplaceAll((&url.URL{Scheme: "file", Path: downloads}).String(), ",", "%2C")
	s.env["GOPROXY"] = local + "," + proxies

	if s.uses("go.mod go.work") {
		s.goToolchains(modules)
		s.lend(loan{from: cmp.Or(setting("GOBIN"), filepath.Join(gopath, "bin")), to: "go/bin", all: "*"})
	}
}

func goSettingsFile() string {
	return orEnv("GOENV", native("Application Support/go/env", xdg("CONFIG", ".config", "go/env")))
}

// shippedGoSettings are the defaults of the go on PATH, which distributions change.
func shippedGoSettings() map[string]string {
	program, err := exec.LookPath("go")
	if err != nil {
		return nil
	}
	return settings(filepath.Join(orEnv("GOROOT", filepath.Dir(filepath.Dir(dirs.Real(program)))), "go.env"))
}

// onlyLocal reports whether a GOPROXY list sends nothing beyond this machine.
func onlyLocal(proxies string) bool {
	for proxy := range strings.FieldsFuncSeq(proxies, func(r rune) bool { return r == ',' || r == '|' }) {
		u, err := url.Parse(proxy)
		if err != nil || proxy != "off" && u.Scheme != "file" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
			return false
		}
	}
	return true
}

// goToolchains puts the Go versions that the user has downloaded on PATH, where go looks before it downloads one.
// Through the proxy they would need the checksum database, and so the network.
func (s *setup) goToolchains(modules string) {
	dir := filepath.Join(modules, "golang.org")
	entries, _ := os.ReadDir(dir)
	bin := filepath.Join(s.Temp, "go-versions")
	for _, e := range entries {
		version, isToolchain := strings.CutPrefix(e.Name(), "toolchain@v0.0.1-")
		version, isNative := strings.CutSuffix(version, "."+runtime.GOOS+"-"+runtime.GOARCH)
		if isToolchain && isNative && os.MkdirAll(bin, 0o700) == nil {
			s.Reads = append(s.Reads, filepath.Join(dir, e.Name()))
			_ = os.Symlink(filepath.Join(dir, e.Name(), "bin/go"), filepath.Join(bin, version))
		}
	}
	if exists(bin) {
		s.env["PATH"] += ":" + bin
	}
}
