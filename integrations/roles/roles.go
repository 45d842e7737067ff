// Package roles holds the texts of the built-in roles.
package roles

import "embed"

// Files has one NAME.md for each role. Each is also a valid agent file for Pi.
//
//go:embed *.md
var Files embed.FS
