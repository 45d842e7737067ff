package gitindex_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/locum/locum/internal/repo/workspace/gitindex"
)

func sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// forms are scripts that leave an index of some form. "stage FILE..." adds entries without making files.
var forms = map[string]string{
	"version 2":  "git write-tree",
	"version 3":  "touch new; git add -N new; git update-index --skip-worktree d/7",
	"version 4":  "git update-index --index-version 4",
	"long names": "stage $(printf '%05000d' 1) $(printf '%0200d' 2); git update-index --index-version 4",
	"conflict":   `printf "100644 $blob 1\tc\n100644 $blob 3\tc\n" | git update-index --index-info`,
	"extensions": "git -c index.threads=2 -c index.recordEndOfIndexEntries=true update-index --untracked-cache --force-write-index",
	"split": `git config splitIndex.maxPercentChange 100; git update-index --split-index
		git update-index --force-remove $(seq -f d/%g 100 250); stage a/new d/1x; blob=$(echo 2 | git hash-object -w --stdin); stage d/9 d/299`,
}

func build(t testing.TB, format, form string) (dir string, read func(name string) (string, error)) {
	dir = t.TempDir()
	sh(t, dir, "git init -q --template= --object-format="+format+`; blob=$(echo 1 | git hash-object -w --stdin)
		stage() { printf "100644 $blob 0\t%s\n" "$@" | git update-index --index-info; }
		stage d.x d0 $(seq -f d/%g 300); `+form)
	return dir, func(name string) (string, error) {
		data, err := os.ReadFile(filepath.Join(dir, ".git", name))
		return string(data), err
	}
}

func TestGitReadsBackWhatItWrote(t *testing.T) {
	for name, form := range forms {
		for format, hashSize := range map[string]int{"sha1": 20, "sha256": 32} {
			t.Run(name+" "+format, func(t *testing.T) {
				t.Parallel()
				dir, read := build(t, format, form)
				const list = "git ls-files --stage -t"
				want := sh(t, dir, list)
				data, _ := read("index")
				x, err := gitindex.Parse(data, hashSize, read)
				if err != nil {
					t.Fatal(err)
				}
				var out strings.Builder
				if err := errors.Join(x.Encode(&out, hashSize), os.WriteFile(dir+"/.git/index", []byte(out.String()), 0o644)); err != nil {
					t.Fatal(err)
				}
				if got := sh(t, dir, "rm -f .git/sharedindex.*; git fsck >/dev/null 2>&1;"+list); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
				if strings.Contains(data, "TREE") != strings.Contains(out.String(), "TREE") {
					t.Error("the cached trees are lost")
				}
				below := x.All().Below("d")
				if i := below.Find("42", 0); i < 0 || x.Entries[i].Name != "d/42" || below.Find("0", -1) >= 0 || !below.Below("4").Empty() {
					t.Errorf("looking in d/ gives entry %d", i)
				}
			})
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"version 3", "version 4", "split"} {
		_, read := build(f, "sha1", "git read-tree --empty; stage d/7 d/100;"+forms[name])
		data, _ := read("index")
		shared := ""
		if _, err := gitindex.Parse(data, 20, func(name string) (_ string, err error) {
			shared, err = read(name)
			return shared, err
		}); err != nil {
			f.Fatal(err)
		}
		f.Add(data, shared)
	}
	f.Fuzz(func(t *testing.T, data, shared string) {
		x, err := gitindex.Parse(data, 20, func(string) (string, error) { return shared, nil })
		if err != nil {
			return
		}
		x.All().Below("d").Below("e").Find("7", 1)
		x.LeftOut("d/7")
		var out strings.Builder
		if err := x.Encode(&out, 20); err != nil {
			t.Fatal(err)
		}
		if again, err := gitindex.Parse(out.String(), 20, nil); err != nil || !reflect.DeepEqual(again, x) {
			t.Fatalf("%v became %v, %v", x, again, err)
		}
	})
}
