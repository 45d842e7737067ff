package check

import (
	"slices"
	"strings"
	"testing"
)

// shellCases gives each script's commands, with " ; " between commands and "," between words.
var shellCases = map[string]string{
	"":                                      "",
	"a 'b c' \"d\" '' e\\ f # g":            "a,b c,d,e f",
	"a && b | c >out 2>&1; d <in":           "a ; b ; c ; d,in",
	"A=1 run \\\n  x":                       "A=1,run,x",
	"export T=./t.sh":                       "export,T=./t.sh",
	"if [[ -f x ]]; then ./t.sh; fi":        "test ; ./t.sh",
	"for f in a.sh b.sh; do sh $f; done":    "for,a.sh,b.sh ; sh,$f",
	"all=(a.sh b.sh)":                       "all= ; a.sh ; b.sh",
	"$(MAKE) -C sub test":                   "$(MAKE),-C,sub,test",
	`"$(dirname "$0")/t.sh"`:                `$()/t.sh ; sh,-c,dirname "$0"`,
	"x=`cd sub && ./t.sh`":                  "x=$() ; sh,-c,cd sub && ./t.sh",
	"cat <<EOF\ndon't run.sh\nEOF\n./t.sh":  "cat ; ./t.sh",
	"bash <<EOF\n./t.sh\nEOF":               "sh,-c,./t.sh\n ; bash",
	"if ./t.sh 'a'; then # one recipe line": "if,./t.sh,a ; then",
	`(build "x") lint && report`:            "build,x,lint ; report",
}

func TestCommands(t *testing.T) {
	for script, want := range shellCases {
		var shown []string
		for _, words := range commands(script) {
			shown = append(shown, strings.Join(words, ","))
		}
		if got := strings.Join(shown, " ; "); got != want {
			t.Errorf("%q gives %q, want %q", script, got, want)
		}
	}
}

// Callers index the first word and its first byte, and follow "sh -c" until no script is left.
func FuzzCommandsAreNeverEmptyAndNestedScriptsShrink(f *testing.F) {
	for script := range shellCases {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, words := range commands(script) {
			if len(words) == 0 || slices.Contains(words, "") {
				t.Fatalf("%q gives %q", script, words)
			}
			if len(words) > 2 && words[1] == "-c" && len(words[2]) >= len(script) {
				t.Fatalf("%q holds the script %q", script, words[2])
			}
		}
	})
}
