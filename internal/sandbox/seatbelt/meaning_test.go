package seatbelt

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// pathRule matches a rule about a parameter's path, and gives its verdict, operations, kind of match and parameter.
var pathRule = regexp.MustCompile(`(?m)^\((allow|deny) ([a-z* -]+) \(.*(subpath|literal) \(param "(\w+)"\)`)

// allows reads a command line as Seatbelt does, where the last rule that matches wins.
func allows(argv []string, operation, path string) bool {
	params := map[string]string{}
	for _, arg := range argv[:len(argv)-2] {
		name, value, _ := strings.Cut(arg, "=")
		params[name] = value
	}
	// The system's rules leave only reading, and removing where writing is allowed.
	allowed := strings.HasPrefix(operation, "file-read-") || operation == "file-write-unlink" && allows(argv, "file-write*", path)
	for _, rule := range pathRule.FindAllStringSubmatch(argv[len(argv)-2], -1) {
		target := params[rule[4]]
		matches := path == target || rule[3] == "subpath" && dirs.Within(target, path)
		if matches && slices.Contains(strings.Fields(rule[2]), operation) {
			allowed = rule[1] == "allow"
		}
	}
	return allowed
}

func TestTheProfileGrantsWhatTheViewDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anyPath := func() string {
		path := "/"
		for range 1 + random.IntN(4) {
			path = filepath.Join(path, []string{"a", "b", "a b"}[random.IntN(3)])
		}
		return path
	}
	needs := map[string]view.Access{"file-read-data": view.Read, "network-outbound": view.Connect, "file-write*": view.Write}
	for range 50 {
		var v view.View
		for range 8 {
			v.Set(view.Rule{Path: anyPath(), Access: view.Access(random.IntN(4))})
		}
		argv := Wrapper(&v)
		for range 8 {
			file := anyPath() + "/file"
			for operation, needed := range needs {
				if got := allows(argv, operation, file); got != (v.At(file).Access >= needed) {
					t.Fatalf("%s of %s is allowed: %t, with the rules %v", operation, file, got, v.Rules)
				}
			}
		}
	}
}

func storeInHome(workspace view.Access) []string {
	var v view.View
	v.Set(view.Rule{Path: "/Users/me"})
	v.Set(view.Rule{Path: "/Users/me/.local/locum"})
	v.Set(view.Rule{Path: "/Users/me/.local/locum/slot/tree", Access: workspace})
	v.Set(view.Rule{Path: Resolver, Access: view.Connect})
	v.Loopback = true
	return Wrapper(&v)
}

func TestEveryParentOfAWorkspaceCanBeListed(t *testing.T) {
	for _, access := range []view.Access{view.Read, view.Write} {
		argv := storeInHome(access)
		for dir := "/Users/me/.local/locum/slot/tree"; dir != "/"; dir = filepath.Dir(dir) {
			if !allows(argv, "file-read-data", dir) {
				t.Errorf("with the access %d, %s cannot be listed", access, dir)
			}
		}
		if allows(argv, "file-read-data", "/Users/me/.zshrc") || allows(argv, "file-read-data", "/Users/me/Documents") {
			t.Error("the rest of the home folder can be read")
		}
	}
}

func TestAWorkspaceCannotBeReplaced(t *testing.T) {
	const workspace = "/Users/me/.local/locum/slot/tree"
	argv := storeInHome(view.Write)
	if allows(argv, "file-write-unlink", workspace) || !allows(argv, "file-write-unlink", workspace+"/src") {
		t.Errorf("the profile is:\n%s", argv[len(argv)-2])
	}
}

func TestAPrivateNetworkLooksNoNameUp(t *testing.T) {
	argv := storeInHome(view.Write)
	if profile := argv[len(argv)-2]; allows(argv, "network-outbound", Resolver) || strings.Contains(profile, "dnssd") {
		t.Errorf("the profile is:\n%s", profile)
	}
}

func TestTheCachesAreBesideTheTemporaryFolder(t *testing.T) {
	for answer, want := range map[string]string{"/folders/zz/id/T/": "/folders/zz/id/T /folders/zz/id/C", "/tmp/": "", "": ""} {
		if got := strings.Join(foldersBeside(answer), " "); got != want {
			t.Errorf("%q gave %q", answer, got)
		}
	}
}

func TestAFileWithAStandInSeemsNotToExist(t *testing.T) {
	var v view.View
	v.Set(view.Rule{Path: "/Users/me"})
	v.Set(view.Rule{Path: "/Users/me/.yarnrc.yml", StandIn: "/tmp/copy"})
	argv := Wrapper(&v)
	if allows(argv, "file-read-metadata", "/Users/me/.yarnrc.yml") || !allows(argv, "file-read-metadata", "/Users/me/.zshrc") {
		t.Errorf("the profile is:\n%s", argv[len(argv)-2])
	}
}
