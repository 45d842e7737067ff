package role

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// The severities, which sort gravest first.
const (
	critical = "critical"
	major    = "major"
	minor    = "minor"
)

// The limits of a report. The gravest findings are kept, and the answer has the rest.
const (
	findingLimit = 200
	messageLimit = 2000
)

const (
	severities = `(critical|blocker|blocking|major|high|important|medium|moderate|minor|low|nit|P[0-3])`
	noun       = `(?:[ -](?:severity|priority))?(?: (?:issue|finding|bug|problem|defect)s?)?`
)

var (
	listItem = text.Pattern(`^(?:[-*+•]|\d+[.)])\s+`)
	// leading is "[critical] x", "Critical: x", "1. 🔴 Critical issue - x" and "Finding 2 (critical): x".
	leading = text.Pattern(`(?i)^[^\pL]*?(?:(?:finding|issue|bug)\s*#?\d*[\s:.–—-]*)?([\[(]\s*)?(?:(?:severity|priority)\s*[:=]\s*)?` +
		severities + `\b` + noun + `(?: #?\d+\b| \(\d+\))?\s*([\]):|–—]|-\s|\.\s|$)?[\s:|–—-]*(.*)`)
	// inner is a severity anywhere else in a line: "a.go:3: critical: x", "x (critical)", "| a.go | critical | x |".
	inner = text.Pattern(`(?i)[\[(](?:severity:\s*)?` + severities + noun + `[\])]:?|\bseverity\s*[:=]\s*` + severities + `\b|(?:[:|–—]|\s-)\s*` + severities + `\s*(?:[:|–—]|-\s)`)
	// place is a file with a line: "a.go:3:9", "a.go#L3", "a.go, line 3", "a.go (lines 3-5)", "a.go(3)" and "a.go | 3".
	place      = text.Pattern(`((?:res://)?[\pL\pN_./@+\[\]-]*(?:[\pL\pN_\]]\.\pL[\pL\pN]*|/[\pL\pN_.-]*\pL|file|FILE))(?::L?|#L|,? \(?(?:at |on )?(?i:lines?):? |\(|\s*\|\s*)(\d{1,9})(?:[:,–-]L?\d+)?\)?`)
	quotedPath = text.Pattern("`([^`:]*[./][^`:]*):(\\d{1,9})(?:[:–-]\\d+)?`")
	lineOf     = text.Pattern(`(?i)\blines? (\d{1,9})(?:[–-]\d+)? (?:of|in) ([\pL\pN_./@+-]*[\pL\pN_])`)
	barePath   = text.Pattern(`^(?:(?i:file|location|in):? )?([\pL\pN_./@+-]*[\pL\pN_]\.\pL[\pL\pN]*)(?:$|:|\s+[|–—-])`)
	link       = text.Pattern(`\[([^\[\]]+)\]\([^()\s]*\)`)
	nothing    = text.Pattern(`(?i)^[\W_]*(?:(?:none|nothing|n/?a|nil|0|zero|no(?: (?:critical|major|minor|blocking|such))?(?: (?:issue|finding|bug|problem|defect)s?)?)` +
		`(?: (?:were|was))?(?: (?:found|identified|noted|detected|observed|to report))?[\W_]*|0\W+(?:major|minor|high)\b.*)?$`)
	field = text.Pattern(`(?i)^(?:file|location|line|path|where|issue|problem|description|message|impact|fix|suggestion|why)\s*:`)
)

// severity returns ours for one of the words that models use, or "".
func severity(word string) string {
	switch strings.ToLower(word) {
	case critical, "blocker", "blocking", "p0":
		return critical
	case major, "high", "important", "medium", "moderate", "p1", "p2":
		return major
	case minor, "low", "nit", "p3":
		return minor
	}
	return ""
}

func plain(s string) string {
	return strings.TrimSpace(strings.NewReplacer("**", "", "`", "").Replace(link().ReplaceAllString(s, "$1")))
}

// findings reads lines that carry a severity, and the items under a heading that is one.
func findings(lines []line) []record.Finding {
	var all []record.Finding
	// open is true while lines may still add detail to the last finding, and titled when that one began as a heading.
	section, rank, open, titled := "", 0, false, false
	for _, l := range lines {
		l.text = text.Clip(l.text, messageLimit)
		item := listItem().ReplaceAllString(l.text, "")
		depth := len(l.text) - len(strings.TrimLeft(l.text, "#"))
		f, ok := labelled(item)
		bare := ok && f.File == "" && f.Message == ""
		switch {
		case l.quoted:
		case l.fenced:
			// Logs have severities too, but seldom a file and a line, or the form that was asked for.
			if ok && (f.Line > 0 || (strings.HasPrefix(l.text, "- [") && !nothing().MatchString(f.Message))) {
				all, open = append(all, f), false
			}
		case bare && strings.Contains(strings.ToLower(item), "severity") && depth == 0 && !strings.HasSuffix(plain(item), ":"):
			// A field of its own, among those of one finding.
			if !open || all[len(all)-1].Severity != "" {
				all = append(all, record.Finding{Message: "see the answer"})
			}
			all[len(all)-1].Severity, open, titled = f.Severity, true, true
		case bare:
			section, rank, open = f.Severity, depth, false
		case ok:
			if open, titled = f.File != "" || !nothing().MatchString(f.Message), depth > 0; open {
				all = append(all, f)
			}
		case verdictLine().MatchString(undecorate(item)):
			section, open = "", false
		case open && depth == 0 && (l.indented || titled || field().MatchString(plain(item))):
			addDetail(&all[len(all)-1], item)
		case section != "" && nothing().MatchString(plain(item)):
			section, open = "", false
		default:
			f = locate(section, item)
			heading := depth > 0 || (item == l.text && f.Line == 0 && (strings.HasSuffix(plain(item), ":") || strings.HasSuffix(item, "**")))
			if heading && (rank == 0 || (depth > 0 && depth <= rank)) {
				section, f.Severity = "", ""
			}
			// One without a severity may still get it from a later field.
			if open, titled = heading || item != l.text || f.Line > 0 || (section != "" && !open), depth > 0; open {
				all = append(all, f)
			}
		}
	}
	return slices.DeleteFunc(all, func(f record.Finding) bool { return f.Severity == "" })
}

func addDetail(f *record.Finding, item string) {
	more := locate("", item)
	if number, ok := strings.CutPrefix(strings.ToLower(plain(item)), "line:"); ok && f.Line == 0 {
		f.Line, _ = strconv.Atoi(strings.Trim(number, " -")) // not a number is no line
		return
	}
	if f.File == "" && more.File != "" {
		f.File, f.Line, item = more.File, more.Line, more.Message
	}
	if len(f.Message) < messageLimit {
		f.Message = strings.TrimSpace(strings.TrimPrefix(f.Message, "see the answer") + " " + plain(item))
	}
}

// labelled reads a line that names its own severity.
func labelled(s string) (record.Finding, bool) {
	s = strings.ReplaceAll(s, "**", "")
	if m := leading().FindStringSubmatch(strings.Trim(s, "*_")); m != nil {
		f := locate(severity(m[2]), m[4])
		// Without a mark, "Critical paths are covered" is prose.
		if m[3] != "" || m[4] == "" || m[2] == strings.ToUpper(m[2]) || (f.Line > 0 && strings.Contains(strings.Fields(m[4])[0], f.File)) {
			return f, true
		}
	}
	if at := inner().FindStringSubmatchIndex(s); at != nil {
		m := inner().FindStringSubmatch(s)
		f := locate(severity(cmp.Or(m[1], m[2], m[3])), strings.TrimSpace(s[:at[0]])+" - "+strings.TrimSpace(s[at[1]:]))
		return f, f.File != "" || m[3] == ""
	}
	return record.Finding{}, false
}

// locate finds the file and the line in a remark, and takes them off its start.
func locate(severity, s string) record.Finding {
	const marks = " \t:|–—-#"
	f := record.Finding{Severity: severity}
	quoted := quotedPath().FindStringSubmatch(s)
	s = strings.Trim(plain(s), marks)
	var whole, number string
	if quoted != nil {
		whole, f.File, number = plain(quoted[0]), quoted[1], quoted[2]
	} else if m := place().FindStringSubmatch(s); m != nil {
		whole, f.File, number = m[0], m[1], m[2]
	} else if m := lineOf().FindStringSubmatch(s); m != nil {
		whole, f.File, number = m[0], m[2], m[1]
	} else if m := barePath().FindStringSubmatch(s); m != nil {
		whole, f.File = m[0], m[1]
	}
	if !strings.Contains(f.File, "]") {
		f.File = strings.TrimPrefix(f.File, "[")
	}
	f.Line, _ = strconv.Atoi(number) // none is 0
	f.File = strings.TrimPrefix(strings.TrimPrefix(f.File, "res://"), "./")
	if before, after, _ := strings.Cut(s, whole); whole != "" && (strings.Trim(before, "([") == "" || field().MatchString(before)) {
		s = strings.TrimLeft(after, marks+"]),")
	}
	f.Message = s
	return f
}
