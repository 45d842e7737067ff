package sandbox_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox"
	"github.com/locum/locum/internal/util/launch"
)

// BenchmarkRun measures a box's whole life around a program that does nothing.
func BenchmarkRun(b *testing.B) {
	b.Setenv("HOME", b.TempDir())
	benchmark(b, sandbox.Policy{Project: b.TempDir(), Workspace: b.TempDir(), Cache: b.TempDir()})
}

func benchmark(b *testing.B, p sandbox.Policy) {
	b.Helper()
	for _, e := range available(sandbox.Off) {
		b.Run(string(e), func(b *testing.B) {
			for b.Loop() {
				box, err := sandbox.New(e, p)
				if err != nil {
					b.Fatal(err)
				}
				if code, err := launch.Run(b.Context(), box, launch.Command{Path: "true"}); code != 0 || err != nil {
					b.Fatal(code, err)
				}
				if err := box.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkLivedInHome is BenchmarkRun for a user with several toolchains, their settings, and a hundred programs of their own.
func BenchmarkLivedInHome(b *testing.B) {
	home := b.TempDir()
	names := strings.Fields(`.nvm/versions/node/v1/bin/node .pyenv/shims/python .cargo/bin/cargo .cargo/credentials.toml .rustup/settings.toml
		go/bin/gopls .gitconfig .npmrc .claude.json .ssh/key .local/lib/a src/app/go.mod .cache/work/go.mod`)
	for i := range 100 {
		names = append(names, ".local/bin/tool"+strconv.Itoa(i))
	}
	for _, name := range names {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"), 0o755)); err != nil {
			b.Fatal(err)
		}
	}
	b.Setenv("HOME", home)
	b.Setenv("PATH", strings.ReplaceAll("~/.nvm/versions/node/v1/bin:~/.pyenv/shims:~/.cargo/bin:~/go/bin:~/.local/bin:/usr/bin:/bin", "~", home))
	benchmark(b, sandbox.Policy{Project: home + "/src/app", Workspace: home + "/.cache/work", Cache: b.TempDir()})
}
