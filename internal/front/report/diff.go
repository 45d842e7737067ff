package report

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Diff writes a patch in git's format for reading: inert, coloured, and without the encoded bytes of binary files.
func Diff(w io.Writer, patch io.Reader, s term.Style) error {
	out, lines := bufio.NewWriter(w), bufio.NewReader(patch)
	for header, binary := false, false; ; {
		raw, err := lines.ReadString('\n')
		if raw == "" && errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if raw == "" {
			return err
		}
		line := strings.TrimSuffix(text.Inert(raw), "\n")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			header, binary, line = true, false, s.Bold(line)
		case binary:
			continue
		case line == "GIT binary patch":
			binary, line = true, s.Dim("(binary content)")
		case strings.HasPrefix(line, "@@"):
			header, line = false, s.Accent(line)
		case header:
			line = s.Bold(line)
		case strings.HasPrefix(line, "+"):
			line = s.Good(line)
		case strings.HasPrefix(line, "-"):
			line = s.Bad(line)
		}
		if _, err := out.WriteString(line + "\n"); err != nil {
			return err
		}
	}
}

// SoFar says what the diff of a run that is still going is worth.
func SoFar(r record.Result) string {
	if r.Patch == nil {
		return "run " + r.ID + " is still going, and has changed nothing yet"
	}
	return "run " + r.ID + " is still going: this is its work so far, which has no verdict"
}
