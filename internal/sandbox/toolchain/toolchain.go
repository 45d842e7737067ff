// Package toolchain points compilers and package managers at caches that a confined process may write.
package toolchain

import "path/filepath"

// Variables are the toolchains' settings that a process inherits. A final * matches any ending.
const Variables = ` GOROOT GOFLAGS GOPROXY GOTOOLCHAIN VIRTUAL_ENV`

// Places are the folders of one box.
type Places struct {
	Workspace, Sub string
	// Cache is writable and lasts. Temp is read-only to processes, and is removed with the box.
	Cache, Temp string
}

// Prepare adds the toolchains' settings to env, and returns the user's folders that they read.
func Prepare(env map[string]string, p Places) ([]string, error) {
	env["XDG_CACHE_HOME"] = filepath.Join(p.Cache, "xdg")
	env["GOCACHE"] = filepath.Join(p.Cache, "go-build")
	env["npm_config_cache"] = filepath.Join(p.Cache, "npm")
	return nil, nil
}
