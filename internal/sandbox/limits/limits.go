// Package limits caps the memory, processes and disk of a command, and measures what it used.
//
// The supervisor watches every command. Where it may make cgroups, the kernel also holds the line between two looks.
package limits

import (
	"cmp"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

// Caps bound one command, with all that it starts. A cap that is zero has its default.
type Caps struct {
	// Memory is in bytes. The default is four fifths of the machine's.
	Memory int64
	// Processes counts each thread, as the kernel does.
	Processes int64
	// Disk counts the bytes of the files that the command makes or changes.
	Disk int64
}

func (c Caps) withDefaults() Caps {
	return Caps{
		Memory:    cmp.Or(c.Memory, machineMemory()/5*4),
		Processes: cmp.Or(c.Processes, 10_000),
		Disk:      cmp.Or(c.Disk, 50e9),
	}
}

// Resource names one of the caps, as the settings do.
type Resource string

// The resources that have caps.
const (
	Memory    Resource = "memory"
	Processes Resource = "processes"
	Disk      Resource = "disk"
)

// ExceededError says that a command was ended because it passed a cap.
type ExceededError struct {
	Resource Resource
	Cap      int64
}

// Amount words the cap's value.
func (e *ExceededError) Amount() string {
	if e.Resource == Processes {
		return strconv.FormatInt(e.Cap, 10)
	}
	return humanize.Bytes(uint64(e.Cap))
}

func (e *ExceededError) Error() string {
	return fmt.Sprintf("the command passed caps.%s, which is %s", e.Resource, e.Amount())
}

// Usage is what commands took from the machine.
type Usage struct {
	// PeakMemory is the most bytes that one command held at once.
	PeakMemory int64
	// ProcessorTime is that of all processes together.
	ProcessorTime time.Duration
}

// Meter adds up the usage of commands. It is safe for concurrent use, and a nil one counts nothing.
type Meter struct {
	mu    sync.Mutex
	total Usage
}

func (m *Meter) add(u Usage) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total.PeakMemory = max(m.total.PeakMemory, u.PeakMemory)
	m.total.ProcessorTime += u.ProcessorTime
}

// Total is the usage of the commands that have ended.
func (m *Meter) Total() Usage {
	if m == nil {
		return Usage{}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}
