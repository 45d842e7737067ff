package bench_test

import (
	"cmp"
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// theme is a terminal's colours. named are those of the codes 30 to 37.
type theme struct {
	name, text, background string
	named                  [8]string
}

func darkTheme() theme {
	return theme{"dark", "#e6edf3", "#0d1117", [8]string{"#484f58", "#ff7b72", "#3fb950", "#d29922", "#58a6ff", "#bc8cff", "#39c5cf", "#b1bac4"}}
}

func lightTheme() theme {
	return theme{"light", "#1f2328", "#ffffff", [8]string{"#24292f", "#cf222e", "#116329", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#6e7781"}}
}

// pen is how a terminal draws the next character. An empty colour is the theme's own.
type pen struct {
	text, background              string
	bold, dim, reverse, underline bool
}

// set follows the numbers of one escape sequence.
func (p *pen) set(numbers string, t theme) {
	codes := strings.Split(numbers, ";")
	next := func() int {
		n, _ := strconv.Atoi(codes[0]) // An empty one means 0.
		codes = codes[1:]
		return n
	}
	colour := func() string {
		if next() == 2 {
			return fmt.Sprintf("#%02x%02x%02x", next(), next(), next())
		}
		r, g, b, _ := ansi.IndexedColor(next()).RGBA()
		return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	for len(codes) > 0 {
		switch code := next(); code {
		case 0:
			*p = pen{}
		case 1:
			p.bold = true
		case 2:
			p.dim = true
		case 4:
			p.underline = true
		case 7:
			p.reverse = true
		case 30, 31, 32, 33, 34, 35, 36, 37:
			p.text = t.named[code-30]
		case 38:
			p.text = colour()
		case 39:
			p.text = ""
		case 48:
			p.background = colour()
		case 49:
			p.background = ""
		}
	}
}

// The size of a cell and of the margin, in pixels.
const (
	cellWidth  = 7.83
	cellHeight = 18
	margin     = 14
)

// svgOf draws what tmux captured, with its escape sequences, from a window of that many columns.
func svgOf(capture string, columns int, t theme) string {
	lines := strings.Split(strings.TrimSuffix(capture, "\n"), "\n")
	var backs, words strings.Builder
	var p pen
	for row, line := range lines {
		column := 0
		for i, piece := range strings.Split(line, "\x1b[") {
			if i > 0 {
				var numbers string
				numbers, piece, _ = strings.Cut(piece, "m")
				p.set(numbers, t)
			}
			p.draw(&backs, &words, piece, row, column, t)
			column += ansi.StringWidth(piece)
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="DejaVu Sans Mono,Menlo,monospace" font-size="13">
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
<g shape-rendering="crispEdges">
%s</g>
%s</svg>
`, float64(columns)*cellWidth+2*margin, len(lines)*cellHeight+2*margin, t.background, &backs, &words)
}

// draw adds one piece of text. Each word is placed by itself, so that the columns hold in any font.
func (p *pen) draw(backs, words *strings.Builder, piece string, row, column int, t theme) {
	ink := cmp.Or(p.text, t.text)
	paper := p.background
	if p.reverse {
		paper = ink
		ink = cmp.Or(p.background, t.background)
	}
	top := margin + row*cellHeight
	left := func() float64 { return margin + float64(column)*cellWidth }
	if paper != "" && piece != "" {
		// A little more than the cells leaves no gap between neighbours.
		width := float64(ansi.StringWidth(piece))*cellWidth + 0.5
		fmt.Fprintf(backs, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", left(), top, width, cellHeight, paper)
	}
	style := `fill="` + ink + `"`
	if p.bold {
		style += ` font-weight="bold"`
	}
	if p.dim {
		style += ` opacity=".6"`
	}
	if p.underline {
		style += ` text-decoration="underline"`
	}
	for word := range strings.SplitSeq(strings.ReplaceAll(piece, "\u00a0", " "), " ") {
		if word != "" {
			fmt.Fprintf(words, `<text x="%.1f" y="%d" %s>%s</text>`+"\n", left(), top+13, style, html.EscapeString(word))
		}
		column += ansi.StringWidth(word) + 1
	}
}
