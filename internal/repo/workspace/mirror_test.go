package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
)

func (r *rig) mtime(name string) time.Time {
	info, err := os.Lstat(filepath.Join(r.Tree, name))
	check(r, err)
	return info.ModTime()
}

func TestWarmRunCopiesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+module+"w .gitignore node_modules; w node_modules/m js; w c old; commit; touch -t 200001010000 a c; git status -s")
	age()
	r.mirror(workspace.MirrorOptions{})
	before := map[string]time.Time{}
	for name := range r.seen() {
		before[name] = r.mtime(name)
	}
	// Edits that keep the size and the mtime.
	sh(t, r.live, "w a 111; touch -t 200001010000 a")
	sh(t, r.Tree, "touch -r c ../stamp; w c new; touch -r ../stamp c")
	equal(t, "patch", summary(r.capture().Patch), "c")
	r.mirror(workspace.MirrorOptions{})
	for name, was := range before {
		if newer := r.mtime(name).After(was); newer != (name == "a" || name == "c") || time.Since(was) > time.Hour {
			t.Errorf("%s had mtime %v and has %v", name, was, r.mtime(name))
		}
	}
	// diff-files trusts stat data alone, so it lists every file that git status would have to read.
	equal(t, "stale entries", sh(t, r.Tree, "git diff-files --name-only; git -C sub diff-files --name-only"), "a")
}

func TestRulesChangeBetweenRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"w d/e/secret x; w d/e/f x")
	for _, step := range [][2]string{
		{":", "a d/b d/e/f d/e/secret"},
		{"w .git/info/exclude secret", "a d/b d/e/f"},
		{"git add -f d/e/secret", "a d/b d/e/f d/e/secret"},
		{"git rm -q --cached d/e/secret; w d/.gitignore e/", "a d/.gitignore d/b"},
		{"w d/.gitignore f", "a d/.gitignore d/b"},
		{"git init -q d/e", "a d/.gitignore d/b d/e/f d/e/secret"},
		{"rm -rf d/e/.git", "a d/.gitignore d/b"},
		{"rm -rf .git d/.gitignore", "a d/b d/e/f d/e/secret"},
		{"git init -q --object-format=sha256; w .gitignore d", ".gitignore a"},
	} {
		sh(t, r.live, step[0])
		age()
		r.mirror(workspace.MirrorOptions{})
		base := r.seen()
		equal(t, "after "+step[0], names(base), step[1])
		sh(t, r.Tree, "git status -s; rm -r a d 2>/dev/null || true")
		patched(t, base, r.capture().Patch)
		r.reset(nil)
	}
}

func TestProductsLookOlderThanSources(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"w z.o stale")
	if r.mirror(workspace.MirrorOptions{}); !r.mtime("a").After(r.mtime("z.o")) {
		t.Error("a product that no rule ignores looks up to date")
	}
	sh(t, r.Tree, "w zbuilt product; w a broken; touch -t 200001010000 a")
	p, last := r.capture().Patch, r.mtime("zbuilt")
	r.reset(p)
	if !r.mtime("a").After(r.mtime("zbuilt")) || r.mtime("zbuilt").Before(last) {
		t.Errorf("source %v, product %v, delegate's last write %v", r.mtime("a"), r.mtime("zbuilt"), last)
	}
	last = r.mtime("a")
	if r.reset(nil); r.mtime("a").Before(last) {
		t.Errorf("a file that was put back has the old mtime %v", r.mtime("a"))
	}
}

func TestNoInodeIsSharedWithTheProject(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"git gc -q; w .gitignore node_modules; w node_modules/m js; commit")
	snapshot := r.mirror(workspace.MirrorOptions{})
	equal(t, "hard links in the tree", sh(t, r.Tree, "find . -type f -links +1"), "")
	equal(t, "head", snapshot.Head, sh(t, r.live, "git rev-parse HEAD"))
	// With the project hidden, git needs nothing but the tree and Snapshot.Read.
	equal(t, "object folders", sh(t, r.Tree, fmt.Sprintf("git count-objects -v | grep ^alternate | grep -vcF %q || true", snapshot.Read[0]+"/")), "0")
	sh(t, r.Tree, fmt.Sprintf("mv %q %[1]q.away; git fsck; git log -p", r.live))
}

func TestStoreDoesNotGrow(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"git gc -q")
	var counts []string
	for i := range 3 {
		sh(t, r.live, fmt.Sprintf("w a %d; commit; git gc -q; w u draft%[1]d", i))
		snapshot := r.mirror(workspace.MirrorOptions{})
		counts = append(counts, sh(t, snapshot.Read[0], "find . -type f | wc -l"))
	}
	equal(t, "files in the store", counts[2], counts[0])
}

func TestReleaseDropsBuildOutput(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"w .gitignore target")
	r.mirror(workspace.MirrorOptions{})
	r.reset(nil)
	sh(t, r.Tree, "w d/target/big x")
	check(t, r.Release())
	equal(t, "files", names(r.seen()), ".gitignore a d/b")
}

func TestRelocation(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+`ln -s "$PWD/a" inside; ln -s "$PWD-2/a" outside; w note "$PWD"; w .gitignore node_modules; commit; S=.venv/lib/site-packages
		for f in .venv/pyvenv.cfg .venv/bin/pytest $S/p.pth $S/__editable___p_finder.py $S/p.dist-info/direct_url.json node_modules/.bin/x $S/plain.py
		do w $f "file://$PWD/d $PWD-2 /x$PWD '$PWD'"; done; printf '\0%s' "$PWD" >.venv/bin/python; ln -s "$PWD/d" node_modules/d`)
	age()
	r.mirror(workspace.MirrorOptions{Relocated: true})
	spell := strings.NewReplacer(r.Tree, "TREE", r.live, "LIVE", "100644 ", "", "120000 ", "-> ", "\n", "").Replace
	const moved, unmoved = "file://TREE/d LIVE-2 /xLIVE 'TREE'", "file://LIVE/d LIVE-2 /xLIVE 'LIVE'"
	verify := func(want map[string]string) {
		t.Helper()
		seen := r.seen()
		for name, content := range want {
			equal(t, name, spell(seen[name]), content)
		}
	}
	const site = ".venv/lib/site-packages/"
	want := map[string]string{
		".venv/pyvenv.cfg": moved, ".venv/bin/pytest": moved, site + "p.pth": moved, site + "__editable___p_finder.py": moved,
		site + "p.dist-info/direct_url.json": moved, "node_modules/.bin/x": moved, site + "plain.py": unmoved, ".venv/bin/python": "\x00LIVE",
		"node_modules/d": "-> TREE/d", "inside": "-> TREE/a", "outside": "-> LIVE-2/a", "note": "LIVE",
	}
	verify(want)
	sh(t, r.Tree, `rm -r .venv; ln -sf "$PWD/d/b" inside`)
	p := r.capture().Patch
	equal(t, "patch", summary(p), "inside")
	equal(t, "images", spell(image(t, p, p.Changes[0].Old)+" "+image(t, p, p.Changes[0].New)), "-> LIVE/a -> LIVE/d/b")
	r.reset(p)
	verify(map[string]string{"inside": "-> TREE/d/b"})
	r.reset(nil)
	verify(want)
	r.mirror(workspace.MirrorOptions{})
	verify(map[string]string{"inside": "-> LIVE/a", site + "p.pth": unmoved})
}

func TestPatchesUnderTheBase(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"w e/f x; w g x; w x.log kept; commit; w y.log untracked")
	age()
	r.mirror(workspace.MirrorOptions{})
	project := r.seen()
	sh(t, r.Tree, "w a first; rm -r d e g; w e file; w g/h x; w n/m new; ln -s a l; w .gitignore '*.log'")
	first := r.capture().Patch

	r.mirror(workspace.MirrorOptions{Under: []*patch.Patch{first}})
	base := r.seen()
	sameFiles(t, "base", base, patched(t, project, first))
	sh(t, r.Tree, "w a second; w n/m second; w z.log ignored")
	second := r.capture().Patch
	equal(t, "patch", summary(second), "a n/m")
	both := patched(t, base, second)
	r.reset(nil)
	sameFiles(t, "base after Reset", r.seen(), base)

	r.mirror(workspace.MirrorOptions{Under: []*patch.Patch{first, second}})
	sameFiles(t, "base of two", r.seen(), both)
	r.mirror(workspace.MirrorOptions{})
	sameFiles(t, "the next run", r.seen(), project)

	sh(t, r.live, "w a clash")
	_, err := r.tryMirror(workspace.MirrorOptions{Under: []*patch.Patch{first}})
	if conflict, ok := errors.AsType[*patch.ConflictError](err); !ok || fmt.Sprint(conflict.Paths) != "[a]" {
		t.Fatalf("got %v, want a conflict in a", err)
	}
}

func TestResetNeverWritesThroughALinkOrIntoGit(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+`ln -s "$PWD/d" link`)
	r.mirror(workspace.MirrorOptions{})
	for name, want := range map[string]string{"link/b": "exists", ".git/config": ".git"} {
		b, err := patch.NewBuilder(t.TempDir())
		check(t, err)
		img, err := b.Store(patch.Regular, strings.NewReader("bad"))
		check(t, err)
		p, err := b.Finish(t.Context(), []patch.Change{{Path: name, New: img}})
		if err == nil {
			err = r.Reset(t.Context(), p)
		}
		wantMessage(t, err, want)
	}
	equal(t, "the link's target", sh(t, r.live, "cat d/b"), "two")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"w .gitignore out; w out/x x")
	for _, path := range []string{"..", "../pool", "d/../../x", "/etc", ".git", "d/.GIT/config", "", "."} {
		_, err := r.tryMirror(workspace.MirrorOptions{Include: []string{path}})
		wantMessage(t, err, "inside the project")
	}
	p, err := workspace.Find(r.live + "/out")
	check(t, err)
	_, err = r.Mirror(t.Context(), p, workspace.MirrorOptions{})
	wantMessage(t, err, "out is ignored")
	sh(t, r.live, "w .git/index junk")
	_, err = r.tryMirror(workspace.MirrorOptions{})
	wantMessage(t, err, "git status")
}

func TestPoolInsideTheProject(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo)
	check(t, r.Release())
	var err error
	r.Slot, err = workspace.Pool{Dir: r.live + "/cache/pool"}.Acquire(t.Context(), workspace.AcquireOptions{Owner: "run"})
	check(t, err)
	r.mirror(workspace.MirrorOptions{Include: []string{"**"}})
	equal(t, "files", names(r.seen()), "a d/b")
}

func TestDamagedManifestIsRebuilt(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo)
	r.mirror(workspace.MirrorOptions{})
	r.Idle()
	sh(t, r.Tree, "w a more; w n new; printf x >>../../../manifest")
	_, err := r.Capture(t.Context(), t.TempDir())
	wantMessage(t, err, r.Tree)
	r.mirror(workspace.MirrorOptions{})
	sameFiles(t, "base", r.seen(), files(t, r.live, false))
}
