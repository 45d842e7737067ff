// Package godot_test drives "locum godot" and "locum publish": with the real Godot 3 and Pi, and a fake Godot 4.
package godot_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/check/godot"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	godot3       = "godot3-server"
	projectFile3 = "config_version=4\n\n[application]\n\nconfig/name=\"Pong\"\nrun/main_scene=\"res://main.tscn\"\n"
	healthy      = "extends Node\n\nfunc _ready():\n\tprint(\"ready \", OS.get_cmdline_args())\n"
	broken       = "extends Node\n\nfunc _ready():\n\tvar x = = 1\n"
)

// scene is a Godot 3 scene of one node with a script.
func scene(script string) string {
	return "[gd_scene load_steps=2 format=2]\n\n[ext_resource path=\"res://" + script + "\" type=\"Script\" id=1]\n\n" +
		"[node name=\"Main\" type=\"Node\"]\nscript = ExtResource( 1 )\n"
}

// game makes a world with the real Godot 3 and a healthy project, over which files are laid.
func game(t *testing.T, enforcer string, files map[string]string) *rig.World {
	t.Helper()
	all := map[string]string{"project.godot": projectFile3, "main.tscn": scene("main.gd"), "main.gd": healthy}
	maps.Copy(all, files)
	return rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{godot3}, Files: all})
}

// hide takes a program off PATH.
func hide(w *rig.World, name string) {
	w.T.Helper()
	if err := os.Remove(w.Bin + "/" + name); err != nil {
		w.T.Fatal(err)
	}
}

// report runs an action of "locum godot", which must exit with code.
func report(w *rig.World, code int, action string, args ...string) (r godot.Report) {
	w.T.Helper()
	w.Locum(slices.Concat([]string{"godot", action, "--json"}, args)...).Want(code).JSON(&r)
	return r
}

func wantError(t *testing.T, r godot.Report, file string, line int, message string) {
	t.Helper()
	if !slices.ContainsFunc(r.Errors, func(e godot.Issue) bool {
		return e.File == file && e.Line == line && strings.Contains(e.Message, message)
	}) {
		t.Errorf("want %s:%d: %s, in %+v", file, line, message, r)
	}
}

// fakeGodot4 follows Godot 4's documented flags and published logs. Like the real one it exits 0 after a script error,
// needs --headless, knows no class until it has imported, and runs for ever without --quit-after.
const fakeGodot4 = `#!/bin/sh
mode=play limit= headless=
while [ $# -gt 0 ]; do
	case $1 in
	--version) echo 4.4.1.stable.official.49a5bc7b6; exit ;;
	--path) cd "$2"; shift ;;
	--audio-driver | --fixed-fps) shift ;;
	--headless) headless=1 ;;
	--import) mode=import ;;
	--script) mode=load plan=$(dirname "$2")/plan.json; shift ;;
	--quit-after) limit=$2; shift ;;
	--) shift; break ;;
	res://*) ;;
	*) echo "ERROR: unknown argument $1" >&2 ;;
	esac
	shift
done
[ -n "$headless" ] || { echo "ERROR: X11 Display is not available" >&2; exit 1; }
if [ $mode = import ] || [ ! -d .godot ]; then
	echo 'SCRIPT ERROR: Parse Error: Could not find base class "Actor".' >&2
	echo '          at: GDScript::reload (res://main.gd:1)' >&2
fi
case $mode in
import) mkdir -p .godot; for f in *.gd; do echo uid://x > "$f.uid"; done ;;
load)
	echo "locum loads:" >&2
	for f in $(grep -o 'res://[^"]*\.gd' "$plan"); do
		line=$(grep -n '= =' "${f#res://}" | cut -d: -f1)
		[ -z "$line" ] || printf 'SCRIPT ERROR: Parse Error: Expected expression.\n          at: GDScript::reload (%s:%s)\nERROR: Failed to load script "%s" with error "Parse error".\n   at: load (modules/gdscript/gdscript.cpp:2705)\n' "$f" "$line" "$f" >&2
	done ;;
play)
	echo "The game is running. $*"
	! grep -q crash main.gd || kill -SEGV $$
	[ -n "$limit" ] || exec sleep 1800
	echo 'ERROR: 1 resources still in use at exit (run with --verbose for details).' >&2 ;;
esac
`
