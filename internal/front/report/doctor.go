package report

import (
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/doctor"
	"github.com/locum/locum/internal/util/text"
)

// Diagnoses is a line for each thing that doctor looked at, with its remedy below.
func Diagnoses(found []doctor.Diagnosis, s term.Style) string {
	marks := map[doctor.State]string{doctor.Fine: s.Good("✓"), doctor.Absent: s.Dim("-"), doctor.Doubtful: s.Warn("!"), doctor.Broken: s.Bad("✗")}
	var rows [][]string
	for _, d := range found {
		rows = append(rows, []string{marks[d.State] + " " + text.Name(d.Name), text.Line(d.Detail, 600)})
		if d.Remedy != "" {
			rows = append(rows, []string{"", s.Dim("→ " + text.Line(d.Remedy, 600))})
		}
	}
	return Table(rows)
}
