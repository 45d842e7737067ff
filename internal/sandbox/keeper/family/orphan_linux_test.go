package family

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// readTable gives what macOS would: no environment, and no mark of any other kind.
func readTable() []Process {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	var table []Process
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 20 {
			continue
		}
		number := func(text string) int {
			n, _ := strconv.Atoi(text)
			return n
		}
		table = append(table, Process{
			ID: number(filepath.Base(filepath.Dir(file))), Parent: number(fields[1]), Group: number(fields[2]),
			Session: number(fields[3]), Started: int64(number(fields[19])),
		})
	}
	return table
}

// Claude Code and Codex run each command in a session of its own, like this one.
func TestAnOrphanWithoutAnEnvironmentIsFound(t *testing.T) {
	shell := exec.CommandContext(t.Context(), "sh", "-c", "read go; env -i sleep 60 >/dev/null & echo $!")
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, _ := shell.StdinPipe()
	output, _ := shell.StdoutPipe()
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	var watching, late Family
	watching.Update(readTable(), os.Getpid())

	input.Close()
	var orphan int
	if _, err := fmt.Fscan(bufio.NewReader(output), &orphan); err != nil {
		t.Fatal(err)
	}
	defer syscall.Kill(orphan, syscall.SIGKILL) //nolint:errcheck // It ends by itself in any case.
	if err := shell.Wait(); err != nil {
		t.Fatal(err)
	}

	if members := watching.Update(readTable(), os.Getpid()); !slices.Contains(members, orphan) || slices.Contains(members, os.Getppid()) {
		t.Errorf("the members are %v, and the orphan is %d", members, orphan)
	}
	if slices.Contains(late.Update(readTable(), os.Getpid()), orphan) {
		t.Error("the process is no orphan, since it was found without its shell having been seen")
	}
}
