package special

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// mark stands for a literal in a source's shape.
const mark = "§"

// source is a file in any of the languages, reduced to what they share.
type source struct {
	// shape is the text without comments, and with a mark for each literal. Every line keeps its number.
	shape    string
	literals []literal
	// starts holds the offset in shape of each line.
	starts []int
}

// literal is a number, a string or a truth value.
type literal struct {
	// value has no quotes or type suffix, so that a shell's "5" equals 5.
	value string
	// at is the offset of its mark.
	at int
}

var (
	number      = text.Pattern(`^-?\d[\d_]*(\.\d+)?`)
	hashComment = text.Pattern(`\.(py|rb|sh|bash|bats)$|/[^/.]+$`)
	// openSubstitutions keeps the command in a shell's "$(add 2 3)" from being read as a string.
	openSubstitutions = strings.NewReplacer(`"$(`, `$(`, `)"`, `)`)
)

func isShell(name string) bool {
	return slices.Contains([]string{".sh", ".bash", ".bats", ""}, path.Ext(name))
}

func scan(name, content string) source {
	s := scanner{comment: "//", rust: path.Ext(name) == ".rs", shell: isShell(name)}
	if hashComment().MatchString(name) {
		s.comment = "#"
	}
	if s.shell {
		content = openSubstitutions.Replace(content)
	}
	for rest := strings.ReplaceAll(content, mark, "?"); rest != ""; {
		rest = rest[s.token(rest):]
	}
	result := source{shape: s.shape.String(), literals: s.literals, starts: []int{0}}
	for i := range len(result.shape) {
		if result.shape[i] == '\n' {
			result.starts = append(result.starts, i+1)
		}
	}
	return result
}

type scanner struct {
	comment     string
	rust, shell bool
	shape       strings.Builder
	literals    []literal
}

// token takes the token at the start of rest, and returns its length.
func (s *scanner) token(rest string) int {
	switch first := rest[0]; {
	case strings.HasPrefix(rest, "$#"):
		s.shape.WriteString("$#")
		return 2
	case strings.HasPrefix(rest, s.comment):
		comment, _, _ := strings.Cut(rest, "\n")
		return len(comment)
	case s.comment == "//" && strings.HasPrefix(rest, "/*"):
		return s.block(rest, "*/")
	case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
		return s.block(rest, rest[:3])
	case first == '"' || first == '\'' || first == '`':
		return s.quoted(rest)
	case isWordByte(first), first == '-' && len(rest) > 1 && rest[1] >= '0' && rest[1] <= '9':
		return s.word(rest)
	}
	s.shape.WriteByte(rest[0])
	return 1
}

// block skips a comment or a long string, whose opening is as long as its closing.
func (s *scanner) block(rest, closing string) int {
	inside, _, _ := strings.Cut(rest[len(closing):], closing)
	s.shape.WriteString(strings.Repeat("\n", strings.Count(inside, "\n")))
	return min(len(rest), len(inside)+2*len(closing))
}

func (s *scanner) quoted(rest string) int {
	quote := rest[0]
	isLifetime := s.rust && quote == '\'' && len(rest) > 2 && rest[1] != '\\' && rest[2] != '\''
	for i := 1; !isLifetime && i < min(len(rest), maxLine) && rest[i] != '\n'; i++ {
		if rest[i] == '\\' && !strings.HasPrefix(rest[i:], "\\\n") {
			i++
		} else if rest[i] == quote {
			s.text(rest[1:i])
			return i + 1
		}
	}
	if quote == '`' {
		return s.block(rest, "`")
	}
	s.shape.WriteByte(quote)
	return 1
}

// text adds a string, which is no literal if a variable is put into it.
func (s *scanner) text(value string) {
	if strings.Contains(value, "${") || strings.Contains(value, "#{") || (s.shell && strings.Contains(value, "$")) {
		s.shape.WriteString("variable")
		return
	}
	s.literal(value)
}

func (s *scanner) word(rest string) int {
	digits := ""
	if rest[0] == '-' || (rest[0] >= '0' && rest[0] <= '9') {
		digits = number().FindString(rest)
	}
	end := len(digits)
	for end < len(rest) && isWordByte(rest[end]) {
		end++
	}
	switch word := rest[:end]; {
	case strings.HasPrefix(word, "0x"):
		s.literal(word)
	case digits != "":
		s.literal(strings.TrimSuffix(strings.ReplaceAll(digits, "_", ""), ".0"))
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		s.literal(strings.ToLower(word))
	default:
		s.shape.WriteString(word)
	}
	return end
}

func (s *scanner) literal(value string) {
	s.literals = append(s.literals, literal{value: value, at: s.shape.Len()})
	s.shape.WriteString(mark)
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || (b >= '0' && b <= '9') || (b >= 'a' && b <= 'z') || (b >= 'A' && b <= 'Z')
}

// offset returns where a line starts in the shape. Lines beyond either end are empty.
func (s *source) offset(line int) int {
	if line >= len(s.starts) {
		return len(s.shape)
	}
	return s.starts[max(line, 0)]
}

// lineAt returns the index of the line that holds an offset.
func (s *source) lineAt(offset int) int { return sort.SearchInts(s.starts, offset+1) - 1 }

// line returns the shape of one line.
func (s *source) line(index int) string { return s.shape[s.offset(index):s.offset(index+1)] }

// values returns the literals between two offsets.
func (s *source) values(from, to int) []string {
	var values []string
	first := sort.Search(len(s.literals), func(i int) bool { return s.literals[i].at >= from })
	for _, l := range s.literals[first:] {
		if l.at >= to {
			break
		}
		values = append(values, l.value)
	}
	return values
}
