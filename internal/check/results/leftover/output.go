package leftover

import (
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// maxOutput bounds the bytes of the lines that are kept.
const maxOutput = 32 << 20

// output holds the lines of a check's output that CTest, Maven or Gradle may have printed about their progress.
type output struct {
	lines []string
	bytes int
	// following is how many more lines belong to a failure that Gradle is describing.
	following int
}

// See takes the next line of the check's output.
func (o *output) See(line string) {
	if strings.Contains(line, "\x1b") {
		line = text.StripEscapes(line)
	}
	if line == gradleFailureHeading {
		o.following = 30
	}
	if o.following == 0 && !telling(line) {
		return
	}
	o.following = max(o.following-1, 0)
	o.bytes += len(line) + 16
	if o.bytes <= maxOutput {
		o.lines = append(o.lines, line)
	}
}

func telling(line string) bool {
	for _, start := range []string{"[ERROR] ", "[INFO] --- ", "[INFO] Reactor Summary", "[INFO] BUILD ", "> Task ", "e: ", "Test project /"} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return strings.HasSuffix(line, " sec") || strings.HasSuffix(line, " SKIPPED") || strings.Contains(line, ".java:") && strings.Contains(line, ": error: ")
}

// printed reports whether a line that was kept has this text in it.
func (o *output) printed(part string) bool {
	for _, line := range o.lines {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}
