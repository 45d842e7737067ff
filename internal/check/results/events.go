package results

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// These bound the bytes of one event and of a runner's name, and the number of files of events.
const (
	maxEventBytes  = 1 << 20
	maxRunnerBytes = 40
	maxEventFiles  = 50_000
)

const eventsSuffix = ".events"

var (
	outcomes   = map[string]record.Outcome{"pass": record.TestPassed, "fail": record.TestFailed, "skip": record.TestSkipped}
	faultKinds = []record.FaultKind{record.DidNotBuild, record.StoppedEarly, record.BadReport}
	unescaper  = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n")
)

// readEventFiles reads the events of every process, in the order in which they started.
func (r *report) readEventFiles(dir *os.Root) {
	names, err := listNames(dir)
	if err != nil {
		r.fault(record.BadReport, "", record.Cause{Message: "the reports cannot be listed: " + err.Error()})
	}
	lines := bufio.NewReaderSize(nil, 0)
	for _, name := range names {
		if !strings.HasSuffix(name, eventsSuffix) {
			continue
		}
		if lines.Size() < maxEventBytes {
			lines = bufio.NewReaderSize(nil, maxEventBytes)
		}
		r.readFile(dir, name, func(file io.Reader) error {
			lines.Reset(file)
			return r.readEvents(lines)
		})
	}
}

func listNames(dir *os.Root) ([]string, error) {
	folder, err := dir.Open(".")
	if err != nil {
		return nil, fmt.Errorf("open their folder: %w", err)
	}
	defer folder.Close()
	names, err := folder.Readdirnames(maxEventFiles + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read their folder: %w", err)
	}
	if len(names) > maxEventFiles {
		return nil, errors.New("there are more than 50,000")
	}
	slices.Sort(names)
	return names, nil
}

// process is what the events of one process have said so far.
type process struct {
	runner, suite string
	// explained is set once the process has itself said why it stops early.
	explained bool
	ended     bool
}

// readEvents reads the events of one process. Those before an error are kept.
func (r *report) readEvents(lines *bufio.Reader) error {
	var p process
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			break
		}
		if err != nil {
			return fmt.Errorf("an event is cut short or too long: %w", err)
		}
		event := string(line[:len(line)-1])
		if !r.readEvent(&p, splitEvent(event)) {
			return fmt.Errorf("the event %q is malformed or out of place", text.Line(event, 80))
		}
	}
	if p.runner == "" {
		return errors.New("it is empty")
	}
	if !p.ended && !p.explained {
		r.fault(record.StoppedEarly, p.suite, record.Cause{Message: p.runner + " ended before it had run all its tests"})
	}
	return nil
}

// splitEvent returns an event's fields. Those that were left out are empty.
func splitEvent(event string) (fields [7]string) {
	for i := range fields {
		fields[i], event, _ = strings.Cut(event, "\t")
		if strings.Contains(fields[i], `\`) {
			fields[i] = unescaper.Replace(fields[i])
		}
	}
	return fields
}

// readEvent takes one event, and reports whether it made sense.
func (r *report) readEvent(p *process, fields [7]string) bool {
	isStart := fields[0] == "start"
	if p.ended || isStart != (p.runner == "") {
		return false
	}
	switch fields[0] {
	case "start":
		if fields[1] == "" || len(fields[1]) > maxRunnerBytes {
			return false
		}
		p.runner = fields[1]
		p.suite = fields[2]
		r.started(p.runner)
	case "test":
		test := record.Test{Outcome: outcomes[fields[1]], Suite: fields[2], Name: fields[3], File: fields[4]}
		if test.Outcome == record.TestAbsent {
			return false
		}
		if fields[5] != "" || fields[6] != "" {
			test.Cause = &record.Cause{Place: fields[5], Message: fields[6]}
		}
		r.add(test)
	case "fault":
		known := slices.Index(faultKinds, record.FaultKind(fields[1]))
		if known < 0 {
			return false
		}
		kind := faultKinds[known]
		if kind == record.StoppedEarly && fields[2] == p.suite {
			p.explained = true
		}
		r.fault(kind, fields[2], record.Cause{Place: fields[3], Message: fields[4]})
	case "end":
		p.ended = true
	default:
		return false
	}
	return true
}
