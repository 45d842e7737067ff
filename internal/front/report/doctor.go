package report

import (
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/text"
)

// Diagnoses is a line for each thing that doctor looked at, with its remedy below.
func Diagnoses(found []run.Diagnosis, s term.Style) string {
	marks := map[run.State]string{run.Fine: s.Good("✓"), run.Absent: s.Dim("-"), run.Doubtful: s.Warn("!"), run.Broken: s.Bad("✗")}
	var rows [][]string
	for _, d := range found {
		rows = append(rows, []string{marks[d.State] + " " + text.Name(d.Name), text.Line(d.Detail, 600)})
		if d.Remedy != "" {
			rows = append(rows, []string{"", s.Dim("→ " + text.Line(d.Remedy, 600))})
		}
	}
	return Table(rows)
}
