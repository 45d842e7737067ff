package toolchain

import (
	"path"
	"slices"
)

var dotNetEndings = []string{".sln", ".slnx", ".csproj", ".fsproj", ".vbproj"}

// dotNet gives the .NET SDK a home that it can write, without which it does not start.
// NuGet finds the packages that the user has restored in a fallback folder, which it only reads.
func (s *setup) dotNet() {
	isProject := func(file string) bool { return slices.Contains(dotNetEndings, path.Ext(file)) }
	if !slices.ContainsFunc(s.Files, isProject) {
		return
	}
	s.own("DOTNET_CLI_HOME", "dotnet")
	s.own("NUGET_PACKAGES", "dotnet/packages")
	s.own("NUGET_HTTP_CACHE_PATH", "dotnet/downloads")
	if theirs := orEnv("NUGET_PACKAGES", home(".nuget/packages")); exists(theirs) {
		s.env["NUGET_FALLBACK_PACKAGES"] = theirs
		s.Reads = append(s.Reads, theirs)
	}
	// A new home would forget that the user has opted out, and would greet them again.
	s.env["DOTNET_CLI_TELEMETRY_OPTOUT"] = "1"
	s.env["DOTNET_NOLOGO"] = "1"
	// These keep a build from handing its files to a server of the user's.
	s.env["MSBUILDDISABLENODEREUSE"] = "1"
	s.env["UseSharedCompilation"] = "false"
}
