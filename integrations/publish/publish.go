// Package publish holds the files that "locum publish" writes into a project's .pi folder.
package publish

import "embed"

// Files has the folder any for every project, and godot for Godot projects. A file in notes ends the text of
// the role of its name in a Godot project.
//
//go:embed any godot notes
var Files embed.FS
