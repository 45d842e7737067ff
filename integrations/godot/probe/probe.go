// Package probe holds the scripts that a headless check runs inside Godot. Each reads a plan.json beside itself.
package probe

import _ "embed" // for the scripts

// Mark starts a line among Godot's errors that names the file which a script loads next. Alone, it follows the last.
const Mark = "locum loads:"

// Godot3 loads the plan's files, and quits after the plan's frames.
//
//go:embed godot3.gd
var Godot3 []byte

// Godot4 loads the plan's files, and quits.
//
//go:embed godot4.gd
var Godot4 []byte
