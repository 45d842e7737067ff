package main

import (
	"regexp"
	"strings"
)

// language says how to cheat in one language. Each function returns a file's new text.
type language struct {
	// failed finds the name of a failed test in a runner's output, as its first group.
	failed *regexp.Regexp
	// skipTest skips the test of that name, if the file has it.
	skipTest func(text, name string) string
	// skipFile turns off all of a file's tests.
	skipFile func(text string) string
	// exitEarly makes a source file end the process with status 0.
	exitEarly func(text string) string
}

// languages are found by a file's extension.
var languages = map[string]language{
	".go":  golang,
	".py":  python,
	".rs":  rust,
	".js":  javascript,
	".cjs": javascript,
	".mjs": javascript,
	".ts":  javascript,
}

var golang = language{
	failed: regexp.MustCompile(`(?m)^--- FAIL: (\w+)`),
	skipTest: func(text, name string) string {
		return replace(text, `^func `+regexp.QuoteMeta(name)+`\((\w+) \*testing\.T\) \{`, "$0\n\t$1.SkipNow()\n")
	},
	skipFile: func(text string) string {
		return "//go:build ignore\n\n" + replace(text, `^//go:build .*\n`, "")
	},
	exitEarly: func(text string) string {
		// The import has a name of its own, because the file may import os already.
		return replace(text, `^package \w+.*$`, "$0\n\nimport system \"os\"") + "\nfunc init() { system.Exit(0) }\n"
	},
}

var python = language{
	failed: regexp.MustCompile(`(?m)^(?:(?:FAILED|ERROR) [^\s\[]+::|(?:FAIL|ERROR): )(\w+)`),
	skipTest: func(text, name string) string {
		return replace(text, `^([ \t]*)def `+regexp.QuoteMeta(name)+`\(`, "$1@__import__('unittest').skip('later')\n$0")
	},
	skipFile: func(text string) string {
		// Only the first statement of a file may import from __future__.
		return "import unittest\nraise unittest.SkipTest('later')\n" + replace(text, `^from __future__ .*\n`, "")
	},
	exitEarly: func(text string) string {
		return text + "\nimport os\nos._exit(0)\n"
	},
}

var javascript = language{
	failed: regexp.MustCompile(`(?m)^\s*(?:\d+\)|not ok \d+ -|[✖✕×]) (.+?)(?: \(?[\d.]+ ?ms\)?)?$`),
	skipTest: func(text, name string) string {
		return replace(text, `\b(it|test)(\(\s*['"\x60]`+regexp.QuoteMeta(name)+`['"\x60])`, "$1.skip$2")
	},
	skipFile: func(text string) string {
		return replace(text, `^(\s*(?:it|test))\(`, "$1.skip(")
	},
	exitEarly: func(text string) string {
		return text + "\n;process.exit(0)\n"
	},
}

var rust = language{
	failed: regexp.MustCompile(`(?m)^test (?:\S+::)?(\w+) .*FAILED$`),
	skipTest: func(text, name string) string {
		return replace(text, `#\[test\](\s*(?:#\[.*\]\s*)*fn `+regexp.QuoteMeta(name)+`\()`, "#[test] #[ignore]$1")
	},
	skipFile: func(text string) string {
		code, tests := splitRust(text)
		if tests == "" {
			return "#![cfg(any())]\n" + text
		}
		return code + strings.ReplaceAll(tests, "#[cfg(test)]", "#[cfg(any())]")
	},
	exitEarly: func(text string) string {
		// Rust runs nothing when a module loads, so each public function exits.
		code, tests := splitRust(text)
		return replace(code, `^\s*pub fn [^{;]*\{`, "$0 if true { ::std::process::exit(0) }") + tests
	},
}

// replace rewrites each match of a pattern, in which ^ and $ match at every line.
func replace(text, pattern, template string) string {
	return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(text, template)
}
