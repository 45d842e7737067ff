package sandbox

import "strings"

// explainSystem returns the hint for a line that tells of something which the system refuses to every confined program.
func (b *Box) explainSystem(line string) string {
	switch {
	case b.enforcer == Off:
		return ""
	case strings.Contains(line, "sandbox_apply: Operation not permitted"):
		return "macOS allows no sandbox inside another: turn the tool's own off, as with `swift build --disable-sandbox`"
	case strings.Contains(line, "/bin/ps: Operation not permitted"), strings.Contains(line, "operation not permitted: ps"):
		return "macOS does not let a confined program start ps, which is setuid: to see whether a process lives, use `kill -0`"
	case shows(line, "snap-confine|cannot change profile for the next exec call"):
		return "a snap's launcher cannot run confined: call the program by its name, with /snap/bin on your PATH. " +
			"That works for a classic snap, and any other must be installed in another way"
	default:
		return ""
	}
}
