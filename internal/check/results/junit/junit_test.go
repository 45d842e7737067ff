package junit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/locum/locum/internal/record"
)

const sample = `<?xml version="1.0"?>
<testsuites failures="2"><testsuite name="outer" file="a.js" failures="2">
  <properties><property name="testcase"/></properties>
  <testcase classname="C" name="passes"><system-out><failure/></system-out></testcase>
  <testsuite name="inner">
    <testcase name="fails" file="b.js"><skipped/><failure message="1 &lt; 2"><![CDATA[at b.js:3]]></failure><error message="later"/></testcase>
  </testsuite>
  <testcase name="skipped"><skipped message="not here"/></testcase>
  <testcase name="disabled" status="notrun"/>
  <testcase name="marked" status="fail"><skipped/></testcase>
  <error message="set-up broke"/>
</testsuite></testsuites>`

func describe(document string) ([]string, error) {
	words := map[record.Outcome]string{record.TestPassed: "pass", record.TestFailed: "fail", record.TestSkipped: "skip"}
	var lines []string
	err := Read(strings.NewReader(document), func(c Case) {
		fields := []string{words[c.Outcome], strings.Join(c.Suites, "/"), c.Class, c.Name, c.File, c.Message, c.Detail}
		lines = append(lines, strings.Join(fields, "|"))
	})
	return lines, err
}

func TestCasesAreReadWithTheirOutcomes(t *testing.T) {
	want := []string{
		"pass|outer|C|passes|a.js||",
		"fail|outer/inner||fails|b.js|1 < 2|at b.js:3",
		"skip|outer||skipped|a.js|not here|",
		"skip|outer||disabled|a.js||",
		"fail|outer||marked|a.js||",
		"fail|outer|||a.js|set-up broke|",
	}
	got, err := describe(sample)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		label, name string
		encoding    encoding.Encoding
	}{
		{"UTF-8", "é日", unicode.UTF8BOM},
		{"UTF-16", "é日", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{"utf-16", "é日", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"ISO-8859-1", "é", charmap.ISO8859_1},
		{"Shift_JIS", "日", japanese.ShiftJIS},
	} {
		plain := fmt.Sprintf(`<?xml version="1.0" encoding="%s"?><testsuite><testcase name="%s"/></testsuite>`, c.label, c.name)
		document, err := c.encoding.NewEncoder().String(plain)
		if err != nil {
			t.Fatal(err)
		}
		got, err := describe(document)
		if err != nil || !slices.Equal(got, []string{"pass|||" + c.name + "|||"}) {
			t.Errorf("%s: got %q, %v", c.label, got, err)
		}
	}
}

func TestBadReportsAreErrors(t *testing.T) {
	for name, document := range map[string]string{
		"mismatched tags":  `<testsuite><testcase></testsuite>`,
		"entities":         `<!DOCTYPE a [<!ENTITY b SYSTEM "file:///dev/zero">]><testsuite/>`,
		"unknown entity":   `<testsuite name="&b;"/>`,
		"unknown encoding": `<?xml version="1.0" encoding="none"?><testsuite/>`,
		"deep":             strings.Repeat("<testsuite>", 200) + strings.Repeat("</testsuite>", 200),
		"huge text":        "<testsuite/>" + strings.Repeat(" ", 2*maxToken),
		"unlisted failure": `<testsuite failures="1"><testcase name="a"/></testsuite>`,
	} {
		if _, err := describe(document); err == nil || errors.Is(err, ErrOtherDocument) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for n := range len(sample) {
		if _, err := describe(sample[:n]); err == nil {
			t.Errorf("the first %d bytes are taken for a whole report", n)
		}
	}
}

func TestOtherDocumentsAreToldApart(t *testing.T) {
	if _, err := describe(`<coverage><testsuite/></coverage>`); !errors.Is(err, ErrOtherDocument) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add("\xff\xfe<\x00a\x00/\x00>\x00")
	f.Fuzz(func(t *testing.T, document string) {
		_ = Read(strings.NewReader(document), func(c Case) {
			if c.Outcome == record.TestAbsent || len(c.Detail) > maxDetail {
				t.Errorf("got %+v", c)
			}
		})
	})
}

func BenchmarkRead100000(b *testing.B) {
	one := `  <testcase classname="com.example.CalculatorTest" name="addsNumbers[12345]" time="0.001"/>` + "\n"
	document := "<testsuite>" + strings.Repeat(one, 100_000) + "</testsuite>"
	for b.Loop() {
		if err := Read(strings.NewReader(document), func(Case) {}); err != nil {
			b.Fatal(err)
		}
	}
}
