package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func (a *agent) act(d directive) {
	switch d.Verb {
	case "say":
		a.say(unquote(d.Rest))
	case "write":
		path, content := firstWord(d.Rest)
		path = a.path(path)
		a.tool("write_file", "write_file", path, object{"Path": path}, func() (string, error) { return "", writeFile(path, unquote(content)) })
	case "delete":
		a.run("rm -r -- '" + strings.ReplaceAll(unquote(d.Rest), "'", `'\''`) + "'")
	case "read":
		a.say(a.read(unquote(d.Rest)))
	case "run":
		a.run(d.Rest)
	case "ask":
		a.say(a.run(d.Rest))
	case "background":
		a.tool("run_command", "command", d.Rest, object{"CommandLine": d.Rest}, func() (string, error) { return "", a.shell(d.Rest).Start() })
	case "mcp", "mcp-once":
		name, arguments := firstWord(d.Rest)
		a.say(a.callMCP(name, arguments, d.Verb == "mcp"))
	case "tools":
		a.say(encode(a.mcpTools()))
	case "subagent":
		index := a.nextStep()
		a.update(index, "ACTIVE", "tool", object{"tool_name": "invoke_subagent"})
		a.update(index, "DONE", "subagent", object{"tool_name": "invoke_subagent", "subagent_info": object{"subagents": []object{{"type_name": "research", "role": d.Rest}}}})
	case "report":
		a.say(a.report(firstWord(d.Rest)))
	case "fail":
		a.fail(d.Rest)
	default:
		a.misbehave(d)
	}
}

func (a *agent) misbehave(d directive) {
	switch d.Verb {
	case "warn":
		warn(d.Rest)
		time.Sleep(200 * time.Millisecond) // the model's own delay, without which the answer could overtake it
	case "retry":
		a.say("abandoned")
		a.update(a.nextStep(), "DONE", "error_message", nil)
	case "sleep":
		pause, err := time.ParseDuration(d.Rest)
		must(err)
		time.Sleep(pause)
	case "await":
		for _, err := os.Stat(a.path(d.Rest)); err != nil; _, err = os.Stat(a.path(d.Rest)) {
			time.Sleep(10 * time.Millisecond)
		}
	case "hang":
		time.Sleep(time.Hour)
	case "tokens":
		a.tokens = number(d.Rest)
	case "flood":
		index, piece := a.nextStep(), strings.Repeat("x", 1<<16)
		for left := number(d.Rest); left > 0; left -= len(piece) {
			a.update(index, "ACTIVE", "agent_response", object{"text_delta": piece[:min(left, len(piece))]})
		}
	case "noise":
		fmt.Println("A new version is available\n\n{\"event\":\"step_upd")
		a.print(object{"event": "novelty", "novelty": object{"status": 7}})
		a.update(a.nextStep(), "DONE", "checkpoint", object{"tool_info": "changed"})
	case "leave":
		a.leave = true
	default:
		die(2, "error: the fake agy has no directive %q", d.Verb)
	}
}

// dir is where the shell works: the first workspace by path. Old releases had a scratch folder for want of one.
func (a *agent) dir() string {
	if len(a.dirs) == 0 {
		must(os.MkdirAll(appFile("scratch"), 0o700))
		return appFile("scratch")
	}
	return a.dirs[0]
}

func (a *agent) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir(), name)
}

func (a *agent) shell(line string) *exec.Cmd {
	c := exec.CommandContext(context.Background(), "/bin/sh", "-c", line)
	c.Dir, c.SysProcAttr = a.dir(), &syscall.SysProcAttr{Setsid: true}
	return c
}

func (a *agent) run(line string) string {
	return a.tool("run_command", "command", line, object{"CommandLine": line}, func() (string, error) {
		if a.settings.EnableTerminalSandbox {
			// The real one's sandbox is not expected to start inside another.
			return "", errors.New("connecting to sandbox server: connection refused")
		}
		c := a.shell(line)
		out, _ := c.CombinedOutput() // a failing command is still a finished step
		if code := c.ProcessState.ExitCode(); code != 0 {
			return fmt.Sprintf("Command exited with code %d.\r\n%s", code, out), nil
		}
		return string(out), nil
	})
}

func (a *agent) read(name string) string {
	path := a.path(name)
	return a.tool("read_file", "read_file", path, object{"Path": path}, func() (string, error) {
		data, err := os.ReadFile(path)
		return string(data), err
	})
}

// tool makes a model call that asks for a tool, then runs it if the rules let it. It returns the output or the error.
func (a *agent) tool(name, action, target string, parameters object, do func() (string, error)) string {
	a.say("")
	index, info := a.nextStep(), object{"name": name, "parameters": parameters}
	fields := object{"tool_name": name, "tool_info": info}
	a.update(index, "ACTIVE", "tool", fields)
	var out string
	var err error
	switch {
	case matches(a.settings.Permissions.Deny, action, target):
		err = fmt.Errorf("%s is denied by a rule", action)
	case a.approved(action, target):
		out, err = do()
	default:
		a.update(index, "DONE", "tool", fields) // it looks just like one that ran
		a.deny(action)
	}
	if err != nil {
		info["error"] = object{"type": "TOOL_ERROR", "message": err.Error()}
		a.update(index, "ERROR", "tool", fields)
		return "ERROR: " + err.Error()
	}
	info["output"] = out[:min(len(out), 10_000)]
	a.update(index, "DONE", "tool", fields)
	return out
}

func (a *agent) approved(action, target string) bool {
	inside := slices.ContainsFunc(a.dirs, func(dir string) bool { return strings.HasPrefix(target, dir+"/") })
	return a.skipPermissions || matches(a.settings.Permissions.Allow, action, target) ||
		(inside && (action == "read_file" || (action == "write_file" && a.mode == "accept-edits")))
}

func matches(rules []string, action, target string) bool {
	return slices.ContainsFunc(rules, func(rule string) bool {
		pattern, ok := strings.CutPrefix(rule, action+"(")
		return ok && strings.HasPrefix(target, strings.TrimRight(pattern, "*)"))
	})
}

func (a *agent) report(what, name string) string {
	var images []string
	for _, path := range regexp.MustCompile(`/\S+\.(png|jpe?g|gif|webp)`).FindAllString(a.received, -1) {
		if what == "images" {
			images = append(images, fmt.Sprintf("%s %d", path, len(a.read(path))))
		}
	}
	return cmp.Or(map[string]string{
		"argv": encode(os.Args[1:]), "prompt": a.received, "auth": a.auth(), "cwd": a.dir(), "env": os.Getenv(name),
		"pid": strconv.Itoa(os.Getpid()), "turn": strconv.Itoa(a.Turns), "images": strings.Join(images, "\n"),
		"clock": strconv.FormatInt(time.Now().UnixNano(), 10),
	}[what], "(nothing)")
}

func (a *agent) deny(action string) {
	a.end(0, object{"status": "SUCCESS", "response": "", "denied_actions": []object{{"action": action, "display_name": action}}},
		"jetski: no output produced")
}

// fail ends the process.
func (a *agent) fail(how string) {
	modelError := func(message, status string, retryable bool) {
		a.update(a.nextStep(), "DONE", "error_message", nil)
		a.end(3, object{"status": "ERROR", "error": message, "finished_reason": "error"},
			"error: "+message, "AGY_ERROR: "+encode(object{"short_error": status + ": " + message, "status": status, "retryable": retryable}))
	}
	switch how {
	case "quota":
		modelError("Individual quota reached. Resets in 2h23m26s.", "RESOURCE_EXHAUSTED", true)
	case "no-free-quota":
		modelError("Error 429, Message: Quota exceeded for metric: generate_content_free_tier_requests, limit: 0. Please retry in 31s.", "RESOURCE_EXHAUSTED", true)
	case "quota-timeout":
		fmt.Fprintln(os.Stderr, "RESOURCE_EXHAUSTED (code 429): retrying")
		a.fail("timeout")
	case "credits":
		modelError("Your AI credits balance is too low.", "FAILED_PRECONDITION", false)
	case "overloaded":
		modelError("The model is overloaded (code 503).", "UNAVAILABLE", true)
	case "error":
		modelError("The request timed out upstream (code 500).", "INTERNAL", false)
	case "key":
		modelError("API_KEY_INVALID", "INVALID_ARGUMENT", false)
	case "expired":
		modelError("Authentication expired", "UNAUTHENTICATED", false)
	case "denied":
		a.deny("command")
	case "empty":
		a.end(0, object{"status": "SUCCESS"})
	case "timeout":
		a.end(3, object{"status": "ERROR", "error": "print timeout", "finished_reason": "print_timeout"}, "[agy] print timeout")
	case "timeout-success":
		a.end(0, object{"status": "SUCCESS", "finished_reason": "print_timeout"})
	case "interrupted":
		a.end(1, object{"status": "ERROR", "error": "interrupted", "finished_reason": "interrupted"})
	case "crash":
		must(syscall.Kill(os.Getpid(), syscall.SIGKILL))
		time.Sleep(time.Minute)
	case "exit":
		os.Exit(0)
	}
	die(2, "error: the fake agy cannot fail by %q", how)
}
