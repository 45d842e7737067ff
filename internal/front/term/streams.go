// Package term is the terminal: streams, colour, the pager and the live progress line.
package term

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Streams are where a command reads and writes. Results go to Out, progress and errors to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// System returns the process's own streams.
func System() Streams { return Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr} }

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// CanDraw reports whether the streams are a terminal on which a program can fill the screen.
func CanDraw(s Streams) bool {
	return IsTerminal(s.In) && IsTerminal(s.Out) && os.Getenv("TERM") != "dumb"
}

// Width is the number of columns of a terminal, or 0 for any other stream.
func Width(w io.Writer) int {
	if !IsTerminal(w) {
		return 0
	}
	columns, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	return cmp.Or(columns, 80)
}

// JSON prints v. Characters that could drive a terminal are escaped, which leaves the value as it is.
func JSON(w io.Writer, v any) error {
	var encoded, safe bytes.Buffer
	enc := json.NewEncoder(&encoded)
	enc.SetEscapeHTML(false)
	if IsTerminal(w) {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(v); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := w.Write(safe.Bytes())
	return err
}

// Page shows what write writes through the user's pager, when Out is a terminal and there is one.
func (s Streams) Page(write func(io.Writer) error) error {
	line, set := os.LookupEnv("PAGER")
	if !set {
		line = "less"
	}
	program, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	if _, err := exec.LookPath(program); err != nil || !IsTerminal(s.Out) {
		return write(s.Out)
	}
	pager := exec.Command("/bin/sh", "-c", line)
	pager.Stdout, pager.Stderr = s.Out, s.Err
	pager.Env = append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "FRX"))
	in, err := pager.StdinPipe()
	if err != nil {
		return err
	}
	if err := pager.Start(); err != nil {
		return err
	}
	// Quitting the pager early breaks the pipe, which is no failure.
	_, _ = write(in), in.Close()
	return pager.Wait()
}
