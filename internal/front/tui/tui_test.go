package tui

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/seeded"
)

func TestArrange(t *testing.T) {
	now := time.Now()
	team := map[string]string{"team": "goal"}
	runs := []record.Result{
		{ID: "applied", Status: record.PatchReady, Ended: now, Applied: now},
		{ID: "part2", Status: record.Running, Labels: team},
		{ID: "review", Status: record.Success, AnswerOnly: true, Ended: now},
		{ID: "part1", Status: record.PatchReady, Ended: now, Labels: team},
		{ID: "turn2", Status: record.NeedsReview, Thread: "turn1", Ended: now},
		{ID: "turn1", Status: record.ChecksFailed, Thread: "turn1", Ended: now},
		{ID: "forgotten", Status: record.PatchReady, Ended: now.Add(-2 * attentionSpan)},
	}
	var got []string
	for _, r := range arrange(runs, map[string]string{"review": "turn2"}, now) {
		got = append(got, fmt.Sprintf("%s/%s/%t", r.section, r.run.ID, r.nested))
	}
	want := []string{
		"Needs you/turn2/false", "Needs you/review/true", "Needs you/turn1/true",
		"Working/part2/false", "Working/part1/true",
		"Done/applied/false", "Done/forgotten/false",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

const twoFiles = `diff --git a/a b.go b/a b.go
index 1..2 100644
--- a/a b.go
+++ b/a b.go
@@ -1,1 +1,1 @@
--- old
+++ new
@@ -20,1 +30,2 @@
 same
+more
diff --git "a/\303\251_test.go" "b/\303\251_test.go"
new file mode 100644
--- /dev/null
+++ "b/\303\251_test.go"
@@ -0,0 +1,1 @@
+test
`

func TestTestEditsComeFirstWhenTheyNeedReview(t *testing.T) {
	var got []string
	for _, line := range newDiff(twoFiles, record.Result{Status: record.NeedsReview, TestEdits: []string{"é_test.go"}}).lines {
		got = append(got, fmt.Sprint(line.number, " ", line.text))
	}
	want := []string{
		"0 Test edits", "0 é_test.go", "0 new file mode 100644", "0 @@ -0,0 +1,1 @@", "1 test", "0 ",
		"0 Code", "0 a b.go", "0 @@ -1,1 +1,1 @@", "1 -- old", "1 ++ new", "0 @@ -20,1 +30,2 @@", "30 same", "31 more",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestPicks(t *testing.T) {
	second := []record.Pick{{Path: "a b.go", Hunks: []string{"@@ -20,1 +30,2 @@"}}}
	// The numbers are the lines at which the key is pressed: 0 is the first file, and 1 and 4 are its hunks.
	for name, c := range map[string]struct {
		at   []int
		want []record.Pick
	}{
		"a line picks its hunk":      {[]int{6}, second},
		"a file":                     {[]int{0}, []record.Pick{{Path: "a b.go"}}},
		"a file without one hunk":    {[]int{0, 1}, second},
		"a hunk, and its file twice": {[]int{1, 0, 0}, nil},
		"a new file only whole":      {[]int{11}, []record.Pick{{Path: "é_test.go"}}},
	} {
		d := newDiff(twoFiles, record.Result{})
		for _, line := range c.at {
			d.cursor = line
			d.toggle()
		}
		if got := d.picks(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestEveryPieceOfAQuotationIsInertAndBehindTheBar(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word", " ", "\t", "\n", "\r", "宽", "│", "-", "\x1b[2J", "\u202e", strings.Repeat("x", 50)})
	seeded.Check(t, func(t *rapid.T) {
		m := &model{width: rapid.IntRange(leastWidth, 90).Draw(t, "width")}
		for _, line := range m.quote(strings.Join(rapid.SliceOf(pieces).Draw(t, "words"), "")) {
			if !strings.HasPrefix(line, " │ ") || strings.ContainsAny(line, "\x1b\r\n\t\u202e") || ansi.StringWidth(strings.TrimRight(line, " ")) > m.width {
				t.Fatalf("bad line %q", line)
			}
		}
	})
}

func FuzzDiff(f *testing.F) {
	f.Add(twoFiles)
	f.Add("diff --git \n@@\n\x1b[2J\nGIT binary patch\n")
	f.Fuzz(func(t *testing.T, patch string) {
		d := newDiff(patch, record.Result{})
		if d == nil {
			return
		}
		m := &model{width: 120, open: &detail{diff: d}}
		for _, line := range m.drawDiff(100) {
			if strings.ContainsAny(line, "\x1b\r\n") {
				t.Errorf("this line is not inert: %q", line)
			}
		}
	})
}

func TestDifferences(t *testing.T) {
	for _, c := range []struct{ before, after, removed, added string }{
		{"want 499 here", "want 490 here", "499", "490"},
		{"call(a)", "call(a, b)", "a", "a, b"},
		{"name = 宽 + 1", "name = 宾 + 1", "宽", "宾"},
		{"nothing is shared;", "all differs;", "", ""},
	} {
		inBefore, inAfter := differences(c.before, c.after)
		if removed, added := c.before[inBefore.from:inBefore.to], c.after[inAfter.from:inAfter.to]; removed != c.removed || added != c.added {
			t.Errorf("%q to %q: got %q and %q", c.before, c.after, removed, added)
		}
	}
}

func TestTheCursorAndCommentsStayWithTheirLinesInALiveDiff(t *testing.T) {
	d := &detail{diff: newDiff(twoFiles, record.Result{})}
	d.diff.cursor = 6
	more := d.diff.here()
	m := &model{open: d, comments: map[string][]comment{"": {{index: 6, line: more}, {index: 3, line: d.diff.lines[3]}}}}
	m.setDiff(d, newDiff(strings.Replace(twoFiles, "+++ new\n", "+one\n+two\n", 1), record.Result{}), nil)
	if comments := m.comments[""]; d.diff.here().text != "more" || comments[0].index != 7 || comments[1].index != -1 {
		t.Errorf("the cursor is at %q, and the comments are %+v", d.diff.here().text, comments)
	}
}
