// Package procfs reads what Linux says about processes.
package procfs

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Process is the state of one process at one moment.
type Process struct {
	ID, Parent int
	Threads    int
	// Ended is true for a process that only waits for its parent to notice.
	Ended bool
	// Resident is its memory in bytes, with all that it shares.
	Resident int64
	// Ticks count the processor time that it has used, with that of the children that it has waited for.
	Ticks int64
	// signals has a bit for each signal that it blocks, ignores or catches.
	signals int64
}

// Handles reports whether the process blocks, ignores or catches one of the standard signals.
func (p Process) Handles(signal syscall.Signal) bool { return p.signals&(1<<(signal-1)) != 0 }

// Path names a file in the folder of a process or thread.
func Path(id int, name string) string { return "/proc/" + strconv.Itoa(id) + "/" + name }

// IDs lists every process. A list that cannot be read is empty.
func IDs() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	var ids []int
	for _, name := range names {
		if name[0] > '9' {
			continue
		}
		if id, err := strconv.Atoi(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// Read returns a process by its id, or by that of one of its threads. It reports false for one that is gone.
func Read(id int) (Process, bool) {
	stat, _ := os.ReadFile(Path(id, "stat")) // Without it there are no fields.
	// The second field is the program's name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 32 || fields[0] == "X" {
		return Process{}, false
	}
	// field takes the numbers that proc_pid_stat(5) gives.
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fields[number-3], 10, 64)
		return value
	}
	return Process{
		ID:       id,
		Parent:   int(field(4)),
		Threads:  int(field(20)),
		Ended:    fields[0] == "Z" && field(20) <= 1,
		Resident: field(24) * int64(os.Getpagesize()),
		Ticks:    field(14) + field(15) + field(16) + field(17),
		signals:  field(32) | field(33) | field(34),
	}, true
}

// Descendants returns all that descend from a process. It reads a file for each process on the machine.
func Descendants(ancestor int) []Process {
	children := map[int][]Process{}
	for _, id := range IDs() {
		if p, ok := Read(id); ok && id != ancestor {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	found := children[ancestor]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].ID]...)
	}
	return found
}

// Number returns the number after "key:" in a file of a process, such as "status". It reports false if there is none.
func Number(id int, file, key string) (int64, bool) {
	data, _ := os.ReadFile(Path(id, file)) // Without it there are no lines.
	for line := range strings.Lines(string(data)) {
		words := strings.Fields(line)
		if len(words) > 1 && words[0] == key+":" {
			value, err := strconv.ParseInt(words[1], 10, 64)
			return value, err == nil
		}
	}
	return 0, false
}
