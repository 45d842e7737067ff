package report

import (
	"fmt"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// pins is a line for each submodule that the patch moves.
func pins(r record.Result) []string {
	var lines []string
	for _, pin := range r.Pins {
		lines = append(lines, fmt.Sprintf("submodule %s moves from %.8s to %.8s", text.Name(pin.Path), pin.Old, pin.New))
	}
	return lines
}

// kept is a line for each of the first pieces of work that the bundle holds beside the patch.
func kept(r record.Result, o Options) []string {
	var lines []string
	for _, k := range r.Kept[:min(o.Rows, len(r.Kept))] {
		lines = append(lines, o.Style.Warn("kept, not in the patch: ")+text.Line(k.Label(), 200)+"  "+o.Style.Dim(text.Name(k.File)))
	}
	if rest := len(r.Kept) - o.Rows; rest > 0 {
		lines = append(lines, o.Style.Warn(fmt.Sprintf("and %d more kept, listed in the bundle's result.json", rest)))
	}
	return lines
}
