package report

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// Table lines up cells that may be coloured.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2)
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// roomForBoth is the width that a live run's task and activity need. With less, its name stands for the task.
const roomForBoth = 50

// Clip cuts each line of a table to a terminal's width.
func Clip(table string, columns int) string {
	lines := strings.Split(table, "\n")
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, columns, "…")
	}
	return strings.Join(lines, "\n")
}

// Runs is a row for each run. A live one shows its latest activity.
func Runs(runs []record.Result, titleWidth int, s term.Style) string {
	rows := [][]string{{s.Dim("ID"), s.Dim("NAME"), s.Dim("STATUS"), s.Dim("ENGINE"), s.Dim("AGE"), s.Dim("TASK")}}
	for _, r := range runs {
		status, task := Status(r, s), text.Line(r.Title, titleWidth)
		if !r.Applied.IsZero() {
			status = s.Dim("✓ applied")
		}
		if len(r.Warnings) > 0 {
			task = text.Line(r.Title, titleWidth-12) + s.Warn(" ("+text.Count(len(r.Warnings), "warning")+")")
		}
		if r.Activity != "" {
			task = text.Line(r.Title, titleWidth/2) + s.Dim(" · "+text.Line(r.Activity, titleWidth/2))
		}
		if r.Activity != "" && r.Name != "" && titleWidth < roomForBoth {
			task = s.Dim(text.Line(r.Activity, titleWidth))
		}
		rows = append(rows, []string{s.Accent(r.ID), text.Name(r.Name), status, r.Engine, term.Elapsed(max(time.Since(r.Started), time.Second)), task})
	}
	return Table(rows)
}
