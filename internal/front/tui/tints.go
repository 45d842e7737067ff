package tui

import (
	"image/color"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/term"
)

// tint is the escape sequence for a background. The zero tint leaves the terminal's own.
type tint string

// behind puts the tint behind text that may have colours of its own. A tint inside the text stays.
func (t tint) behind(words string) string {
	if t == "" {
		return words
	}
	const reset = "\x1b[0m"
	return string(t) + strings.ReplaceAll(words, reset, reset+string(t)) + reset
}

// across puts the tint behind a whole line of that width.
func (t tint) across(words string, width int) string {
	if t == "" {
		return words
	}
	// Plain spaces at a line's end are drawn by erasing, which not every terminal does in colour.
	return t.behind(term.Fit(words, width-1) + "\u00a0")
}

// tints are backgrounds close to the terminal's own, so that its text colours stay readable on them.
// They are all zero until the terminal has said what its background is, and where it has too few colours.
type tints struct {
	selected       tint
	added, removed tint
	// addedWords and removedWords are for the part of a line that differs from its counterpart.
	addedWords, removedWords tint
}

// tintsFor returns the tints for a terminal. Its background is nil if it is not known.
func tintsFor(background color.Color, profile colorprofile.Profile) tints {
	if background == nil || profile < colorprofile.ANSI256 {
		return tints{}
	}
	grey, _ := color.GrayModel.Convert(background).(color.Gray)
	indexed := func(index ansi.IndexedColor) tint { return tintOf(index) }
	switch {
	case profile == colorprofile.TrueColor:
		blue := color.RGBA{R: 110, G: 140, B: 200}
		green := color.RGBA{R: 46, G: 190, B: 80}
		red := color.RGBA{R: 250, G: 80, B: 75}
		return tints{
			selected: blend(background, blue, 30),
			added:    blend(background, green, 15), addedWords: blend(background, green, 36),
			removed: blend(background, red, 15), removedWords: blend(background, red, 36),
		}
	// Among 256 colours, the nearest to a blend is a grey, and the darkest red and green are too loud for whole lines.
	case grey.Y < 128:
		return tints{selected: indexed(237), addedWords: indexed(22), removedWords: indexed(52)}
	default:
		return tints{selected: indexed(252), added: indexed(194), addedWords: indexed(157), removed: indexed(224), removedWords: indexed(217)}
	}
}

// blend mixes some percent of a colour into the background.
func blend(background color.Color, with color.RGBA, percent int) tint {
	base, _ := color.RGBAModel.Convert(background).(color.RGBA)
	mix := func(from, to uint8) uint8 { return uint8((int(from)*(100-percent) + int(to)*percent) / 100) }
	return tintOf(color.RGBA{R: mix(base.R, with.R), G: mix(base.G, with.G), B: mix(base.B, with.B), A: 255})
}

func tintOf(c color.Color) tint { return tint(ansi.Style{}.BackgroundColor(c).String()) }

// retint follows what the terminal has said of itself.
func (m *model) retint() {
	if m.style.On() {
		m.tints = tintsFor(m.background, m.profile)
	}
}

// highlight marks text as that which the keys act on, over a width.
func (m *model) highlight(words string, width int) string {
	if m.tints.selected == "" {
		return m.style.Selected(term.Fit(ansi.Strip(words), width))
	}
	return m.tints.selected.across(words, width)
}
