package godot

import (
	"strings"
	"testing"
)

func TestARepeatedErrorIsShownOnceWithItsCount(t *testing.T) {
	const frame = "SCRIPT ERROR: Division by zero.\n" +
		"          at: _process (res://main.gd:7)\n" +
		"          GDScript backtrace (most recent call first):\n" +
		"              [0] _process (res://main.gd:7)\n" +
		"ERROR: No such lever.\n" +
		"   at: pull (res://lever.gd:3)\n"
	var log Log
	if _, err := log.Write([]byte("ready\n" + strings.Repeat(frame, 500) + "  done\n")); err != nil {
		t.Fatal(err)
	}
	r := Report{Output: log.Output(), Summary: "it runs"}
	r.Errors, r.Warnings = log.Issues()
	if want := "ready\n" + frame + "  done\n"; r.Output != want {
		t.Errorf("the output is %.600q, want %q", r.Output, want)
	}
	want := "ready\n  done\n\n" +
		"res://main.gd:7: error: Division by zero. (500 times)\n" +
		"res://lever.gd:3: error: No such lever. (500 times)\n" +
		"FAILED: it runs; 2 errors\n"
	if got := r.Text(len(r.Output)); got != want {
		t.Errorf("the report is %.600q, want %q", got, want)
	}
}
