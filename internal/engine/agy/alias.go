package agy

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Aliases returns the short names for models, in the order in which one stands in for another.
func Aliases() []string {
	return []string{"flash-medium", "flash-low", "flash-high", "pro-low", "pro-high", "gpt-oss", "sonnet", "opus"}
}

// ParseAlias returns the alias that name spells, in any letter case. "flash" and "pro" mean their usual tier.
func ParseAlias(name string) (alias string, ok bool) {
	switch name = strings.ToLower(name); name {
	case "flash":
		return "flash-medium", true
	case "pro":
		return "pro-high", true
	}
	return name, slices.Contains(Aliases(), name)
}

func (c catalog) aliases() map[string]string {
	ids := map[string]string{}
	for _, alias := range Aliases() {
		if id := c.resolve(alias); id != "" {
			ids[alias] = id
		}
	}
	return ids
}

// resolve returns the newest stable id for an alias, or nothing. No id is built in, since they go stale.
func (c catalog) resolve(alias string) string {
	family, want := splitTier(alias)
	var members []string
	tiered := false
	for _, m := range c {
		if base, tier := splitTier(m.ID); inFamily(base, family) {
			members = append(members, m.ID)
			tiered = tiered || tier != ""
		}
	}
	if want != "" && tiered {
		members = slices.DeleteFunc(members, func(id string) bool { return !strings.HasSuffix(id, "-"+want) })
	}
	if len(members) == 0 {
		return ""
	}
	return slices.MaxFunc(members, func(a, b string) int {
		if order := slices.Compare(version(a), version(b)); order != 0 {
			return order
		}
		return preference(a) - preference(b)
	})
}

// inFamily reports whether base is a stable model of the family.
func inFamily(base, family string) bool {
	parts := words(base)
	joined := "-" + strings.Join(parts, "-") + "-"
	if !strings.Contains(joined, "-"+family+"-") {
		return false
	}
	// A word after "flash" or "pro" makes another product, such as flash-lite or pro-orchestrator.
	_, rest, _ := strings.Cut(joined, "-"+family+"-")
	if (family == "flash" || family == "pro") && strings.ContainsFunc(strings.ReplaceAll(rest, "thinking", ""), unicode.IsLetter) {
		return false
	}
	return !slices.ContainsFunc(parts, func(word string) bool {
		return slices.Contains([]string{"preview", "exp", "experimental", "alpha", "beta", "rc", "dev", "nightly"}, strings.TrimRight(word, "0123456789"))
	})
}

func words(id string) []string {
	return strings.FieldsFunc(strings.ToLower(id), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// version returns an id's numbers, so that 4-10 sorts above 4-6. A date is no version.
func version(id string) []int {
	var numbers []int
	for _, word := range words(id) {
		if n, err := strconv.Atoi(strings.TrimSuffix(word, "b")); err == nil && n < 1000 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// preference ranks the tiers of one version, for an alias that names none.
func preference(id string) int {
	_, tier := splitTier(id)
	return slices.Index([]string{"low", "max", "xhigh", "high", "medium", ""}, tier)
}
