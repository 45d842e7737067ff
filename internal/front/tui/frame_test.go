package tui

import (
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/seeded"
)

// harmlessKeys are those that start nothing and change nothing, since "y" is not among them.
func harmlessKeys() []tea.KeyPressMsg {
	keys := []tea.KeyPressMsg{
		{Code: tea.KeyEnter}, {Code: tea.KeyEscape}, {Code: tea.KeyTab}, {Code: tea.KeyPgDown}, {Code: tea.KeyLeft},
		{Code: tea.KeyRight}, {Code: tea.KeyBackspace}, {Code: tea.KeySpace, Text: " "},
	}
	for _, letter := range "jkgG[]{}125555cabdx/?q宽" {
		keys = append(keys, tea.KeyPressMsg{Code: letter, Text: string(letter)})
	}
	return keys
}

func TestEveryFrameFitsItsWindowAndIsInert(t *testing.T) {
	const hostile = "宽宽 \x1b]0;title\a \x1b[2J\u202e"
	patch := filepath.Join(t.TempDir(), "patch.diff")
	if err := os.WriteFile(patch, []byte(twoFiles+"+\t\""+strings.Repeat(hostile, 9)+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	core := run.New(config.Paths{Store: t.TempDir()}, nil)
	runs := []record.Result{
		{ID: "one", Name: "宽宽宽", Title: hostile, Answer: hostile, Status: record.NeedsReview, Patch: &patch, TestEdits: []string{"é_test.go"}, Ended: time.Now()},
		{ID: "two", Title: hostile, Status: record.Error, Error: new(hostile), Engine: hostile, Steers: []string{hostile}},
	}
	seeded.Check(t, func(t *rapid.T) {
		m := &model{core: core, width: 80, height: 24, comments: map[string][]comment{}}
		m.tints = tintsFor(color.Black, rapid.SampledFrom([]colorprofile.Profile{colorprofile.ANSI, colorprofile.TrueColor}).Draw(t, "colours"))
		m.show(ledger.Listing{Runs: runs})
		t.Repeat(map[string]func(*rapid.T){
			"press": func(t *rapid.T) {
				for _, key := range rapid.SliceOfN(rapid.SampledFrom(harmlessKeys()), 1, 4).Draw(t, "keys") {
					m.Update(key)
				}
			},
			"resize": func(t *rapid.T) {
				m.Update(tea.WindowSizeMsg{Width: rapid.IntRange(leastWidth, 130).Draw(t, "width"), Height: rapid.IntRange(leastHeight, 30).Draw(t, "height")})
			},
			"report": func(*rapid.T) { m.message = strings.Repeat("a long message\n", 20) },
			"": func(t *rapid.T) {
				lines := strings.Split(m.View().Content, "\n")
				if len(lines) != m.height {
					t.Fatalf("there are %d lines, want %d", len(lines), m.height)
				}
				for _, line := range lines {
					if ansi.StringWidth(line) > m.width || strings.ContainsAny(line, "\a\t\r\u202e") || strings.Contains(line, "\x1b[2J") {
						t.Fatalf("bad line %q", line)
					}
				}
			},
		})
	})
}

func TestOnlyABannerIsShortenedToFit(t *testing.T) {
	for line, want := range map[string]string{
		"======= FAILURES =======\n":  "===== FAILURES =====\n",
		"=== FAILURES ===\n":          "=== FAILURES ===\n",
		"--- FAIL: TestSomethingLong": "--- FAIL: TestSomethingLong",
	} {
		if got := fitBanner(line, 20); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
