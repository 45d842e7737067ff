package bench_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/e2e/rig"
)

// tree is a repository to run on. It is made once, and kept under LOCUM_BENCH_DIR.
type tree struct {
	name, title string
	fill        func(b *testing.B, dir string)
	// targeted trees are those that the speed targets are set for.
	targeted bool
}

func trees() []tree {
	return []tree{
		{name: "small", title: "Small", fill: sources(50, 1)},
		{name: "small10", title: "Small × 10", fill: sources(500, 2)},
		{name: "go", title: "Go's source", fill: goSource, targeted: true},
		{name: "linux", title: "Linux's source", fill: linuxSource, targeted: true},
		{name: "deep", title: "40 folders deep", fill: sources(2000, 40)},
		{name: "deep10", title: "40 folders deep × 10", fill: sources(20_000, 40)},
		{name: "binaries", title: "100 MB of binaries", fill: binaries(10)},
		{name: "binaries10", title: "1 GB of binaries", fill: binaries(100)},
	}
}

func named(name string) tree {
	for _, t := range trees() {
		if t.name == name {
			return t
		}
	}
	panic(name)
}

// edit is the one-line task. Every tree has this file.
const edit = "echo edited >>edit.txt"

// open returns a world that works in the tree, and the tree's description.
func (t tree) open(b *testing.B) (*rig.World, string) {
	dir := filepath.Join(cmp.Or(os.Getenv("LOCUM_BENCH_DIR"), "/var/tmp/locum-bench"), t.name)
	w := rig.New(b, rig.Options{Tools: []string{"agy", "sync"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}})
	w.Dir = dir
	if _, err := os.Stat(dir + ".ready"); err != nil {
		must(b, cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)))
		t.fill(b, dir)
		write(b, filepath.Join(dir, "edit.txt"), []byte("one\n"))
		shell(b, dir, `git init -q -b main && git add -A -f -- . ':!node_modules' && git -c user.name=bench -c user.email=bench@locum.invalid -c gc.auto=0 commit -qm all && git gc -q`)
		write(b, dir+".ready", nil)
	}
	// An interrupted benchmark may have left its edits.
	w.Sh("git checkout -qf main && git worktree prune && git status -s && sync")
	return w, fmt.Sprintf("%s, %s files", t.title, humanize.Comma(int64(strings.Count(w.Git("ls-files"), "\n")+1)))
}

func sources(files, depth int) func(*testing.B, string) {
	return func(b *testing.B, dir string) {
		for i := range files - 1 {
			// Five files a folder, in chains as deep as asked.
			folder := i / 5
			path := fmt.Sprintf("%s/p%d%s/f%d.txt", dir, folder/depth, strings.Repeat("/sub", folder%depth), i)
			write(b, path, []byte(strings.Repeat(fmt.Sprintf("line of file %d\n", i), 200)))
		}
	}
}

func binaries(megabytes int) func(*testing.B, string) {
	return func(b *testing.B, dir string) {
		sources(40, 1)(b, dir)
		noise, data := rand.NewChaCha8([32]byte{}), make([]byte, megabytes*1e6)
		for i := range 10 {
			_, _ = noise.Read(data) // it never fails
			write(b, fmt.Sprintf("%s/assets/%d.bin", dir, i), data)
		}
	}
}

func goSource(b *testing.B, dir string) {
	shell(b, dir, `cp -RL "$(go env GOROOT)/." . && chmod -R u+w . && rm -rf bin pkg`)
}

func linuxSource(b *testing.B, dir string) {
	archives, _ := filepath.Glob("/usr/src/linux-source-*.tar.xz")
	if len(archives) == 0 {
		b.Skip("install Debian's linux-source package")
	}
	// Debian's copy ignores everything at the top.
	shell(b, dir, "tar -xf "+rig.Quote(archives[0])+` --strip-components=1 && sed -i '\|^/\*$|d' .gitignore`)
}

// monorepo has at least so many files in node_modules: the packages that the tests install, as often as it takes.
func monorepo(files int) tree {
	return tree{name: fmt.Sprint("monorepo", files), title: "JavaScript monorepo", fill: func(b *testing.B, dir string) {
		sources(500, 2)(b, filepath.Join(dir, "packages"))
		write(b, filepath.Join(dir, ".gitignore"), []byte("node_modules\n"))
		pi, err := filepath.EvalSymlinks(rig.Tool(b, "pi"))
		must(b, err)
		installed, _, _ := strings.Cut(pi, "/node_modules/")
		// The agents' own executables, of hundreds of MB, are no typical dependency.
		shell(b, dir, fmt.Sprintf(`into=node_modules; until [ "$(find node_modules -type f | wc -l)" -ge %d ]; do
			mkdir -p $into; (cd %s/node_modules && find . -type f -size -2048k | head -n $((%[1]d - $(find %[3]s -type f | wc -l) + 1000)) | tar -cf - -T -) | tar -xf - -C $into
			into=$into/nested/node_modules; done`, files, rig.Quote(installed), rig.Quote(dir)))
	}}
}

func write(b *testing.B, path string, data []byte) {
	must(b, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)))
}

// shell runs a line with the machine's own PATH and no time limit.
func shell(b *testing.B, dir, line string) {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
