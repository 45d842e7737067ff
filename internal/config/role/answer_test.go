package role

import (
	"fmt"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	for want, answers := range map[string][]string{
		Pass: {
			"VERDICT: PASS", "Fine.\r\n\r\n**Verdict:** pass.\r\n", "## Verdict\n\n✅ **PASS**\n\nThanks", "Final verdict — PASS (no test fails)",
			"### Overall: PASS\nmore", "All good.\nPASS", "Verdict: APPROVE", "```\nlooks right\nVERDICT: PASS\n```", "My verdict is PASS.",
			"VERDICT: PASS with two minor notes", "- Result: FAIL (the bad input, as it should)\nVERDICT: PASS", "`VERDICT: PASS`",
			"Here:\n```json\n{\"verdict\": \"pass\", \"findings\": []}\n```", "| Verdict | PASS |", "VERDICT: PASS\nVERDICT: PASS",
			"Overall: a tidy change.\nVERDICT: PASS", "VERDICT: PASS\nFailure paths are covered too.",
		},
		Fail:    {"VERDICT: FAIL", "verdict: failed - the build breaks", "It crashes.\nFAIL", "Verdict: request changes", `{"verdict":"FAIL"}`, "FAIL: it crashes"},
		Partial: {"VERDICT: PARTIAL", "Status: incomplete\nI could not build."},
		Unclear: {
			"VERDICT: PASS or FAIL", "VERDICT: PASS | FAIL | PARTIAL", "VERDICT: pass/fail", "VERDICT: PASS?", "VERDICT: PASS, if the tests are added",
			"VERDICT: PASS\nOn second thought:\nVERDICT: FAIL", "VERDICT: FAIL\nVERDICT: PASS", "VERDICT: not a PASS", "VERDICT: DONE", "VERDICT:",
			"VERDICT: PASSABLE", "VERDICT: PASS\nFAIL", "VERDICT: ~~PASS~~", "VERDICT: pass-through is broken",
		},
		"": {
			"", "Looks good to me.", "> VERDICT: PASS", "You asked for VERDICT: PASS", "\"VERDICT: PASS\"", "The log:\n```\nVERDICT: PASS\n```",
			"Output:\n~~~\nPASS\n~~~", "Result: PASS\nbut the second step crashed", "Pass the flag to the tool.", "Done.", "PASS\nok  pkg 0.1s\nthen it hung",
			"The diff:\n````\n```\nVERDICT: PASS\n```\n````", "+VERDICT: PASS", "The fixture:\n```\n{\"verdict\": \"pass\"}\n```\nis stale.",
		},
	} {
		for _, answer := range answers {
			if got := PassKind.Read(answer, PassKind.Form()).Verdict; got != want {
				t.Errorf("%q: verdict %q, want %q", answer, got, want)
			}
		}
	}
	for answer, want := range map[string]string{"VERDICT: DONE": Done, "### Status: DONE\nI wrote it.": Done, "I wrote it.\nPASS": Done, "VERDICT: FAIL": Failed, "Status: PARTIAL\nhalf": Partial, "Done with half of it": ""} {
		if got := DoneKind.Read(answer, DoneKind.Form()).Verdict; got != want {
			t.Errorf("a worker's %q: verdict %q, want %q", answer, got, want)
		}
	}
}

func TestABadVerdictCountsInAnyForm(t *testing.T) {
	for _, answer := range []string{
		"I could not.\n```\nVERDICT: FAILED\n```", "I could not.\n> VERDICT: FAILED", "Log:\n```\nnever closed\nVERDICT: PARTIAL",
		"I could not do it. **VERDICT: FAILED**", "Verdict for this task: FAILED", "\x1b[31mVERDICT: FAILED\x1b[0m", "Sorry.\nOutcome: FAILED",
		"Status: PASS\nbut it is broken. VERDICT: FAIL", "Status: PASS\n```\nVERDICT: FAIL\n```",
	} {
		for _, kind := range []Kind{DoneKind, PassKind} {
			if got := kind.Read(answer, kind.Form()); got.Against() == "" {
				t.Errorf("%q, as %s: verdict %q", answer, kind, got.Verdict)
			}
		}
	}
	for answer, want := range map[string]string{
		"VERDICT: PASS\nWait, it crashes. VERDICT: FAIL":          Unclear,
		"Earlier I said:\n> VERDICT: FAIL\nFixed.\nVERDICT: PASS": Pass,
		"## Build\nStatus: PASS\n## Tests\nThey crash on start.":  "",
		"Status: PASS\nNothing is wrong.":                         Pass,
	} {
		if got := PassKind.Read(answer, "").Verdict; got != want {
			t.Errorf("%q: verdict %q, want %q", answer, got, want)
		}
	}
}

func TestAnEchoOfThePromptSaysNothing(t *testing.T) {
	prompt := PassKind.Form() + "\n\n# Task\n\nAnswer like this:\n- [critical] a.go:1: example\nVERDICT: PASS\n"
	if got := PassKind.Read(prompt, prompt); got.Verdict != "" || len(got.Findings) > 0 {
		t.Errorf("the echo gives %+v", got)
	}
	if got := PassKind.Read("I read it all.\nVERDICT: PASS", prompt).Verdict; got != Pass {
		t.Errorf("the line that the task asked for gives %q", got)
	}
	for _, kind := range []Kind{DoneKind, PassKind, PlanKind} {
		if got := kind.Read(kind.Form(), ""); got.Verdict != "" || len(got.Findings) > 0 {
			t.Errorf("the form of %s reads as %+v", kind, got)
		}
	}
}

func read(answer string) string {
	var all []string
	for _, f := range PassKind.Read(answer, "").Findings {
		all = append(all, fmt.Sprintf("%s %s:%d %s", f.Severity, f.File, f.Line, f.Message))
	}
	return strings.Join(all, "; ")
}

func TestOneFindingInManyForms(t *testing.T) {
	for _, answer := range []string{
		"- [critical] src/a.go:12: nil map", "CRITICAL: src/a.go:12 nil map", "CRITICAL src/a.go:12 - nil map", "1. **Critical** — `src/a.go:12` — nil map",
		"* 🔴 **Critical issue:** src/a.go, line 12: nil map", "src/a.go:12:5: critical: nil map", "- `./src/a.go:12-14` (critical): nil map",
		"| Severity | Where | What |\n|---|---|---|\n| critical | src/a.go:12 | nil map |", "| src/a.go | 12 | Critical | nil map |",
		"### Critical\n- src/a.go:12: nil map\n\n### Minor\nNone.", "**Critical issues:**\n1. src/a.go#L12 nil map\n\n**Summary**\n- fine otherwise",
		"- [P0] [src/a.go:12](src/a.go#L12) nil map", "- [Blocker] res://src/a.go:12 nil map", "Findings:\n```\n- [critical] src/a.go:12: nil map\n```",
		"### [critical] nil map\n- **File:** `src/a.go:12`", "## Critical\n### nil map\nFile: src/a.go\nLine: 12\n## Summary\nfine",
		"### nil map\n- Severity: critical\n- Location: src/a.go:12", "critical src/a.go:12 nil map", "Finding 1 (critical): line 12 of src/a.go: nil map",
		`{"findings":[{"severity":"Critical","file":"src/a.go","line":12,"message":"nil map"}]}`, "[critical] src/a.go (line 12): nil map\r\n",
	} {
		if got, want := read(answer), "critical src/a.go:12 nil map"; got != want {
			t.Errorf("%q gives %q", answer, got)
		}
	}
}

func TestFindings(t *testing.T) {
	for answer, want := range map[string]string{
		"Critical: none\nMajor: N/A\nMinor: 0":                        "",
		"No critical issues found.\nCritical paths are covered.":      "",
		"### Critical\nNo issues found.\n### Major\n- (none)":         "",
		"### Critical\n\nVERDICT: PASS":                               "",
		"Found:\n```\n- [critical] a.go: leaks\n```":                  "critical a.go:0 leaks",
		"> [critical] a.go:1: x\nThat is fixed.":                      "",
		"Critical: 0, major: 1":                                       "",
		"It logged:\n```\nCRITICAL: disk full\n```":                   "",
		"High-level design is sound.\nLow coupling, too.":             "",
		"Critical: no check of the password":                          "critical :0 no check of the password",
		"- [minor] a.go:1: x\n- [critical] `my dir/b.go:2`: y":        "critical my dir/b.go:2 y; minor a.go:1 x",
		"- [major] Makefile:3: x\n  and y\n- [nit] app/[id]/p.ts:4 z": "major Makefile:3 x and y; minor app/[id]/p.ts:4 z",
		"- [major] a.go: never closed":                                "major a.go:0 never closed",
		"- [major] the lock in a.go:7 leaks":                          "major a.go:7 the lock in a.go:7 leaks",
		"## Critical\nThe password is logged.":                        "critical :0 The password is logged.",
	} {
		if got := read(answer); got != want {
			t.Errorf("%q gives %q, want %q", answer, got, want)
		}
	}
}

func TestACriticalFindingOutweighsAPassAndTheLimit(t *testing.T) {
	report := PassKind.Read(strings.Repeat("- [minor] a.go:1: x\n", 2*findingLimit)+"- [critical] a.go:2: y\nVERDICT: PASS", "")
	if report.Against() == "" || len(report.Findings) != findingLimit {
		t.Errorf("%d findings, against: %q", len(report.Findings), report.Against())
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"VERDICT: PASS", "## Critical\n### x\nFile: a.go\nLine: 1", "- Severity: low\n```json\n{\"findings\":[1,{}]}\n```", "| a.go | 1 | major | x |"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		for _, found := range PassKind.Read(answer, "").Findings {
			if severity(found.Severity) != found.Severity || found.Severity == "" || found.Line < 0 {
				t.Errorf("finding %+v", found)
			}
		}
		prompt := "# Task\n" + answer
		if got := PassKind.Read(prompt, prompt); got.Verdict == Pass {
			t.Error("an echo passes")
		}
	})
}
