// Package skills embeds the skill that teaches a host when and how to delegate.
package skills

import _ "embed" // for the skill's text

// Locum is the text of the skill's SKILL.md.
//
//go:embed locum/SKILL.md
var Locum string
