package agywrap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/text"
)

// flag is one of the wrapper's options. It takes a value if it names one.
type flag struct{ name, value, help string }

var flags = []flag{
	{"--launch-agy", "", "run agy; without this, the delegation is only validated"},
	{"--validation-only", "", "only validate, even with --launch-agy"},
	{"--dry-run", "", "the same"},
	{"--repo-root", "PATH", "the project, or a folder in it (default: here)"},
	{"--run-id", "ID", "the bundle's name (default: the time and random digits)"},
	{"--agy-bin", "PATH", "the agy executable"},
	{"--audit-store", "DIR", "where a copy of the result goes (default: ~/.claude/delegation-audit)"},
	{"--envelope", "PATH", "an agy.delegation.v1 file, which replaces all the flags below"},
	{"--role", "ROLE", "coder (default) or reviewer"},
	{"--task", "TEXT", "what to do"},
	{"--task-file", "PATH", "the same, from a file, or with \"-\" from stdin"},
	{"--mode", "MODE", "patch-only (a coder's default) or no-write (a reviewer's)"},
	{"--model", "MODEL", "an id or an alias (default: flash)"},
	{"--review-lens", "LENS", "adversarial (default), quality, scope-gap or security-ops"},
	{"--write-set", "PATH", "a file or folder that may change; repeatable (default: any)"},
	{"--verification-command", "CMD", "a shell line to run on the result; repeatable"},
	{"--verification-required", "", "fail unless those commands pass"},
	{"--no-verification-required", "", "only record them (default)"},
	{"--verification-run-scope", "SCOPE", "clone (default), or none to skip them"},
	{"--apply-policy", "POLICY", "preserve-patch"},
	{"--evidence", "LEVEL", "how much to print: minimal, summary (default) or full"},
	{"--timeout-seconds", "N", "the limit for agy, and for each command (default: 900)"},
	{"--no-output-seconds", "N", "stop agy after so long a silence (default: locum's silence setting)"},
	{"--provenance-required", "", "fail unless agy's output shows that it ran (default)"},
	{"--no-provenance-required", "", "only record that"},
	{"--help", "", "show this help"},
}

// ownFlags are those that every locum command takes. They have no prefixes, so they make none of the wrapper's ambiguous.
var ownFlags = []flag{{"-C", "DIR", ""}, {"--directory", "DIR", ""}, {"--json", "", ""}, {"-q", "", ""}, {"--quiet", "", ""}, {"-h", "", ""}}

// Usage lists the flags.
func Usage() string {
	var b strings.Builder
	for _, f := range flags {
		fmt.Fprintf(&b, "  %-32s %s\n", f.name+" "+f.value, f.help)
	}
	return b.String()
}

// Flags are a parsed command line: the values given for each full name, in order.
type Flags map[string][]string

// Get returns the last value of the first of these flags that was given.
func (f Flags) Get(names ...string) string {
	for _, name := range names {
		if values := f[name]; len(values) > 0 {
			return values[len(values)-1]
		}
	}
	return ""
}

// Has reports whether any of these flags was given.
func (f Flags) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(f[name]) > 0 })
}

// Launches reports whether the flags ask for more than validation.
func (f Flags) Launches() bool {
	return f.Has("--launch-agy") && !f.Has("--validation-only", "--dry-run", "--help", "-h")
}

// ParseFlags reads arguments as Python's argparse does. With an error, it still returns the flags that it could read.
func ParseFlags(args []string) (Flags, error) {
	parsed := Flags{}
	var first error
	for len(args) > 0 {
		used, err := parsed.take(args)
		first, args = cmp.Or(first, err), args[used:]
	}
	return parsed, first
}

func (f Flags) take(args []string) (used int, err error) {
	typed, value, joined := strings.Cut(args[0], "=")
	found := matches(typed)
	if len(found) == 0 {
		return 1, fmt.Errorf("unrecognized arguments: %s", text.Line(args[0], 200))
	}
	if len(found) > 1 {
		var names []string
		for _, m := range found {
			names = append(names, m.name)
		}
		return 1, fmt.Errorf("ambiguous option: %s could match %s", typed, strings.Join(names, ", "))
	}
	name, used := found[0].name, 1
	switch {
	case found[0].value == "" && joined:
		return 1, fmt.Errorf("argument %s: ignored explicit argument %s", name, show(value))
	case found[0].value == "":
		value = "true"
		if rest, negated := strings.CutPrefix(name, "--no-"); negated {
			name, value = "--"+rest, "false"
		}
	case joined:
	case len(args) == 1 || isOption(args[1]):
		return 1, fmt.Errorf("argument %s: expected one argument (write %[1]s=VALUE if it starts with a dash)", name)
	default:
		value, used = args[1], 2
	}
	if found[0].value == "N" {
		n, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil {
			return used, fmt.Errorf("argument %s: invalid int value: %s", name, show(value))
		}
		value = strconv.Itoa(n)
	}
	f[name] = append(f[name], value)
	return used, nil
}

// matches returns the flag of that name, or else all that start with it.
func matches(typed string) (found []flag) {
	for _, f := range slices.Concat(flags, ownFlags) {
		if f.name == typed {
			return []flag{f}
		}
		if f.help != "" && len(typed) > len("--") && strings.HasPrefix(f.name, typed) {
			found = append(found, f)
		}
	}
	return found
}

// isOption is false for a lone dash, a negative number and prose that starts with a dash.
func isOption(arg string) bool {
	typed, _, _ := strings.Cut(arg, "=")
	prose := strings.Contains(arg, " ") || (arg != "--" && strings.Trim(arg, "-.0123456789") == "")
	return strings.HasPrefix(arg, "-") && (len(matches(typed)) > 0 || !prose)
}

// envelope reads the envelope's file, or makes one from the flags. Their paths are relative to dir.
func (f Flags) envelope(dir string, stdin io.Reader) (Envelope, error) {
	read := func(name string) (string, error) {
		if f.Get(name) == "-" {
			return text.Read(stdin, record.TaskLimit)
		}
		return text.ReadFile(from(dir, f.Get(name)), record.TaskLimit)
	}
	if f.Has("--envelope") {
		source, err := read("--envelope")
		if err != nil {
			return Envelope{}, fmt.Errorf("read the envelope: %w", err)
		}
		return ParseEnvelope(source)
	}
	if !f.Has("--task", "--task-file") {
		return Envelope{}, errors.New("--task or --task-file is required when --envelope is not given")
	}
	verification := map[string]any{}
	values := map[string]any{"role": coder, "verification": verification}
	// validate ignores the keys of the flags that are not about the envelope.
	for name, given := range f {
		into, key, last := values, strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_"), f.Get(name)
		if rest, nested := strings.CutPrefix(key, "verification_"); nested {
			into, key = verification, strings.Replace(rest, "command", "commands", 1)
		}
		switch {
		case key == "write_set" || key == "commands":
			var list []any
			for _, item := range given {
				list = append(list, item)
			}
			into[key] = list
		case strings.HasSuffix(key, "required"):
			into[key] = last == "true"
		case strings.HasSuffix(key, "seconds"):
			into[key] = json.Number(last)
		default:
			into[key] = last
		}
	}
	if f.Has("--task-file") {
		task, err := read("--task-file")
		if err != nil {
			return Envelope{}, fmt.Errorf("read the task: %w", err)
		}
		values["task"] = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(task)
	}
	return validate(values)
}

// from makes a path absolute.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
