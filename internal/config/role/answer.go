package role

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
)

// Report is what a role's answer says.
type Report struct {
	// Verdict is "" when the answer gives none.
	Verdict  string
	Findings []record.Finding
}

// Against says why the report finds against the work, or "" if it does not.
func (r Report) Against() string {
	if slices.ContainsFunc(r.Findings, func(f record.Finding) bool { return f.Severity == critical }) {
		return "made a critical finding"
	}
	if r.Verdict == Fail || r.Verdict == Failed || r.Verdict == Partial {
		return "reported " + r.Verdict
	}
	return ""
}

// Read returns the report in the answer to prompt. What the answer only repeats from the prompt does not count.
func (k Kind) Read(answer, prompt string) Report {
	if k == PlanKind && Plan(answer, prompt) != "" {
		return Report{Verdict: Done}
	}
	if k != PassKind && k != DoneKind {
		return Report{}
	}
	lines := ownLines(answer, prompt)
	verdicts, found := k.stated(lines), findings(lines)
	all := append(blocks(answer), answer)
	for _, block := range all[max(0, len(all)-blockLimit):] {
		var object jsonReport
		if block = strings.TrimSpace(block); json.Unmarshal([]byte(block), &object) != nil || strings.Contains(prompt, block) {
			continue
		}
		// Before the end, it may be some file's or program's verdict.
		if object.Verdict != "" && strings.HasSuffix(strings.TrimRight(answer, "`~ \r\n"), block) {
			verdicts = append(verdicts, cmp.Or(k.word(undecorate(object.Verdict)), Unclear))
		}
		for _, f := range slices.Concat(object.Findings, object.Issues) {
			found = append(found, jsonFinding(f))
		}
	}
	if k == DoneKind {
		found = nil
	}
	slices.SortStableFunc(found, func(a, b record.Finding) int { return strings.Compare(a.Severity, b.Severity) })
	return Report{Verdict: agreed(verdicts), Findings: found[:min(len(found), findingLimit)]}
}

// blockLimit is how many of an answer's last blocks may be its report.
const blockLimit = 100

type jsonReport struct {
	Verdict          string
	Findings, Issues []any
}

func jsonFinding(item any) record.Finding {
	fields, ok := item.(map[string]any)
	if !ok {
		if f, ok := labelled(fmt.Sprint(item)); ok {
			return f
		}
		return locate(major, fmt.Sprint(item))
	}
	get := func(keys ...string) string {
		for _, key := range keys {
			if value := fields[key]; value != nil {
				return fmt.Sprint(value)
			}
		}
		return ""
	}
	f := locate(cmp.Or(severity(get("severity", "level", "priority")), major), get("message", "description", "issue", "title", "summary"))
	if place := get("file", "path", "location"); place != "" {
		at := locate("", place)
		f.File, f.Line = cmp.Or(at.File, place), at.Line
	}
	if n, err := strconv.Atoi(get("line")); err == nil && n > 0 {
		f.Line = n
	}
	return f
}

// Plan returns the last piece of YAML or JSON in an answer that looks like a team's plan, or "".
func Plan(answer, prompt string) string {
	for _, block := range slices.Backward(append([]string{answer}, blocks(answer)...)) {
		isPlan := strings.Contains("\n"+block, "\ntasks:") || (json.Valid([]byte(block)) && strings.Contains(block, `"tasks"`))
		if isPlan && !strings.Contains(prompt, strings.TrimSpace(block)) {
			return block
		}
	}
	return ""
}

// line is a line of an answer that is not blank.
type line struct {
	text                     string
	indented, fenced, quoted bool
	// block counts the fences before it.
	block int
}

// scan calls visit for each line but the fences themselves, which close only at their own depth and length.
func scan(s string, visit func(raw string, l line)) {
	fence, depth, block := "", 0, 0
	for raw := range strings.Lines(s) {
		trimmed := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		marks := trimmed[:len(trimmed)-min(len(strings.TrimLeft(trimmed, "`")), len(strings.TrimLeft(trimmed, "~")))]
		switch {
		case fence == "" && len(marks) >= 3 && !strings.Contains(trimmed[len(marks):], "`"):
			fence, depth, block = marks, indent, block+1
		case fence != "" && marks == trimmed && strings.HasPrefix(marks, fence) && indent < depth+4:
			fence = ""
		default:
			visit(raw, line{text: trimmed, indented: indent > 1, fenced: fence != "", quoted: strings.HasPrefix(trimmed, ">"), block: block})
		}
	}
}

// blocks returns the contents of the fenced blocks.
func blocks(s string) []string {
	var all [][]byte
	current := 0
	scan(s, func(raw string, l line) {
		if l.fenced && l.block != current {
			all, current = append(all, nil), l.block
		}
		if l.fenced {
			all[len(all)-1] = append(all[len(all)-1], raw...)
		}
	})
	texts := make([]string, len(all))
	for i, block := range all {
		texts[i] = string(block)
	}
	return texts
}

func filled(s string) (lines []line) {
	scan(s, func(_ string, l line) {
		if l.text != "" {
			lines = append(lines, l)
		}
	})
	return lines
}

// ownLines leaves out echoes: lines that have the same neighbour in the prompt.
// One line alone is no evidence, because a task may well spell out the verdict line that it wants.
func ownLines(answer, prompt string) (own []line) {
	pairs := map[[2]string]bool{}
	asked := filled(prompt)
	for i := 1; i < len(asked); i++ {
		pairs[[2]string{asked[i-1].text, asked[i].text}] = true
	}
	lines := filled(answer)
	// Some models wrap the whole answer in one block.
	wrapped := !slices.ContainsFunc(lines, func(l line) bool { return !l.fenced || l.block != 1 })
	for i, l := range lines {
		echo := (i > 0 && pairs[[2]string{lines[i-1].text, l.text}]) || (i+1 < len(lines) && pairs[[2]string{l.text, lines[i+1].text}])
		if l.fenced = l.fenced && !wrapped; !echo {
			own = append(own, l)
		}
	}
	return own
}
