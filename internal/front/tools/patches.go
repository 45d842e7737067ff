package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/locum/locum/internal/front/report"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

// pageBytes is one page of a diff. Pi cuts a tool's text at 20 KB.
const pageBytes = 16 << 10

func (s Set) diffTool() Tool {
	return Tool{
		Name:        "diff",
		Description: "Read a run's patch, or its work so far, 16 KB a page.",
		Schema:      schema(idProperty+`, "page": {"type": "integer", "description": "From 1"}`, "id"),
		ReadOnly:    true, Idempotent: true,
		Call: func(ctx context.Context, call Call) (Result, error) {
			var args struct {
				ID   string `json:"id"`
				Page int    `json:"page"`
			}
			if err := Decode(call.Args, &args); err != nil {
				return Result{}, err
			}
			r, err := s.FindWork(ctx, call.Dir, args.ID)
			if err != nil {
				return Result{}, err
			}
			var page Result
			err = s.Core.Ledger.UseWorkSoFar(ctx, r, func(r record.Result) (err error) {
				page, err = diffPage(r, max(args.Page, 1))
				return err
			})
			return page, err
		},
	}
}

// diffPage returns one page of a run's diff. Only a run that is still going may have no patch.
func diffPage(r record.Result, number int) (Result, error) {
	page := &pager{skip: number - 1}
	if r.Patch != nil {
		file, err := os.Open(*r.Patch)
		if err != nil {
			return Result{}, fmt.Errorf("open the diff: %w", err)
		}
		defer file.Close()
		if err := report.Diff(page, file, term.Style{}); err != nil && !errors.Is(err, io.ErrShortWrite) {
			return Result{}, fmt.Errorf("read the diff: %w", err)
		}
	}
	if page.skip > 0 {
		return Result{}, fmt.Errorf("the patch of run %s has only %s", r.ID, text.Count(number-page.skip, "page"))
	}
	warnings := report.Warnings(r.Warnings, rows, term.Style{})
	if r.Status.Live() {
		warnings = append(warnings, report.SoFar(r))
		// The diff's file does not outlast this call.
		r.Patch = nil
	}
	lines := append([]string{report.Headline(r, term.Style{})}, warnings...)
	lines = append(lines, page.text.String())
	if page.more {
		more := fmt.Sprintf("There is more: ask for page %d", number+1)
		if r.Patch != nil {
			more += ", or read " + *r.Patch
		}
		lines = append(lines, more)
	}
	return Result{Text: strings.Join(lines, "\n"), Run: &r, Data: map[string]any{
		"id": r.ID, "status": r.Status, "verified": r.Verified, "warnings": append([]string{}, warnings...),
		"diff": page.text.String(), "page": number, "more": page.more, "patch": r.Patch,
	}}, nil
}

// pager keeps one page of what is written to it, and then refuses more. A page ends at a line's end where it can.
type pager struct {
	skip int
	text strings.Builder
	more bool
}

func (p *pager) Write(b []byte) (int, error) {
	for i, c := range b {
		size := p.text.Len()
		startsLine, startsRune := strings.HasSuffix(p.text.String(), "\n"), c&0xC0 != 0x80
		if (size >= pageBytes-1024 && startsLine) || (size >= pageBytes && startsRune) {
			if p.more = p.skip == 0; p.more {
				return i, io.ErrShortWrite
			}
			p.skip--
			p.text.Reset()
		}
		p.text.WriteByte(c)
	}
	return len(b), nil
}

func (s Set) runsTool() Tool {
	return Tool{
		Name:        "runs",
		Description: "List this project's live and recent runs, newest first.",
		Schema:      schema(""),
		ReadOnly:    true, Idempotent: true,
		Call: func(ctx context.Context, call Call) (Result, error) {
			if err := Decode(call.Args, &struct{}{}); err != nil {
				return Result{}, err
			}
			list, err := s.Core.Ledger.List(ctx, ledger.ListOptions{Dir: call.Dir, Limit: 15})
			if err != nil {
				return Result{}, err
			}
			listed := []map[string]any{}
			for _, r := range list.Runs {
				listed = append(listed, map[string]any{
					"id": r.ID, "status": r.Status, "verified": r.Verified, "applied": !r.Applied.IsZero(), "engine": r.Engine,
					"task": text.Line(r.Title, 80), "activity": r.Activity, "warnings": len(r.Warnings),
				})
			}
			wording := "This project has no runs yet."
			if len(listed) > 0 {
				wording = report.Runs(list.Runs, 80, term.Style{})
			}
			return Result{Text: wording, Data: map[string]any{"runs": listed, "older": list.Older}}, nil
		},
	}
}
