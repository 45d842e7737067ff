package edits

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

var (
	// runnerFields hold the settings of test runners.
	runnerFields = []string{"jest", "mocha", "ava", "tap", "c8", "nyc"}
	// installScripts are run by set-up, just before the checks.
	installScripts = []string{"preinstall", "install", "postinstall", "prepare"}
)

// splitPackage splits a package.json into the scripts and settings of its checks, and the rest.
// A new or deleted package is code, and so is one that is not JSON, which breaks the checks by itself.
func (s *separator) splitPackage(f *file) {
	if f.Old == nil || f.New == nil {
		return
	}
	oldText := s.tree.text(f.Old)
	newText := s.tree.text(f.New)
	before := parseObject(oldText)
	after := parseObject(newText)
	if before == nil || after == nil {
		return
	}
	scripts := slices.Concat(s.Plan.Scripts(f.Path), installScripts)
	isSame := func(a, b *hujson.Value, names []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return meaningOf(a, name) != meaningOf(b, name) })
	}
	if isSame(before, after, runnerFields) && isSame(scriptsOf(before), scriptsOf(after), scripts) {
		return
	}
	f.setCode(rewritten(f.New, styledLike(newText, withFieldsOf(after, before, scripts))))
	f.tests = rewritten(f.Old, styledLike(oldText, withFieldsOf(before, after, scripts)))
}

// parseObject returns nil for anything but a JSON object.
func parseObject(content string) *hujson.Value {
	// The standard decoder bounds how deeply values nest.
	if !json.Valid([]byte(plain(content))) {
		return nil
	}
	value, err := hujson.Parse([]byte(plain(content)))
	if err != nil || objectOf(&value) == nil {
		return nil
	}
	return &value
}

func objectOf(value *hujson.Value) *hujson.Object {
	if value == nil {
		return nil
	}
	object, _ := value.Value.(*hujson.Object)
	return object
}

// membersNamed returns an object's members of one name. Of several, the last counts.
func membersNamed(value *hujson.Value, name string) []hujson.ObjectMember {
	var members []hujson.ObjectMember
	if object := objectOf(value); object != nil {
		for _, member := range object.Members {
			if nameOf(member) == name {
				members = append(members, member)
			}
		}
	}
	return members
}

func scriptsOf(manifest *hujson.Value) *hujson.Value {
	members := membersNamed(manifest, "scripts")
	if len(members) == 0 {
		return nil
	}
	return &members[len(members)-1].Value
}

func nameOf(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

// meaningOf returns a field's value, whatever its layout.
func meaningOf(object *hujson.Value, name string) string {
	var b strings.Builder
	for _, member := range membersNamed(object, name) {
		value := member.Value.Clone()
		value.Minimize()
		b.Write(value.Pack())
	}
	return b.String()
}

// withFieldsOf returns the text of host, with the runner settings and the named scripts of donor in place of its own.
func withFieldsOf(host, donor *hujson.Value, scripts []string) string {
	result := host.Clone()
	fields := runnerFields
	if len(membersNamed(host, "scripts")) == 1 && objectOf(result.Find("/scripts")) != nil {
		replaceMembers(result.Find("/scripts"), scriptsOf(donor), scripts)
	} else {
		fields = append([]string{"scripts"}, fields...)
	}
	replaceMembers(&result, donor, fields)
	return result.String()
}

func replaceMembers(host, donor *hujson.Value, names []string) {
	object := objectOf(host)
	for _, name := range names {
		isNamed := func(member hujson.ObjectMember) bool { return nameOf(member) == name }
		at := slices.IndexFunc(object.Members, isNamed)
		object.Members = slices.DeleteFunc(object.Members, isNamed)
		if at < 0 {
			at = len(object.Members)
		}
		for _, member := range slices.Backward(membersNamed(donor, name)) {
			object.Members = slices.Insert(object.Members, at, hujson.ObjectMember{Name: member.Name.Clone(), Value: member.Value.Clone()})
		}
	}
	// Anything after the last value would be written with a trailing comma.
	if last := len(object.Members) - 1; last >= 0 {
		object.Members[last].Value.AfterExtra = nil
	}
}
