package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

// Models is a line for each model, with the aliases that stand for it.
func Models(list engine.ModelList, s term.Style) string {
	var rows [][]string
	for _, m := range list.Models {
		aliases := slices.DeleteFunc(slices.Sorted(maps.Keys(list.Aliases)), func(alias string) bool { return list.Aliases[alias] != m.ID })
		rows = append(rows, []string{text.Name(m.ID), text.Line(m.Label, 80), s.Accent(strings.Join(aliases, ", "))})
	}
	if list.Unverified != "" {
		return Table(rows) + s.Warn("unverified: ") + text.Line(list.Unverified, 400) + "\n"
	}
	return Table(rows)
}

// Quota is a bar for each window of each pool.
func Quota(q engine.Quota, s term.Style) string {
	var rows [][]string
	for _, b := range q.Buckets {
		const cells = 20
		left := min(max(b.Remaining, 0), 1)
		full, paint, resets := int(math.Ceil(left*cells)), s.Good, ""
		if left < 0.2 {
			paint = s.Bad
		}
		if !b.Resets.IsZero() {
			resets = "resets " + Resets(b.Resets)
		}
		bar := paint(strings.Repeat("█", full)) + s.Dim(strings.Repeat("░", cells-full))
		rows = append(rows, []string{text.Line(b.Group, 40), text.Line(b.Window, 20), bar, fmt.Sprintf("%3.0f%% left", left*100), s.Dim(resets)})
	}
	summary := "quota: " + q.Status
	if q.Model != "" {
		summary += " for " + text.Name(q.Model)
	}
	if q.Reason != "" {
		summary += " (" + text.Line(q.Reason, 400) + ")"
	}
	return Table(rows) + summary + "\n"
}
