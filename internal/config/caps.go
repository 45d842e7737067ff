package config

import (
	"cmp"
	"fmt"
)

// Caps bound each command of a run. One that is zero has the sandbox's default.
type Caps struct {
	Memory    Size  `yaml:"memory"`
	Processes int64 `yaml:"processes"`
	Disk      Size  `yaml:"disk"`
}

// overlay returns c with the caps that a stronger source sets.
func (c Caps) overlay(stronger Caps) Caps {
	return Caps{
		Memory:    cmp.Or(stronger.Memory, c.Memory),
		Processes: cmp.Or(stronger.Processes, c.Processes),
		Disk:      cmp.Or(stronger.Disk, c.Disk),
	}
}

func (c Caps) validate() error {
	if c.Processes < 0 {
		return fmt.Errorf("caps.processes cannot be %d: use 1 or more", c.Processes)
	}
	return nil
}
