package godot

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/internal/util/text"
)

var logs = []struct {
	name, log string
	want      []Issue
}{
	{"3.2 parse error", `SCRIPT ERROR: GDScript::reload: Parse Error: Error parsing expression, misplaced: '='
   At: res://main.gd:3.
ERROR: reload: Method failed. Returning: ERR_PARSE_ERROR
   At: modules/gdscript/gdscript.cpp:599.
`, []Issue{{"res://main.gd", 3, "Parse Error: Error parsing expression, misplaced: '='", 1}}},
	{"3.2 error in each frame", strings.Repeat("SCRIPT ERROR: _process: Invalid call. Nonexistent function 'foo' in base 'Nil'.\n   At: res://a b/é (1).gd:4.\n", 3),
		[]Issue{{"res://a b/é (1).gd", 4, "Invalid call. Nonexistent function 'foo' in base 'Nil'.", 3}}},
	{"3.2 push_error", "ERROR: call: boom\n   At: modules/gdscript/gdscript_functions.cpp:803.\n", []Issue{{"", 0, "boom", 1}}},
	{"3.2 scene", `ERROR: poll: res://b.tscn:2 - Parse Error: [ext_resource] referenced nonexistent resource at: res://nope.gd
   At: scene/resources/resource_format_text.cpp:440.
ERROR: load: Failed to load resource 'res://b.tscn'.
   At: core/io/resource_loader.cpp:208.
`, []Issue{{"res://b.tscn", 2, "Parse Error: [ext_resource] referenced nonexistent resource at: res://nope.gd", 1}}},
	{"3.2 healthy", `ERROR: make_dir_recursive: Method failed. Returning: err
   At: core/os/dir_access.cpp:185.
ERROR: get_language_code: Invalid locale 'C'.
   At: core/translation.cpp:945.
ERROR: set_locale: Unsupported locale 'C', falling back to 'en'.
   At: core/translation.cpp:969.
no ERROR: here
WARNING: cleanup: ObjectDB instances leaked at exit (run with --verbose for details).
   At: core/object.cpp:2135.
`, nil},
	{"4 parse error", `SCRIPT ERROR: Parse Error: Expected closing ")" after function parameters.
          at: GDScript::reload (res://bad.gd:3)
ERROR: Failed to load script "res://bad.gd" with error "Parse error".
   at: load (modules/gdscript/gdscript.cpp:2705)
`, []Issue{{"res://bad.gd", 3, `Parse Error: Expected closing ")" after function parameters.`, 1}}},
	{"4 load failure alone", "ERROR: Failed to load script \"res://bad.gd\" with error \"Parse error\".\n   at:  (modules/gdscript/gdscript.cpp:2705)\n",
		[]Issue{{"res://bad.gd", 0, `Failed to load script "res://bad.gd" with error "Parse error".`, 1}}},
	{"4 blank function, no line", "SCRIPT ERROR: Compile Error: x\n          at: (res://a.gd:-1)\n", []Issue{{"res://a.gd", 0, "Compile Error: x", 1}}},
	{"4 editor", "ERROR: res://x.gd:11 - Parse Error: no", []Issue{{"res://x.gd", 11, "Parse Error: no", 1}}},
	{"4 backtrace", `USER ERROR: boom
   at: push_error (core/variant/variant_utility.cpp:1024)
   GDScript backtrace (most recent call first):
       [0] hit (res://script.gd:9)
       [1] _ready (res://main.gd:2)
`, []Issue{{"res://script.gd", 9, "boom", 1}}},
	{"4 built-in script and lambda", "SCRIPT ERROR: no\n   at: <anonymous lambda> (res://a.tscn::GDScript_x:7)\n", []Issue{{"res://a.tscn::GDScript_x", 7, "no", 1}}},
	{"4 healthy", `ERROR: 2 resources still in use at exit (run with --verbose for details).
   at: clear (core/io/resource.cpp:604)
ERROR: 1 RID allocations of type 'N5Dummy7TextureE' were leaked at exit.
ERROR: Parameter "m" is null.
   at: mesh_get_surface_count (servers/rendering/dummy/storage/mesh_storage.h:120)
`, nil},
	{"4 stand-in renderer with a backtrace", `ERROR: Parameter "t" is null.
   at: texture_2d_get (./servers/rendering/dummy/storage/texture_storage.h:107)
   GDScript backtrace (most recent call first):
       [0] thumbnail (res://ui.gd:9)
       [1] _ready (res://main.gd:2)
`, nil},
	{"4 other engine error with a backtrace", `ERROR: Node not found: "Foe".
   at: get_node (scene/main/node.cpp:1908)
   GDScript backtrace (most recent call first):
       [0] _ready (res://dummy/main.gd:2)
`, []Issue{{"res://dummy/main.gd", 2, `Node not found: "Foe".`, 1}}},
	{"4 script in a folder named like the renderer", `SCRIPT ERROR: no
          at: hit (res://dummy/foe.gd:4)
          GDScript backtrace (most recent call first):
              [0] hit (res://dummy/foe.gd:4)
`, []Issue{{"res://dummy/foe.gd", 4, "no", 1}}},
	{"4 push_error that sounds harmless", `ERROR: Invalid locale
   at: push_error (core/variant/variant_utility.cpp:1024)
   GDScript backtrace (most recent call first):
       [0] f (res://a.gd:1)
`, []Issue{{"res://a.gd", 1, "Invalid locale", 1}}},
	{"a script's error that sounds harmless", "SCRIPT ERROR: Invalid locale\n   at: f (res://a.gd:1)\n", []Issue{{"res://a.gd", 1, "Invalid locale", 1}}},
	{"colours and CRLF", "\x1b[1;35mSCRIPT ERROR:\x1b[0;95m no\r\n\x1b[0;90m   at: f (res://a.gd:2)\x1b[0m\r\n", []Issue{{"res://a.gd", 2, "no", 1}}},
	{"after a print with no line end", strings.Repeat(".", 9000) + "SCRIPT ERROR: f: no\n   At: res://a.gd:5.\n", []Issue{{"res://a.gd", 5, "no", 1}}},
}

// read writes log in pieces of size bytes.
func read(log string, size int) *Log {
	l := new(Log)
	for piece := range slices.Chunk([]byte(log), size) {
		_, _ = l.Write(piece)
	}
	l.Flush()
	return l
}

func TestLogForms(t *testing.T) {
	for _, c := range logs {
		for _, size := range []int{1, 1 << 20} {
			if got, _ := read(c.log, size).Issues(); !slices.Equal(got, c.want) {
				t.Errorf("%s, in pieces of %d:\n got %+v\nwant %+v", c.name, size, got, c.want)
			}
		}
	}
}

func TestAFloodHidesNoError(t *testing.T) {
	var log strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&log, "WARNING: careful %d\n%s\n", i, strings.Repeat("chatter ", 20))
		if i == 1000 {
			log.WriteString("SCRIPT ERROR: no\n   at: f (res://a.gd:2)\n")
		}
	}
	l := read(log.String()+"the end", 4096)
	errors, warnings := l.Issues()
	if !slices.Equal(errors, []Issue{{"res://a.gd", 2, "no", 1}}) || len(warnings) != issueLimit {
		t.Errorf("errors %+v, and %d warnings", errors, len(warnings))
	}
	if out := l.Output(); len(out) > outputLimit+100 || !strings.HasSuffix(out, "the end\n") {
		t.Errorf("kept %d bytes, ending in %q", len(out), out[len(out)-20:])
	}
}

func FuzzLog(f *testing.F) {
	for _, c := range logs[:len(logs)-1] {
		f.Add(c.log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		// Whatever came before, an error is seen.
		log += "\nSCRIPT ERROR: last\n   at: f (res://last.gd:1)\n"
		whole, _ := read(log, len(log)).Issues()
		if pieces, _ := read(log, 3).Issues(); len(whole) == 0 || !slices.Equal(whole, pieces) {
			t.Fatalf("whole %+v, in pieces %+v", whole, pieces)
		}
		for _, issue := range whole {
			if line := issue.File + issue.Message; issue.Line < 0 || strings.Contains(line, "\n") || text.Inert(line) != line {
				t.Fatalf("%+v is not one inert line", issue)
			}
		}
	})
}
