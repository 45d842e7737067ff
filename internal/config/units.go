package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is a positive length of time, such as 90s or 1h30m. A bare number counts seconds. It is also a flag's value.
type Duration time.Duration

// Set parses s.
func (d *Duration) Set(s string) error {
	spelled := strings.ToLower(strings.ReplaceAll(s, " ", ""))
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	parsed, err := time.ParseDuration(spelled)
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time: write it like 90s, 20m or 1h30m", s)
	}
	*d = Duration(parsed)
	return nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(b []byte) error { return d.Set(string(b)) }

// Type names the value in a flag's help.
func (d *Duration) Type() string { return "duration" }

func (d *Duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

// Size is a positive number of bytes, such as 500MB or 20 GiB.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (z *Size) UnmarshalText(b []byte) error {
	n, err := humanize.ParseBytes(string(b))
	if err != nil || n == 0 || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size: write it like 500MB or 20GB", b)
	}
	*z = Size(n)
	return nil
}
