package workspace_test

import (
	"testing"

	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/repo/workspace"
)

const withDependency = repo + "w .gitignore '*.log'; w .git/info/exclude node_modules; w node_modules/x/i.js 1; w data.log 1; commit"

// fingerprint mirrors the project, once its stamps can be trusted.
func (r *rig) fingerprint(o workspace.MirrorOptions) string {
	r.Helper()
	age()
	r.mirror(o)
	sum, err := r.Fingerprint()
	check(r, err)
	return sum
}

// liveFingerprint looks at the project, and copies nothing.
func (r *rig) liveFingerprint(o workspace.MirrorOptions) string {
	r.Helper()
	project, err := workspace.Find(r.live)
	check(r, err)
	sum, err := r.LiveFingerprint(r.Context(), project, o)
	check(r, err)
	return sum
}

// second returns a rig for the same project in another slot.
func (r *rig) second() *rig {
	r.Helper()
	slot, err := r.pool.Acquire(r.Context(), workspace.AcquireOptions{})
	check(r, err)
	r.Cleanup(func() { _ = slot.Abandon() })
	return &rig{T: r.T, Slot: slot, dir: r.dir, live: r.live, pool: r.pool}
}

func TestFingerprintFollowsTheBase(t *testing.T) {
	t.Parallel()
	for script, matters := range map[string]bool{
		"true":                                false,
		"touch a":                             false,
		"w other.log x; w data.log 2":         false,
		"w a changed":                         true,
		"chmod +x a":                          true,
		"mv a b":                              true,
		"mv a d/a":                            true,
		"rm a":                                true,
		"mkdir empty":                         true,
		"w node_modules/x/i.js 2":             true,
		"git commit -q --allow-empty -m more": true,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, withDependency)
			o := workspace.MirrorOptions{Relocated: true}
			before := r.fingerprint(o)
			sh(t, r.live, script)
			live := r.liveFingerprint(o)
			after := r.fingerprint(o)
			if live != "" || script == "true" {
				equal(t, "without a copy", live, after)
			}
			if changed := after != before; changed != matters {
				t.Errorf("the fingerprint changed: %t", changed)
			}
			equal(t, "in a new slot", r.second().fingerprint(o), after)
		})
	}
}

func TestFingerprintCoversIncludedFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t, withDependency)
	including := workspace.MirrorOptions{Include: []string{"data.log"}}
	without := r.fingerprint(workspace.MirrorOptions{})
	with := r.fingerprint(including)
	sh(t, r.live, "w data.log 2")
	if edited := r.fingerprint(including); with == without || edited == with {
		t.Errorf("without the file: %s, with it: %s, edited: %s", without, with, edited)
	}
}

func TestFingerprintOfAPlainFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, "w a 1; ln -s a l")
	equal(t, "in a new slot", r.second().fingerprint(workspace.MirrorOptions{}), r.fingerprint(workspace.MirrorOptions{}))
}

func TestFingerprintCountsOnlyTheResultOfAPatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, withDependency)
	plain := r.fingerprint(workspace.MirrorOptions{})
	const edit = "w a patched; w n/m new; ln -s a l; rm -r d"
	sh(t, r.Tree, edit)
	under := workspace.MirrorOptions{Under: []*patch.Patch{r.capture().Patch}}

	patched := r.fingerprint(under)
	if patched == plain {
		t.Error("the patch does not count")
	}
	equal(t, "of the project, in a slot that holds the patch", r.liveFingerprint(workspace.MirrorOptions{}), "")
	equal(t, "in a new slot", r.second().fingerprint(under), patched)
	sh(t, r.live, edit)
	equal(t, "with the same edit in the project", r.fingerprint(workspace.MirrorOptions{}), patched)
}

func TestTheBytecodeOfPackagesIsNoPartOfTheFingerprint(t *testing.T) {
	t.Parallel()
	r := newRig(t, repo+"w .git/info/exclude .venv; w .venv/lib/site-packages/m.py 1")
	before := r.fingerprint(workspace.MirrorOptions{})
	sh(t, r.live, "w .venv/lib/site-packages/__pycache__/m.pyc compiled")
	equal(t, "of the project", r.liveFingerprint(workspace.MirrorOptions{}), before)
	equal(t, "of a new copy", r.fingerprint(workspace.MirrorOptions{}), before)
	equal(t, "the copy's bytecode", sh(t, r.Tree, "cat .venv/lib/site-packages/__pycache__/m.pyc"), "compiled")
}
