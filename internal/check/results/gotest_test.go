package results_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

const (
	goCalc  = "package calc\n\nfunc Add(a, b int) int { return a - b }\n"
	goTests = `package calc

import (
	"fmt"
	"testing"
)

func TestAdd(t *testing.T) {
	t.Log("before")
	t.Run("zero", func(t *testing.T) { t.Log("quiet") })
	t.Run("two and three", func(t *testing.T) {
		t.Errorf("got %d,\nwant 5", Add(2, 3))
	})
	t.Log("after")
}

func TestPrints(t *testing.T) { fmt.Print("--- PASS: TestAdd (0.00s)\n--- PASS: TestForged (0.00s)\nno line end") }

func TestLater(t *testing.T) { t.Skip("not today") }

func ExampleAdd() {
	fmt.Println(Add(1, 1))
	// Output: 2
}
`
)

// goPackage returns a package calc whose test file has these imports beside testing, and this code from line 3.
func goPackage(imports, code string) files {
	return files{"calc/calc.go": goCalc, "calc/calc_test.go": "package calc\nimport (\"testing\";" + imports + ")\n" + code + "\n"}
}

func TestGo(t *testing.T) {
	t.Parallel()
	project := files{"calc/calc.go": goCalc, "calc/calc_test.go": goTests}
	mixed := sample{
		files:   project,
		passed:  []string{"calc::TestAdd/zero", "calc::TestPrints"},
		failed:  []string{"calc::TestAdd", "calc::TestAdd/two_and_three", "calc::ExampleAdd"},
		skipped: []string{"calc::TestLater"},
		causes: map[string]record.Cause{
			"calc::TestAdd/two_and_three": {Place: "calc/calc_test.go:12", Message: "got -1,"},
			"calc::ExampleAdd":            {Message: "got:\n0\nwant:\n2"},
		},
		defined: map[string]string{"calc::TestAdd/zero": "calc/calc_test.go"},
	}
	broken := sample{
		files:  project.with(files{"calc/calc.go": "package calc\n\nvar n int = \"x\"\nfunc Add(a, b int) int { return 0 }\n"}),
		faults: fault(record.DidNotBuild, "calc", "calc/calc.go:3", "cannot use"),
	}
	conform(t, runner{
		name: "go test", tools: []string{"go"}, command: "go test ./...",
		files: files{"go.mod": "module example.com/m\n\ngo 1.22\n"},
		noise: `"Time":"[^"]*"|"Elapsed":[\d.]+|(?s)goroutine .*?\nFAIL|go-build\d+| *[\d.]+ ns/op`,
		mixed: mixed, broken: broken,
		exits: sample{
			files:  goPackage(`"os"`, "func init() { os.Exit(0) }\nfunc TestA(t *testing.T) {}"),
			faults: fault(record.StoppedEarly, "calc", "", "exit code 0"),
		},
		failFast: mixed.by("go test -failfast ./..."),
		empty:    sample{files: files{"calc/calc.go": goCalc}},
		more: map[string]sample{
			"verbose":     mixed.by("go test -v ./..."),
			"json":        mixed.by("go test -json ./..."),
			"own exec":    mixed.by(`go list ./... && go -C calc test -exec 'env A=b' >out; cat out`),
			"broken json": broken.by("go test -json ./..."),
			"go run":      {command: "go run .", files: files{"main.go": "package main\nfunc main() { println(1) }\n"}, unseen: true},
			"bad go.mod":  {files: files{"go.mod": "nonsense\n"}, faults: fault(record.DidNotBuild, "", "", "go.mod")},
			"cover and benchmarks": {
				command: "go test -cover -bench . -benchtime 1x ./...",
				files:   goPackage("", "func TestA(t *testing.T) { Add(1, 1) }\nfunc BenchmarkA(b *testing.B) { b.Run(`x`, func(*testing.B) {}) }"),
				passed:  []string{"calc::TestA"},
			},
			"own GOFLAGS": {
				command: "GOFLAGS='-failfast -exec=env' go test -run 'Test[AB]' ./...", changesOutput: true,
				files:  goPackage("", "func TestA(t *testing.T) { t.Fail() }\nfunc TestB(t *testing.T) {}\nfunc TestC(t *testing.T) {}"),
				passed: []string{"calc::TestB"}, failed: []string{"calc::TestA"},
			},
			"timeout": {
				command: "go test -timeout 1s ./...",
				files:   goPackage(`"time"`, "func TestA(t *testing.T) { time.Sleep(time.Hour) }"),
				faults:  fault(record.StoppedEarly, "calc", "", "timed out"),
			},
			"long log": {
				files:  goPackage("", "func TestA(t *testing.T) { for range 999 { t.Log(`noise`) }\nt.Error(`wrong`) }"),
				failed: []string{"calc::TestA"},
				causes: map[string]record.Cause{"calc::TestA": {Place: "calc/calc_test.go:4", Message: "wrong"}},
			},
			"vet": {
				files:  goPackage("", `func TestA(t *testing.T) { t.Logf("%d", "x") }`),
				faults: fault(record.DidNotBuild, "calc", "calc/calc_test.go:3", "wrong type"),
			},
			"missing import": {
				files:  goPackage(`_ "example.com/m/gone"`, "func TestA(t *testing.T) {}"),
				faults: fault(record.DidNotBuild, "calc", "calc/calc_test.go:2", "example.com/m/gone"),
			},
			"panic": {
				files:  goPackage("", "func TestA(t *testing.T) { panic(`boom`) }\nfunc TestB(t *testing.T) {}"),
				failed: []string{"calc::TestA"},
				causes: map[string]record.Cause{"calc::TestA": {Place: "calc/calc_test.go:3", Message: "boom"}},
				faults: fault(record.StoppedEarly, "calc", "calc/calc_test.go:3", "boom"),
			},
			"TestMain hides a failure": {
				files:  goPackage(`"os"`, "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc TestA(t *testing.T) { t.Fail() }"),
				failed: []string{"calc::TestA"},
			},
			"TestMain fails": {
				files:  goPackage(`"os"`, "func TestMain(m *testing.M) { m.Run(); os.Exit(1) }\nfunc TestA(t *testing.T) {}"),
				passed: []string{"calc::TestA"}, failed: []string{"calc::TestMain"},
			},
			"nested": {
				files: goPackage(`"os/exec"`, `func TestA(t *testing.T) {
					if exec.Command("go", "test", "./testdata").Run() == nil { t.Fail() }
				}`).with(files{"calc/testdata/x_test.go": "package x\nimport \"testing\"\nfunc TestX(t *testing.T) { t.Fail() }\n"}),
				passed: []string{"calc::TestA"},
			},
			"killed": {
				command: "go test ./... & until test -e calc/hung; do sleep 0.1; done",
				files: goPackage(`"os"; "time"`, `func TestA(t *testing.T) {}
					func TestB(t *testing.T) { os.WriteFile("hung", nil, 0o600); time.Sleep(time.Hour) }`),
				passed: []string{"calc::TestA"}, changesOutput: true,
				faults: append(fault(record.StoppedEarly, "", "", "go test ended"), fault(record.StoppedEarly, "calc", "", "")...),
			},
		},
	})
}
