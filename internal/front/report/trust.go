package report

import (
	"fmt"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/util/text"
)

// Wishes shows all that a project asks for, in full, and says what each part would allow.
func Wishes(request config.Trust, style term.Style) string {
	var out strings.Builder
	fmt.Fprintf(&out, "The files of %s ask for:\n", text.Name(request.Project))
	for _, wish := range request.Wishes {
		fmt.Fprintf(&out, "\n  %s (%s)\n", style.Bold(wishMeaning(wish)), wish.Name())
		for _, value := range wish.Values {
			fmt.Fprintf(&out, "    %s\n", shownValue(value))
		}
	}
	return out.String()
}

// shownValue keeps a value on its own line, and makes its control characters visible.
func shownValue(value string) string {
	return text.Inert(strings.NewReplacer("\n", `\n`, "\r", `\r`, "\x1b", `\e`).Replace(value))
}

func wishMeaning(wish config.Wish) string {
	if wish.Engine != "" {
		return "Commands or code that " + wish.Engine + " runs by itself, inside the sandbox"
	}
	switch wish.Setting {
	case "checks.network":
		return "Your whole network, for checks"
	case "allow_hosts":
		return "Hosts that the delegate and the checks may reach"
	case "env":
		return "Your variables, for the delegate and the checks"
	case "check_env":
		return "Your variables, for the checks"
	}
	return "Ignored files, which the delegate and the checks may read"
}
