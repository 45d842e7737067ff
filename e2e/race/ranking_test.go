package race_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/race"
)

var noReview = []string{"--no-review"}

// sidesWithTheCode is a reviewer that prefers whichever patch it is told fails a test.
const sidesWithTheCode = `sed -n 's/^Patch \(.\) fails these new tests of patch \(.\): .*Slug.test_t[a-z]*$/RANKING: \1 > \2/p'`

func TestCandidatesTestEachOther(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := slugWorld(t, enforcer)
		before := rig.Digest(t, w.Project)
		r := raceOf(w.Locum(raceArgs(noReview, shallow, rightWithTest)...), 0)
		wantRanking(t, r, "command#2 disputed_tests", "command#1 disputed_tests")
		rig.Unchanged(t, w.Project, before)
		w.Locum("show", r.ID).Want(0, "TESTS OF command#2", "✗ fails 1 of 1", "command#1 fails test_slug.py::Slug.test_many")
		w.Locum("audit", r.Candidates[1].ID).Want(0)
	})
}

// bogus passes the project's test, and adds one that fails on the base and that only its own wrong code passes.
var bogus = shallow + " && " + addingTest("twice", `self.assertEqual(slug.slug("a  b"), "a--b")`)

func TestOneTestAgainstOnePatchGoesToTheReviewer(t *testing.T) {
	t.Parallel()
	w := slugWorld(t, "")
	out := w.Locum(raceArgs([]string{"--review-command", sidesWithTheCode}, bogus, right)...)
	r := raceOf(out, 0)
	wantRanking(t, r, "command#2 review", "command#1 review")
	if len(r.Warnings) > 0 {
		t.Errorf("the review has settled it, yet the warnings are %q", r.Warnings)
	}
}

func TestWithoutAReviewTheReportSaysThatTwoPatchesDisagree(t *testing.T) {
	t.Parallel()
	for name, rival := range map[string]string{"one has a test": right, "each has a test": rightWithTest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := slugWorld(t, "")
			r := raceOf(w.Locum(raceArgs(noReview, bogus, rival)...), 0)
			shown := w.Locum("show", r.ID).Want(0, "command#1 and command#2 disagree, and nothing shows which is right", "test_twice")
			if strings.Contains(shown.Stdout, "does better") {
				t.Errorf("the report claims too much: %s", shown)
			}
		})
	}
}

func TestATestThatPinsTheBugGoesToTheReviewer(t *testing.T) {
	t.Parallel()
	w := slugWorld(t, "")
	pinning := shallow + " && " + addingTest("tab", `self.assertEqual(slug.slug("a\tb"), "a\tb")`)
	r := raceOf(w.Locum(raceArgs([]string{"--review-command", sidesWithTheCode}, pinning, right)...), 0)
	wantRanking(t, r, "command#2 review", "command#1 review")
}

func TestATestThatNeedsItsAuthorsOwnNamesSaysNothing(t *testing.T) {
	t.Parallel()
	w := slugWorld(t, "")
	withHelper := right + ` && printf '\n\nLIMIT = 5\n\n\ndef words(text):\n    return text.split()\n' >> slug.py && ` +
		addingTest("words", `self.assertEqual(slug.words("a b"), ["a", "b"])`) + " && " +
		addingTest("limit", `self.assertEqual(vars(slug).get("LIMIT"), 5)`)
	r := raceOf(w.Locum(raceArgs(noReview, withHelper, right)...), 0)
	wantRanking(t, r, "command#2 size", "command#1 size")
	if x := r.CrossTests[0]; x.Silent != 2 || x.Passed != 0 || len(x.Failed) != 0 {
		t.Errorf("the cross test is %+v", x)
	}
}

func TestATestThatDoesNotBuildSaysNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"go"}, Env: map[string]string{"CGO_ENABLED": "0", "LOCUM_CHECK": "go test -vet=off"}, Files: map[string]string{
		"go.mod":       "module example.com/calc\n\ngo 1.21\n",
		"calc.go":      "package calc\n",
		"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestOld(t *testing.T) {}\n",
	}})
	withHelper := `printf 'func one() int { return 1 }\nfunc two() int { return 2 }\n' >> calc.go && ` +
		`echo 'func TestOne(t *testing.T) { _ = one() }' >> calc_test.go`
	r := raceOf(w.Locum(raceArgs(noReview, withHelper, "echo '// Nothing is needed.' >> calc.go")...), 0)
	wantRanking(t, r, "command#2 size", "command#1 size")
	if x := r.CrossTests[0]; x.Silent != 1 || len(x.Failed) != 0 {
		t.Errorf("the cross test is %+v", x)
	}
}

func TestCrossTestsRunOnTheSnapshotAlthoughTheUserEditsOn(t *testing.T) {
	t.Parallel()
	w := slugWorld(t, "")
	gate := w.Root + "/gate"
	w.Write(gate+"/", "")
	held := "; until [ -e " + gate + "/open ]; do sleep 0.05; done"
	otherTest := right + " && " + addingTest("edge", `self.assertEqual(slug.slug(" a"), "a")`)
	started := raceOf(w.Locum(raceArgs([]string{"--no-review", "-b", "--allow-read", gate}, shallow+held, rightWithTest+held, otherTest+held)...), 0)
	w.Write("test_slug.py", "raise SystemExit('the user is halfway through an edit')\n")
	w.Write(gate+"/open", "")

	r := raceOf(w.Locum("wait", "--json", started.ID), 0)
	wantRanking(t, r, "command#2 order", "command#3 order", "command#1 cross_tests")
	if got := r.Candidates[2].Standing.FailsTestsOf; !slices.Equal(got, []string{"command#2", "command#3"}) {
		t.Errorf("the shallow fix fails the tests of %q", got)
	}
}

func TestAPatchThatFixesATestWinsOnlyIfNoneIsVerified(t *testing.T) {
	t.Parallel()
	w := slugWorld(t, "")
	w.Sh(addingTest("many", `self.assertEqual(slug.slug("a   b"), "a-b")`))
	before := rig.Digest(t, w.Project)
	out := w.Locum(raceArgs([]string{"--no-review", "--apply"}, "echo '# later' >> slug.py", shallow)...)
	r := raceOf(out.Want(1, "the winner did not land, because it is no_regressions"), 1)
	wantRanking(t, r, "command#2 verdict", "command#1 verdict")
	if r.Winner == nil || r.Candidates[0].Standing.Merit != race.FixesTests || r.Candidates[1].Standing.Merit != race.FixesNothing {
		t.Errorf("the race:\n%s", out)
	}
	rig.Unchanged(t, w.Project, before)
}

func TestEqualPatchesAreReviewedOnce(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	// The reviewer repeats its prompt, and prefers the longer patch.
	reviewer := `p=$(cat); echo "$p"; if echo "$p" | sed '/Patch B/q' | grep -q +two; then echo 'RANKING: A > B'; else echo 'RANKING: B > A'; fi`
	r := raceOf(w.Locum(raceArgs([]string{"--review-command", reviewer}, "echo one > a.txt", "printf 'one\\n' > a.txt", "printf 'one\\ntwo\\n' > a.txt")...), 0)
	wantRanking(t, r, "command#3 review", "command#1 review", "command#2 same_patch")
	if n := strings.Count(r.Review.Answer, "=== Patch"); n != 2 {
		t.Errorf("the reviewer was shown %d patches:\n%s", n, r.Review.Answer)
	}

	same := raceOf(w.Locum(raceArgs([]string{"--review-command", reviewer, "-n", "2"}, "echo one > a.txt")...), 0)
	if same.Review != nil || same.Winner == nil {
		t.Errorf("a race of equal patches has the review %v and the winner %v", same.Review, same.Winner)
	}
}

func TestSizeDecidesWhenTheReviewerFails(t *testing.T) {
	t.Parallel()
	w := plainWorld(t)
	for _, reviewer := range []string{"exit 1", "echo 'RANKING: A'"} {
		out := w.Locum(raceArgs([]string{"--review-command", reviewer}, "printf 'one\\ntwo\\n' > a.txt", "echo one > a.txt")...)
		wantRanking(t, raceOf(out.Want(0, "no review ranked the best patches"), 0), "command#2 size", "command#1 size")
	}
}

func TestARaceHasOneSnapshotAndOneBasePass(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		// On the host's network, a base pass is shared only within a group.
		for _, network := range []string{"private", "host"} {
			w, basePasses := countingWorld(t, enforcer, "true")
			r := raceOf(w.Locum(raceArgs([]string{"--no-review", "--network", network}, "exit 1", "touch patched-a", "touch patched-b", "touch patched-c")...), 0)
			if n := basePasses(); n != 1 {
				t.Errorf("with the network %s, the base pass ran %d times", network, n)
			}
			for _, c := range r.Candidates {
				if c.BaseFingerprint == "" || c.BaseFingerprint != r.Candidates[0].BaseFingerprint {
					t.Errorf("%s has the base %q", c.Label, c.BaseFingerprint)
				}
			}
		}
	})
}
