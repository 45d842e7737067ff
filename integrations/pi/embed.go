// Package pi holds the Pi extension, so that the binary can write out the one that it speaks to.
package pi

import "embed"

// Files work as a Pi package, or as a folder in .pi/extensions. When Pi loads several copies, all but the first do nothing.
//
//go:embed package.json *.ts skills
var Files embed.FS

// PathFile may lie beside Files and hold the path of the binary. Without it, locum is looked for on PATH.
const PathFile = "locum-path"
