package seccomp

import (
	"encoding/binary"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// publishedNumbers returns an architecture's calls by name, from the source of package unix.
func publishedNumbers(t *testing.T, architecture string) map[string]uint32 {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "golang.org/x/sys/unix").Output()
	must(t, err)
	source, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/zsysnum_linux_" + architecture + ".go")
	must(t, err)
	numbers := map[string]uint32{}
	for _, match := range regexp.MustCompile(`SYS_(\w+) += (\d+)`).FindAllStringSubmatch(string(source), -1) {
		number, err := strconv.ParseUint(match[2], 10, 32)
		must(t, err)
		numbers[match[1]] = uint32(number)
	}
	return numbers
}

// run returns what a filter does with a call.
func run(t *testing.T, steps []unix.SockFilter, architecture, number uint32) Action {
	t.Helper()
	var program []bpf.Instruction
	for _, step := range steps {
		program = append(program, bpf.RawInstruction{Op: step.Code, Jt: step.Jt, Jf: step.Jf, K: step.K}.Disassemble())
	}
	machine, err := bpf.NewVM(program)
	must(t, err)
	// This machine is made for packets, whose words are big-endian.
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[numberAt:], number)
	binary.BigEndian.PutUint32(data[architectureAt:], architecture)
	action, err := machine.Run(data)
	must(t, err)
	return Action(action)
}

func TestTheFilterHoldsEveryFormOfA32BitCall(t *testing.T) {
	var rules []Rule
	for call := range numbers32 {
		rules = append(rules, Rule{Call: call, Action: Ask})
	}
	native := publishedNumbers(t, "amd64")
	for wide, narrow := range map[string]string{"amd64": "386", "arm64": "arm"} {
		entry := entries32[wide]
		steps, err := compile(architectures[wide], entry, rules)
		must(t, err)
		for name, number := range publishedNumbers(t, narrow) {
			call, isNative := native[strings.TrimSuffix(strings.TrimSuffix(name, "32"), "_TIME64")]
			want := Allow
			if isNative && slices.ContainsFunc(rules, func(r Rule) bool { return r.Call == call }) {
				want = Ask
			}
			if got := run(t, steps, entry.architecture, number); got != want {
				t.Errorf("%s on %s gets %#x, want %#x", name, narrow, got, want)
			}
			if want != Ask {
				continue
			}
			if got, err := entry.translate(Call{Number: number}); err != nil || got.Number != call {
				t.Errorf("%s on %s is taken for the call %d, with %v", name, narrow, got.Number, err)
			}
		}
		if got := run(t, steps, unix.AUDIT_ARCH_MIPS, 1); got != unix.SECCOMP_RET_KILL_PROCESS {
			t.Errorf("an unknown architecture gets %#x", got)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
