package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
)

const promptLimit = 192_000

// conversation is what survives a process. Its counters run on across turns and resumes.
type conversation struct {
	ID                          string
	Turns, Steps, Input, Output int
	Later                       script
}

// agent is one process's conversation.
type agent struct {
	*options
	// mu keeps a signal from ending the turn in the middle of a record.
	mu sync.Mutex
	conversation
	servers []server

	received, response string
	tokens             int
	leave              bool
}

func (o *options) converse() {
	o.signIn()
	if o.prompt == "/usage" && !o.noSlash {
		o.printUsage()
		return
	}
	o.checkModel()
	a := &agent{options: o}
	if o.conversation == "" || !readJSON(appFile("conversations/"+o.conversation+".db"), &a.conversation) {
		if o.conversation != "" {
			warn(fmt.Sprintf("conversation %q not found", o.conversation))
		}
		if o.agent != "" && !slices.Contains(o.scenario.all("agent"), o.agent) {
			o.refuse(fmt.Sprintf("agent %q not found", o.agent))
		}
		a.ID = strings.ToLower(rand.Text())
	}
	a.connect()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() { <-signals; a.fail("interrupted") }()

	cwd, _ := os.Getwd()
	init := object{"cwd": cwd, "tools": []string{"run_command", "read_file", "write_file"}, "permission_mode": "request-review"}
	if o.model != "" {
		init["model"] = o.model
	}
	a.print(object{"event": "init", "conversation_id": a.ID, "init": init})
	switch {
	case o.prompt != "":
		a.turn(o.prompt)
	case o.input == "stream-json":
		a.readTurns()
	default:
		prompt, _ := io.ReadAll(os.Stdin)
		if len(prompt) == 0 {
			fmt.Println("CLI error: bubbletea")
			return
		}
		a.turn(string(prompt))
	}
}

func (a *agent) readTurns() {
	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, 1<<30)
	for !a.leave && input.Scan() {
		var line struct {
			Event   string
			Message struct{ Content json.RawMessage }
		}
		switch err := json.Unmarshal(input.Bytes(), &line); {
		case err != nil || line.Event == "":
			a.end(1, object{"status": "ERROR", "error": "invalid input"}) // with the last turn's response
		case strings.HasPrefix(line.Event, "control_"):
			a.end(2, object{"status": "ERROR", "error": "control messages are not supported"})
		case line.Event != "user":
			warn("unknown event " + line.Event)
		default:
			a.turn(a.content(line.Message.Content))
		}
	}
}

func (a *agent) content(raw json.RawMessage) (prompt string) {
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(raw, &prompt) != nil {
		must(json.Unmarshal(raw, &blocks))
	}
	for _, b := range blocks {
		if b.Type != "text" {
			a.end(1, object{"status": "ERROR", "error": "only text blocks are supported"})
		}
		prompt += b.Text
	}
	if strings.HasPrefix(prompt, "/") && !a.noSlash {
		a.end(2, object{"status": "ERROR", "error": "slash commands are not supported with stream input"})
	}
	return prompt
}

func (a *agent) turn(prompt string) {
	prompt = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.C, r) && !strings.ContainsRune("\t\r\n", r) {
			return -1
		}
		return r
	}, prompt[:min(len(prompt), promptLimit)])
	attempt := 0
	readJSON(appFile("attempts"), &attempt)
	attempt++
	must(writeFile(appFile("attempts"), encode(attempt)))
	a.mu.Lock()
	a.Turns++
	a.save()
	a.response, a.tokens = "", 100
	a.mu.Unlock()
	if a.timeout > 0 {
		defer time.AfterFunc(a.timeout, func() { a.fail("timeout") }).Stop()
	}
	a.update(a.nextStep(), "DONE", "user_input", nil)

	if m := regexp.MustCompile(`(?m)^Message file \(\d+ bytes\): (.+)$`).FindStringSubmatch(prompt); m != nil {
		prompt = a.read(m[1])
	}
	a.received = prompt
	if a.spent(map[bool]string{true: "gemini", false: "claude"}[a.model == "" || strings.HasPrefix(a.model, "gemini")]) {
		a.fail("quota")
	}
	if a.lacksFreeQuota() {
		a.fail("no-free-quota")
	}
	for _, d := range a.actions(attempt) {
		a.act(d)
	}
	if a.response == "" {
		a.say("Done.")
	}
	a.end(stay, object{"status": "SUCCESS"})
}

// save replaces the conversation's file in one step, as a database would, since the process may end at any moment.
// The caller holds the lock.
func (a *agent) save() {
	file := appFile("conversations/" + a.ID + ".db")
	must(writeFile(file+".new", encode(a.conversation)))
	must(os.Rename(file+".new", file))
}

// actions takes this turn's directives from the prompt, else from earlier prompts, else from the scenario.
func (a *agent) actions(attempt int) script {
	if given := promptScript(a.received); len(given) > 0 {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.Later = slices.DeleteFunc(slices.Clone(given), func(d directive) bool { return d.Turn+d.Attempt == 0 })
		return given.due(a.Turns, attempt)
	}
	if due := a.Later.due(a.Turns, attempt); len(due) > 0 {
		return due
	}
	return a.scenario.due(a.Turns, attempt)
}

func (a *agent) nextStep() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.Steps++
	a.save()
	return a.Steps - 1
}

func (a *agent) update(index int, state, kind string, fields object) {
	step := object{"conversation_id": a.ID, "step_index": index, "state": state, "step_type": kind}
	maps.Copy(step, fields)
	a.print(object{"event": "step_update", "step_update": step})
}

func (a *agent) print(record object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.output == "stream-json" {
		fmt.Println(encode(record))
	}
}

func usage(input, output int) object {
	return object{"input_tokens": input, "output_tokens": output, "thinking_tokens": output / 5, "cache_read_tokens": input / 2, "total_tokens": input + output}
}

// say is one model call. Its text comes in pieces, and the last update adds a line end.
func (a *agent) say(text string) {
	index, done := a.nextStep(), object{"usage": usage(a.tokens, 10)}
	if runes := []rune(text); len(runes) > 0 {
		half := (len(runes) + 1) / 2
		a.update(index, "ACTIVE", "agent_response", object{"text_delta": string(runes[:half])})
		done["text_delta"] = string(runes[half:]) + "\n"
		text += "\n"
	}
	a.mu.Lock()
	a.response, a.Input, a.Output = a.response+text, a.Input+a.tokens, a.Output+10
	a.mu.Unlock()
	a.update(index, "DONE", "agent_response", done)
}

// stay is the exit code of a result after which the process lives on.
const stay = -1

// end prints the turn's result, and then some lines on stderr.
func (a *agent) end(exitCode int, fields object, stderr ...string) {
	a.mu.Lock()
	must(writeFile(appFile("conversations/"+a.ID+".db"), encode(a.conversation)))
	result := object{"conversation_id": a.ID, "response": a.response, "num_turns": a.Turns, "usage": usage(a.Input, a.Output)}
	maps.Copy(result, fields)
	a.printResult(result)
	for _, line := range stderr {
		fmt.Fprintln(os.Stderr, line)
	}
	if exitCode != stay {
		os.Exit(exitCode)
	}
	a.mu.Unlock()
}

func (o *options) printResult(result object) {
	switch o.output {
	case "stream-json":
		fmt.Println(encode(object{"event": "result", "result": result}))
	case "json":
		fmt.Println(encode(result))
	default:
		fmt.Print(result["response"])
	}
}
