package check

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
)

// maxHeldLine bounds the unfinished line that a maskedLog holds back.
const maxHeldLine = 1 << 20

// maskedLog masks whole lines, because a password may arrive in two pieces.
type maskedLog struct {
	log  io.WriteCloser
	mask *strings.Replacer
	held []byte
}

func (m *maskedLog) Write(p []byte) (int, error) {
	m.held = append(m.held, p...)
	end := bytes.LastIndexByte(p, '\n') + 1
	if end == 0 && len(m.held) < maxHeldLine {
		return len(p), nil
	}
	ready := len(m.held)
	if end > 0 {
		ready -= len(p) - end
	}
	_, err := io.WriteString(m.log, m.mask.Replace(string(m.held[:ready])))
	m.held = slices.Delete(m.held, 0, ready)
	return len(p), err
}

// Close writes the last line. The log reports a failure to write when it is closed.
func (m *maskedLog) Close() error {
	_, _ = io.WriteString(m.log, m.mask.Replace(string(m.held)))
	return m.log.Close()
}

// maskReport masks the runners' own words. A test that takes an address as its parameter has that in its name.
func maskReport(report record.TestReport, mask *strings.Replacer) {
	for i := range report.Tests {
		t := &report.Tests[i]
		t.Name = mask.Replace(t.Name)
		if t.Cause != nil {
			t.Cause.Message = mask.Replace(t.Cause.Message)
		}
	}
	slices.SortFunc(report.Tests, record.CompareTests)
	for i := range report.Faults {
		report.Faults[i].Message = mask.Replace(report.Faults[i].Message)
	}
}
