// Package junit reads JUnit XML as a stream, in the dialects that test runners write.
package junit

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
)

// ErrOtherDocument says that the input is not a test report, such as a coverage file.
var ErrOtherDocument = errors.New("it is not a JUnit report")

// ErrNoDocument says that the input ends or goes wrong before its first element, so it may not be meant as a report.
var ErrNoDocument = errors.New("it does not begin as an XML document")

// maxDetail bounds the text that is kept of one failure.
const maxDetail = 32 << 10

// Case is one test as the report gives it.
type Case struct {
	// Suites names the suites around it, outermost first. The slice is reused for the next case.
	Suites []string
	// Class, Name, File and Line are its attributes. A case with no file has its suite's.
	Class, Name, File, Line string
	Outcome                 record.Outcome
	// Type, Message and Detail are the attributes and the text of its first failure, or else of its skip.
	Type, Message, Detail string
}

// Read calls each for every case in the report. After an error, the cases so far are not the whole report.
// An error that belongs to a suite and to none of its cases is given as a failed case with no name.
func Read(r io.Reader, each func(Case)) error {
	p := parser{tokens: newTokens(r), each: each}
	roots := 0
	for {
		token, err := p.next()
		if err != nil && roots == 0 {
			return fmt.Errorf("%w: %w", ErrNoDocument, err)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		if !isSuite(start) && roots == 0 {
			return ErrOtherDocument
		}
		if p.entities {
			return errors.New("it declares entities")
		}
		roots++
		if err := p.suite(start, ""); err != nil {
			return err
		}
	}
}

type parser struct {
	*tokens
	each func(Case)
	// suites names those that are open, and failed counts the failed cases so far.
	suites []string
	failed int
}

func isSuite(e xml.StartElement) bool {
	return e.Name.Local == "testsuite" || e.Name.Local == "testsuites"
}

// suite reads a suite, or a list of suites, up to its end tag.
func (p *parser) suite(start xml.StartElement, file string) error {
	if start.Name.Local == "testsuite" {
		p.suites = append(p.suites, attribute(start, "name"))
		defer func() { p.suites = p.suites[:len(p.suites)-1] }()
	}
	if own := attribute(start, "file"); own != "" {
		file = own
	}
	failedBefore := p.failed
	err := p.children(func(child xml.StartElement) error {
		switch name := child.Name.Local; {
		case isSuite(child):
			return p.suite(child, file)
		case name == "testcase":
			return p.testCase(child, file)
		case name == "error" || name == "failure":
			return p.suiteError(child, file)
		}
		return p.skip()
	})
	if err != nil {
		return err
	}
	// Writers disagree about totals, but none counts a failure in a suite where all went well.
	if p.failed == failedBefore && (positive(start, "failures") || positive(start, "errors")) {
		return fmt.Errorf("the suite %.100q counts failures that it does not list", attribute(start, "name"))
	}
	return nil
}

func (p *parser) suiteError(start xml.StartElement, file string) error {
	c := Case{File: file}
	if err := p.cause(&c, start, record.TestFailed); err != nil {
		return err
	}
	p.emit(c)
	return nil
}

func (p *parser) testCase(start xml.StartElement, file string) error {
	c := Case{
		Class: attribute(start, "classname"), Name: attribute(start, "name"),
		File: attribute(start, "file"), Line: attribute(start, "line"),
		Outcome: statedOutcome(start),
	}
	if c.File == "" {
		c.File = file
	}
	explained := false
	err := p.children(func(child xml.StartElement) error {
		switch name := child.Name.Local; {
		case (name == "failure" || name == "error") && !explained:
			explained = true
			return p.cause(&c, child, record.TestFailed)
		case name == "skipped" && c.Outcome != record.TestFailed:
			return p.cause(&c, child, record.TestSkipped)
		}
		return p.skip()
	})
	if err != nil {
		return err
	}
	p.emit(c)
	return nil
}

// statedOutcome reads the attributes with which CTest, GoogleTest and others mark a case that has no child to say so.
func statedOutcome(start xml.StartElement) record.Outcome {
	for _, name := range []string{"status", "result"} {
		switch strings.ToLower(attribute(start, name)) {
		case "fail", "failed", "failure", "error", "undefined":
			return record.TestFailed
		case "notrun", "disabled", "skipped", "suppressed", "pending", "ignored", "untested":
			return record.TestSkipped
		}
	}
	return record.TestPassed
}

// cause reads the element that explains an outcome into c.
func (p *parser) cause(c *Case, start xml.StartElement, outcome record.Outcome) error {
	detail, err := p.text(maxDetail)
	c.Outcome = outcome
	c.Type = attribute(start, "type")
	c.Message = attribute(start, "message")
	c.Detail = string(bytes.TrimSpace(detail))
	return err
}

func (p *parser) emit(c Case) {
	if c.Outcome == record.TestFailed {
		p.failed++
	}
	c.Suites = p.suites
	p.each(c)
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func positive(e xml.StartElement, name string) bool {
	n, err := strconv.Atoi(attribute(e, name))
	return err == nil && n > 0
}
