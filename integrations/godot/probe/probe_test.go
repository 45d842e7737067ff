package probe

import (
	"regexp"
	"testing"
)

// No Godot 4 is at hand, so this looks for what its strict warnings are documented to reject.
func TestTheGodot4ProbeIsFullyTyped(t *testing.T) {
	code := regexp.MustCompile(`(?m)^#.*$`).ReplaceAllString(string(Godot4), "")
	for warning, pattern := range map[string]string{
		"untyped_declaration":    `\bvar \w+\s*(=|\n)|\bfor \w+ in\b|\bfunc \w+\(.*\):`,
		"inferred_declaration":   `:=`,
		"unsafe_property_access": `(get_script\(\)|\])\.`,
		"unsafe_cast":            ` as `,
		"return_value_discarded": `\n\s*(ResourceLoader\.)?load\(`,
	} {
		if found := regexp.MustCompile(pattern).FindString(code); found != "" {
			t.Errorf("%s would reject %q", warning, found)
		}
	}
}
