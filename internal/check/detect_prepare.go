package check

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
)

// detectPreparedBuild puts a Node workspace's build before its checks, if the user's install has run that build and the tree lacks
// its output. One member's tests then find the other members, as they do in the user's shell. It is a gate, so it proves nothing.
func (p *Project) detectPreparedBuild(top folder) {
	if len(p.members) < 2 {
		return
	}
	isDependedOnAndUnbuilt := func(m *Project) bool { return m != p && len(m.dependents) > 0 && lacksEntryPoint(top.in(m.Dir)) }
	f := top.in(p.Dir)
	pkg := f.nodePackage()
	installBuilds := strings.Contains(pkg.script("prepare")+" "+pkg.script("postinstall"), "build")
	if !installBuilds || !slices.ContainsFunc(p.members, isDependedOnAndUnbuilt) {
		return
	}
	_, manager, _ := nodeProject(f)
	line := manager + " run build"
	build, defined := taskOf(f, strings.Fields(line))
	if !defined || !build.harmless(f, line) || !f.installed(manager) {
		return
	}
	p.Checks = slices.Insert(p.Checks, 0, Check{
		Command: line, Reason: "installing runs it, and the workspace's packages load what it builds",
		ChosenBy: record.ByDetection, Dir: p.Dir, Gate: true, language: anyLanguage,
	})
}

// lacksEntryPoint reports whether a package names a file as its own that is not in the tree.
func lacksEntryPoint(f folder) bool {
	pkg := f.nodePackage()
	var missing func(entry any) bool
	missing = func(entry any) bool {
		if conditions, isMap := entry.(map[string]any); isMap {
			for _, inner := range conditions {
				if missing(inner) {
					return true
				}
			}
		}
		file, _ := entry.(string)
		return file != "" && !strings.Contains(file, "*") && f.first(file, file+".js", file+"/index.js") == ""
	}
	return missing(pkg["main"]) || missing(pkg["exports"])
}
