// Package packages_test packs the binary under test, installs each package in a scratch folder, and takes a newcomer's first steps.
package packages_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const version = "1.2.3-rc.1"

// newWorld has a project with one failing check, and no locum.
func newWorld(t *testing.T, tools ...string) *rig.World {
	t.Helper()
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: tools, Files: map[string]string{"a.txt": "one\n", ".locum/config.yaml": "checks: grep two a.txt\n"}})
	if err := os.Remove(w.Bin + "/locum"); err != nil {
		t.Fatal(err)
	}
	return w
}

// build runs one of the scripts in packaging/, with the tools of the real machine.
func build(w *rig.World, kind string, args ...string) {
	w.T.Helper()
	out, err := exec.Command(filepath.Join(rig.Checkout(), "packaging", kind, "build"), args...).CombinedOutput()
	if err != nil {
		w.T.Fatalf("build the %s package: %v\n%s", kind, err, out)
	}
}

// pack returns the path of a new package of that binary.
func pack(w *rig.World, kind, binary string) string {
	w.T.Helper()
	dist := filepath.Join(w.Root, "dist")
	build(w, kind, binary, "linux/"+runtime.GOARCH, version, dist)
	files, _ := filepath.Glob(dist + "/*")
	if len(files) != 1 {
		w.T.Fatalf("want one package, got %q", files)
	}
	return files[0]
}

// firstSteps goes from doctor to an applied patch, with the locum in bin.
func firstSteps(w *rig.World, bin string) {
	w.T.Helper()
	w.Env["PATH"] += ":" + bin
	locum := bin + "/locum"
	w.Run(locum, "demo").Want(0, "verified")
	w.Run(locum, "doctor").Want(0, "✓ seal", "✓ inside", "✓ checks")
	w.Run(locum, "run", "--command", "echo two > a.txt").Want(0, "patch_ready, verified")
	w.Run(locum, "apply", "last").Want(0)
	w.Sh("grep two a.txt")
	w.Run(locum, "undo").Want(0)
}

// setUpPi gives Pi a model that delegates when it is the host, and fixes the file when it is the delegate.
func setUpPi(w *rig.World) {
	model.Start(w.T, func(r model.Request) model.Reply {
		switch {
		case len(r.Results) > 0:
			return model.Say(r.Result() + " Done.")
		case strings.Contains(r.Prompt(), "# Task"):
			return model.Shell("echo two > a.txt")
		}
		return model.Call("locum_delegate", model.Args{"engine": "pi", "task": "Write two."})
	}).Setup(w, "pi")
}

func delegateFromPi(w *rig.World) {
	w.T.Helper()
	w.Run("pi", "-p", "Hand it over.").Want(0, "patch_ready", "verified", "a.txt")
}

// dpkg works on a scratch root. The package's scripts see the world's PATH, and never load a profile under such a root.
func dpkg(w *rig.World, root string, args ...string) {
	w.T.Helper()
	w.Write(root+"/var/lib/dpkg/", "")
	flags := []string{
		"PATH=" + w.Bin + ":/usr/sbin:/usr/bin:/sbin:/bin", "dpkg", "--root", root, "--log", root + "/log",
		"--force-script-chrootless,not-root,depends,unsafe-io",
	}
	w.Run("env", append(flags, args...)...).Want(0)
}

func TestDebianPackage(t *testing.T) {
	w := newWorld(t, "dpkg")
	root := w.Root + "/system"
	dpkg(w, root, "--install", pack(w, "deb", rig.Tool(t, "locum")))
	firstSteps(w, root+"/usr/bin")
	setUpPi(w)
	w.Run(root+"/usr/bin/locum", "install", "pi").Want(0)
	delegateFromPi(w)
}

func TestTheAppArmorProfileIsEnabledOnlyWhereItIsUnderstood(t *testing.T) {
	const shipped = "/usr/share/locum/apparmor-profile"
	for name, c := range map[string]struct {
		parserCode int
		own, want  string
	}{
		"AppArmor 4":                    {want: shipped},
		"AppArmor 3":                    {parserCode: 1},
		"an administrator has one, too": {own: "profile locum {}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "dpkg")
			w.Write(w.Bin+"/apparmor_parser", fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --skip-kernel-load ] && exit %d\n", c.parserCode))
			w.Write(w.Root+"/small", "#!/bin/sh\n")
			root := w.Root + "/system"
			enabled := root + "/etc/apparmor.d/locum"
			w.Write(root+"/etc/apparmor.d/", "")
			if c.own != "" {
				w.Write(enabled, c.own)
			}
			deb := pack(w, "deb", w.Root+"/small")
			// The second time is an upgrade.
			for range 2 {
				dpkg(w, root, "--install", deb)
				if target, _ := os.Readlink(enabled); target != c.want {
					t.Errorf("the profile leads to %q, want %q", target, c.want)
				}
			}
			w.Sh("grep 'profile locum /usr/bin/locum ' " + root + shipped + " && grep -x 'Version: 1.2.3~rc.1' " + root + "/var/lib/dpkg/status")

			dpkg(w, root, "--remove", "locum")
			_, err := os.Lstat(enabled)
			if stays := err == nil; stays != (c.own != "") || stays && w.Read(enabled) != c.own {
				t.Errorf("after removal, a profile is there: %t", stays)
			}
		})
	}
}

func TestNpmPackage(t *testing.T) {
	w := newWorld(t, "npm")
	w.Env["npm_config_offline"] = "true"
	tarball := pack(w, "npm", rig.Tool(t, "locum"))

	// As a Pi package it works with no locum on PATH.
	setUpPi(w)
	w.Run("pi", "install", "npm:locum@file:"+tarball).Want(0)
	delegateFromPi(w)

	w.Run("npm", "install", "--global", "--prefix", w.Home+"/npm", tarball).Want(0)
	firstSteps(w, w.Home+"/npm/bin")
}

// homebrew stands in for the words of Homebrew's that the formula uses, and prints each download.
const homebrew = `class Formula
  class << self
    %i[desc homepage version license].each { |word| define_method(word) { |_| } }
    %i[on_macos on_linux on_arm on_intel].each { |word| define_method(word) { |&block| print word, " "; block.call } }
    def url(value) = print(value, " ")
    def sha256(value) = puts(value)
    def test = nil
  end
end
load ARGV[0]
`

func TestTheFormulaNamesEachArchiveWithItsChecksum(t *testing.T) {
	w := newWorld(t, "ruby", "tar", "gzip")
	dist := w.Root + "/dist"
	w.Write(w.Root+"/small", "#!/bin/sh\necho unpacked\n")
	var want strings.Builder
	for _, c := range []struct{ os, arch, blocks string }{
		{"darwin", "arm64", "on_macos on_arm"}, {"darwin", "amd64", "on_intel"}, {"linux", "amd64", "on_linux on_intel"},
	} {
		build(w, "archive", w.Root+"/small", c.os+"/"+c.arch, version, dist)
		file := fmt.Sprintf("locum_%s_%s_%s.tar.gz", version, c.os, c.arch)
		fmt.Fprintf(&want, "%s https://example.com/v1/%s %x\n", c.blocks, file, sha256.Sum256([]byte(w.Read(dist+"/"+file))))
	}
	build(w, "homebrew", version, dist, "https://example.com/v1/")
	if got := w.Run("ruby", "-e", homebrew, dist+"/locum.rb").Want(0).Stdout; got != want.String() {
		t.Errorf("got:\n%swant:\n%s", got, &want)
	}
	w.Run("sh", "-c", "cd "+dist+" && tar xzf *linux_amd64.tar.gz && */locum").Want(0, "unpacked")
}
