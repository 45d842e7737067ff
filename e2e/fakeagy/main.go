// Fakeagy stands in for Google's Antigravity CLI in tests. It keeps the real one's awkward habits and has no model:
// a script says what it does. Build it, or link to it, under the name "agy".
//
// # Scripts
//
// Directives come from the prompt, each after "fake: " and up to the end of the line or the next " ;; ":
//
//	Fix the bug. fake: write a.txt "one\n" ;; run go vet ./... ;; say Done.
//
// They also come from a scenario file, one a line and without the prefix. It lies beside the executable, under its
// name plus ".scenario", and is followed when a prompt has no directives. TEXT is the rest of the directive, and may
// be a quoted Go string; so may PATH. A turn that says nothing and does not fail answers "Done.".
// Directives between <history> and </history> are ignored. A message handed over as a file is read.
//
//	say TEXT           one step of agent text; the last one is the answer
//	write PATH TEXT    write a file          delete PATH    remove one          read PATH    say its content
//	run LINE           run a shell line      ask LINE       run it and say its output
//	background LINE    start a shell line in a session of its own, and leave it running
//	mcp TOOL [JSON]    call an MCP tool, polling while it is still running, and say its result; mcp-once never polls
//	tools              say the MCP tools, as JSON
//	subagent ROLE      report a subagent
//	report WHAT        say argv (JSON), prompt, auth, cwd (the shell's), pid, turn, clock, images (sizes), or "env NAME"
//	warn TEXT          print a warning       retry          abandon some text, as after a cut stream
//	sleep DURATION     wait                  await PATH     wait for a file     hang         wait for a signal
//	tokens N           make each later model call cost N input tokens (100 otherwise; output is always 10)
//	flood BYTES        say that much         noise          print records and text that mean nothing
//	leave              exit after this turn's result
//	fail HOW           end the turn: quota, credits, overloaded (retryable), error, key, expired, denied, empty,
//	                   timeout, timeout-success, quota-timeout (retries until the time is up), interrupted,
//	                   crash (SIGKILL) or exit (code 0, no result)
//
// "turn N" makes the directives after it apply only to the conversation's Nth turn, and "attempt N" only to the Nth
// prompt under this HOME, whatever the conversation. A prompt's later sections are remembered, so that
// "fake: write a bad ;; turn 2 ;; write a good" scripts a repair. A continued run repeats the earlier task in its
// prompt, so start with "turn 1" whatever must happen only once.
//
// These lines are for the scenario file alone:
//
//	login HOW          keyring (the default: always signed in), file (needs the token file in HOME), none,
//	                   or wait (prints a sign-in URL and waits for a minute)
//	refresh HOW        renew a stale token file at start-up: write (in place, or else fail to sign in) or rename
//	model ID LABEL     replace the built-in list, a model a line;  "broken models" and "broken usage" fail the listings
//	agent NAME         a custom agent
//	spent POOL         gemini or claude has no quota left
//	key free           the API key has quota for Flash models alone, and so not for the default
//	version V          what --version prints
//	log PATH           append each start's arguments to PATH, as a line of JSON
//
// Under confinement the scenario must be readable, and a log writable. Conversations are kept under HOME.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// options are the command line and the settings in force.
type options struct {
	prompt, input, output, model, effort, mode, conversation, agent string
	dirs                                                            []string
	skipPermissions, noSlash                                        bool
	timeout                                                         time.Duration
	settings                                                        struct {
		ModelProvider         string
		EnableTerminalSandbox bool
		Permissions           struct{ Allow, Deny []string }
	}
	scenario script
}

func main() {
	o := &options{scenario: readScenario()}
	for _, path := range o.scenario.all("log") {
		f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		must(err)
		must(json.NewEncoder(f).Encode(os.Args[1:]))
		must(f.Close())
	}
	rest := o.parse()
	switch {
	case len(rest) == 0:
		o.converse()
	case len(rest) == 1 && rest[0] == "models":
		o.listModels()
	case len(rest) == 1 && (rest[0] == "agents" || rest[0] == "agent"):
		for _, name := range o.scenario.all("agent") {
			fmt.Println(name)
		}
	default:
		die(2, "error: unexpected argument %q", rest[0])
	}
}

func (o *options) parse() (rest []string) {
	flags := flag.NewFlagSet("agy", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	var settings string
	for name, value := range map[string]*string{
		"p": &o.prompt, "print": &o.prompt, "prompt": &o.prompt, "input-format": &o.input, "output-format": &o.output,
		"model": &o.model, "effort": &o.effort, "mode": &o.mode, "conversation": &o.conversation, "agent": &o.agent,
		"settings": &settings, "log-file": new(string),
	} {
		flags.StringVar(value, name, "", "")
	}
	flags.Func("add-dir", "", func(dir string) error { o.dirs = append(o.dirs, filepath.Clean(dir)); return nil })
	flags.BoolVar(&o.skipPermissions, "dangerously-skip-permissions", false, "")
	flags.BoolVar(&o.noSlash, "disable-slash-commands", false, "")
	flags.DurationVar(&o.timeout, "print-timeout", 0, "")
	sandbox := flags.Bool("sandbox", false, "")
	version, help := flags.Bool("version", false, ""), flags.Bool("help", false, "")
	if err := flags.Parse(os.Args[1:]); err != nil {
		die(2, "%s", strings.Replace(err.Error(), "flag provided", "flags provided", 1))
	}
	switch {
	case *version:
		fmt.Println(o.scenario.value("version", "1.5.13"))
		os.Exit(0)
	case *help:
		die(0, "Usage of agy: see the documentation of the fake")
	case slices.Contains(os.Args, "--"), strings.HasPrefix(o.prompt, "-") && flags.Lookup(strings.TrimLeft(o.prompt, "-")) != nil:
		die(2, "error: unexpected argument")
	case o.input == "stream-json" && o.output != "stream-json":
		die(2, "error: --input-format stream-json needs --output-format stream-json")
	case o.mode == "plan" && o.noSlash:
		warn("--mode plan has no effect with --disable-slash-commands")
	}
	slices.Sort(o.dirs)
	if flags.Arg(0) == "models" {
		// This listing reads only the saved settings.
		settings = ""
	}
	o.loadSettings(settings)
	o.settings.EnableTerminalSandbox = o.settings.EnableTerminalSandbox || *sandbox
	return flags.Args()
}

// loadSettings lets each top-level key of the flag replace the user's.
func (o *options) loadSettings(flagged string) {
	merged, given := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	readJSON(appFile("settings.json"), &merged)
	if flagged != "" && json.Unmarshal([]byte(flagged), &given) != nil && !readJSON(flagged, &given) {
		die(1, "error: --settings is neither JSON nor a file")
	}
	for key := range given {
		if !slices.Contains([]string{"agentMode", "enableTerminalSandbox", "modelProvider", "permissions", "toolPermission", "trustedWorkspaces"}, key) {
			die(1, "error: unknown setting %q", key)
		}
	}
	maps.Copy(merged, given)
	must(json.Unmarshal([]byte(encode(merged)), &o.settings))
}

// appFile names a file in the folder where agy keeps its state.
func appFile(name string) string {
	return filepath.Join(os.Getenv("HOME"), ".gemini", "antigravity-cli", name)
}

func readJSON(path string, v any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, v) == nil
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

func encode(v any) string {
	data, err := json.Marshal(v)
	must(err)
	return string(data)
}

func warn(message string) { fmt.Fprintln(os.Stderr, "warning: "+message) }

func die(code int, format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	os.Exit(code)
}

func must(err error) {
	if err != nil {
		die(1, "error: %v", err)
	}
}
