package role

import (
	"slices"
	"strings"
	"unicode"

	"github.com/locum/locum/internal/util/text"
)

// Kind says how a role's answer ends.
type Kind string

// The kinds of verdict.
const (
	NoKind Kind = "none"
	// DoneKind is a report on the role's own work.
	DoneKind Kind = "done"
	// PassKind is a judgement, with findings.
	PassKind Kind = "pass"
	// PlanKind is a team's plan.
	PlanKind Kind = "plan"
)

// The verdicts.
const (
	Pass    = "PASS"
	Fail    = "FAIL"
	Done    = "DONE"
	Failed  = "FAILED"
	Partial = "PARTIAL"
	// Unclear stands for a verdict that hedges, or for several that disagree.
	Unclear = "UNCLEAR"
)

// Form tells a delegate how to end its answer. No line of it is a verdict or a finding, so an echo of it is neither.
func (k Kind) Form() string {
	switch k {
	case DoneKind:
		return `End your answer with a line of its own: "VERDICT: " and one word. That word is DONE if the whole task is done, ` +
			`PARTIAL if some of it is left, and FAILED if you could not do it.`
	case PassKind:
		return `Give each finding on a line of its own, in the form "- [SEVERITY] path/from/the/root:LINE: what is wrong". ` +
			`SEVERITY is critical (the work must not be accepted with it), major or minor.` + "\n\n" +
			`End your answer with a line of its own, outside any code block: "VERDICT: " and one word. That word is PASS if the work ` +
			`can be accepted, FAIL if it cannot, and PARTIAL if you could not judge all of it.`
	case PlanKind:
		return "End your answer with the plan, as one fenced YAML block. Its only key is `tasks`, a list. Each item has `id` " +
			"(one short word; letters, digits and dashes), `task` (the worker's whole instructions, as a `|` block), `scope` (a list of " +
			"every path or quoted glob, from your working directory, that the task may change, tests included) and, if it needs " +
			"other tasks' results, `after` (a list of their ids). There are no other keys."
	default:
		return ""
	}
}

var (
	verdictLine = text.Pattern(`(?i)^(?:(?:my|final|overall|review|verification) )*(verdict|overall|status|result|outcome)\s*(?:$|(?:[:=–—|-]|is\b:?)\s*(.*))`)
	verdictWord = text.Pattern(`(?i)^(pass(?:ed)?|approved?|done|completed?|success|fail(?:ed|ure)?|reject(?:ed)?|blocked|request changes|changes requested|partial(?:ly)?|incomplete)\b\s*(.*)`)
	diffLine    = text.Pattern(`^[+-]\pL`)
	// against is a bad verdict anywhere in a line: after a sentence, in a quotation, or with more words before its colon.
	against = text.Pattern(`(?i)verdict(?: [\pL ]{1,30})?"?\s*[:=]\W*(fail(?:ed)?|rejected|partial)\b\s*(?:$|[^\pL\s/|])`)
	// hedge matches what may not follow a good word: a question, a choice, a condition or a sentence that runs on.
	hedge = text.Pattern(`^[?/|\pL]|^-\pL|\b(?:FAIL|FAILED|PARTIAL)\b|(?i:^\W*(?:or|fail(?:ed)?|partial(?:ly)?|not)\b|\b(?:if|unless|provided|assuming|pending|maybe|probably|but)\b)`)
)

// stated returns the verdicts that the lines give. A bare word or a "result" counts only at the end, and a "status" only
// where nothing is called a verdict, since reports also use those for single steps. A bad verdict counts in any form,
// unless a plain one follows it.
func (k Kind) stated(lines []line) []string {
	var plain, weak, stray []string
	for i, l := range lines {
		last, label, said := i == len(lines)-1, "", undecorate(l.text)
		if diffLine().MatchString(l.text) {
			continue
		}
		if m := against().FindStringSubmatch(said); m != nil {
			stray = append(stray, k.word(m[1]))
		}
		if l.fenced || l.quoted {
			continue
		}
		if m := verdictLine().FindStringSubmatch(said); m != nil {
			if label, said = strings.ToLower(m[1]), m[2]; said == "" && !last && !lines[i+1].fenced && !lines[i+1].quoted {
				said = lines[i+1].text
			}
		}
		verdict := k.word(undecorate(said))
		good := verdict == Pass || verdict == Done
		switch {
		case label == "verdict" && verdict == "":
			plain = append(plain, Unclear)
		case verdict == "":
		case label == "verdict", label == "overall" && verdict != Unclear:
			plain, stray = append(plain, verdict), nil
		case label == "" && strings.ContainsFunc(strings.TrimRight(said, ".! "), unicode.IsSpace) && !shouted(said):
			// A sentence that happens to start with the word.
		case last && verdict != Unclear:
			if weak = append(weak, verdict); !good {
				plain = append(plain, verdict)
			}
		case label == "status" && (verdict != Pass || i == 0), label != "" && label != "overall" && !good:
			weak = append(weak, verdict)
		}
	}
	if plain = append(plain, stray...); len(plain) > 0 {
		return plain
	}
	return weak
}

// shouted reports whether s starts with a word in capitals.
func shouted(s string) bool {
	first, _, _ := strings.Cut(s, " ")
	return first == strings.ToUpper(first)
}

// word returns the verdict that s starts with, or "".
func (k Kind) word(s string) string {
	m := verdictWord().FindStringSubmatch(s)
	if m == nil {
		return ""
	}
	good, bad := Pass, Fail
	if k == DoneKind {
		good, bad = Done, Failed
	}
	word, rest := strings.ToLower(m[1]), m[2]
	if remark, ok := strings.CutPrefix(rest, "with "); ok {
		rest = "(" + remark
	}
	switch word {
	case "partial", "partially", "incomplete":
		return Partial
	case "done", "complete", "completed", "success":
		// That a review is done says nothing of the work.
		if k != DoneKind {
			return ""
		}
	case "pass", "passed", "approve", "approved":
	default:
		return bad
	}
	if hedge().MatchString(rest) {
		return Unclear
	}
	return good
}

// agreed is the one verdict of all that were stated.
func agreed(verdicts []string) string {
	slices.Sort(verdicts)
	switch verdicts = slices.Compact(verdicts); {
	case len(verdicts) == 0:
		return ""
	case len(verdicts) == 1:
		return verdicts[0]
	case slices.Contains(verdicts, Pass) || slices.Contains(verdicts, Done):
		return Unclear
	}
	return verdicts[0]
}

// undecorate takes Markdown's emphasis, and any mark before the first word, off a line.
func undecorate(s string) string {
	s = strings.Map(func(c rune) rune {
		switch c {
		case '*', '`', ']':
			return -1
		case '_':
			return ' '
		}
		return c
	}, s)
	return strings.TrimRight(strings.TrimLeftFunc(s, func(c rune) bool { return !unicode.IsLetter(c) && c != '"' && c != '~' }), " |")
}
