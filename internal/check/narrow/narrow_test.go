package narrow_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/check/narrow"
	"github.com/locum/locum/internal/record"
)

func TestWhichTestsAreTakenOut(t *testing.T) {
	goFiles := map[string]string{"a/a_test.go": "x", "a/more_test.go": "x", "b/b.go": "x", "b/b_test.go": "x", "root_test.go": "x"}
	for name, c := range map[string]struct {
		narrow        func(narrow.Input) (narrow.Omitted, error)
		runner        string
		files         map[string]string
		suites, edits string
		// want names each file that is gone with a minus, and each that is empty with a zero.
		want string
	}{
		"other Go packages": {
			narrow: narrow.Unaffected, runner: "go test", files: goFiles, suites: ". a b gone", edits: "a/a_test.go", want: "-b/b_test.go -root_test.go",
		},
		"all but the root package": {
			narrow: narrow.Unaffected, runner: "go test", files: goFiles, suites: ". b", edits: "root_test.go", want: "-b/b_test.go",
		},
		"a fixture may serve any package": {
			narrow: narrow.Unaffected, runner: "go test", files: goFiles, suites: ". a b", edits: "a/a_test.go a/testdata/x",
		},
		"so may one that is named like a test": {
			narrow: narrow.Unaffected, runner: "go test", files: goFiles, suites: ". a b", edits: "b/testdata/x_test.go",
		},
		"Python's tests share a process": {
			narrow: narrow.Unaffected, runner: "pytest", files: map[string]string{"test_a.py": "x", "test_b.py": "x"},
			suites: "test_a.py test_b.py", edits: "test_a.py",
		},
		"imported tests stay": {
			narrow: narrow.Unedited, runner: "pytest",
			files:  map[string]string{"test_a.py": "import test_b", "test_b.py": "import test_c", "test_c.py": "x", "test_d.py": "x"},
			suites: "test_a.py test_b.py test_c.py test_d.py", edits: "test_a.py", want: "0test_d.py",
		},
		"so do those that a helper imports": {
			narrow: narrow.Unedited, runner: "pytest", files: map[string]string{"conftest.py": "import test_b", "test_a.py": "x", "test_b.py": "x"},
			suites: "test_a.py test_b.py", edits: "test_a.py",
		},
		"code with doc tests stays": {
			narrow: narrow.Unedited, runner: "pytest", files: map[string]string{"calc.py": "x", "test_a.py": "x"},
			suites: "calc.py test_a.py", edits: "test_a.py",
		},
		"jest takes no empty file": {
			narrow: narrow.Unedited, runner: "jest", files: map[string]string{"a.test.js": "x", "b.test.js": "x"},
			suites: "a.test.js b.test.js ../out.test.js", edits: "a.test.js", want: "-b.test.js",
		},
		"Rust's integration tests": {
			narrow: narrow.Unedited, runner: "cargo test", files: map[string]string{"src/lib.rs": "x", "tests/slow.rs": "x"},
			suites: "src/lib.rs tests/slow.rs", edits: "src/lib.rs", want: "0tests/slow.rs",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tree := writeTree(t, c.files)
			report := record.TestReport{Runners: []string{c.runner}}
			for suite := range strings.FieldsSeq(c.suites) {
				report.Tests = append(report.Tests, record.Test{Suite: strings.TrimSuffix(suite, "."), Name: "t"})
			}
			omitted, err := c.narrow(narrow.Input{Tree: tree, Edited: strings.Fields(c.edits), Base: []record.TestReport{report}})
			if err != nil {
				t.Fatal(err)
			}
			got := losses(tree, c.files)
			if strings.Join(got, " ") != c.want || len(omitted) != len(got) {
				t.Errorf("the tree lost %q and %v counts as omitted, want %q", got, omitted, c.want)
			}
		})
	}
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := t.TempDir()
	for name, content := range files {
		file := filepath.Join(tree, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return tree
}

func losses(tree string, files map[string]string) []string {
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content, err := os.ReadFile(filepath.Join(tree, name))
		if err != nil {
			lost = append(lost, "-"+name)
		} else if len(content) == 0 {
			lost = append(lost, "0"+name)
		}
	}
	return lost
}
