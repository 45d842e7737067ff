package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

var builtInModels = []string{
	"gemini-3.8-flash-high Gemini 3.8 Flash (High)",
	"gemini-3.8-flash-medium Gemini 3.8 Flash (Medium)",
	"gemini-3.8-flash-low Gemini 3.8 Flash (Low)",
	"gemini-3.1-pro-high Gemini 3.1 Pro (High)",
	"gemini-3.1-pro-low Gemini 3.1 Pro (Low)",
	"gemini-4-hydrogen-max Gemini 4 Hydrogen (Max)",
	"gemini-4-hydrogen-xhigh Gemini 4 Hydrogen (XHigh)",
	"gemini-4-hydrogen-medium Gemini 4 Hydrogen (Medium)",
	"claude-sonnet-4-6 Claude Sonnet 4.6 (Thinking)",
	"claude-opus-4-6-thinking Claude Opus 4.6 (Thinking)",
	"gpt-oss-120b-medium GPT-OSS 120B (Medium)",
}

// auth says how agy is signed in. A key counts only with the setting; without it, the login is used in silence.
func (o *options) auth() string {
	switch {
	case o.settings.ModelProvider == "gemini" && os.Getenv("GEMINI_API_KEY") != "":
		return "api-key"
	case os.Getenv("AGY_ADC_AUTH") == "true":
		return "cloud"
	}
	return "sign-in"
}

// signIn returns only if agy has credentials.
func (o *options) signIn() {
	if o.auth() != "sign-in" {
		return
	}
	token := appFile("antigravity-oauth-token")
	saved, err := os.ReadFile(token)
	login := o.scenario.value("login", "keyring")
	signedOut := login == "none" || (login == "file" && err != nil)
	if login == "wait" || (signedOut && o.prompt != "") {
		fmt.Fprintln(os.Stderr, "Authentication required. Please visit the URL to log in:\n  https://accounts.example/auth?state=SECRET")
		time.Sleep(time.Minute)
		signedOut = true
	}
	if signedOut {
		fmt.Fprintln(os.Stderr, "Error: authentication required. Run 'agy' to log in, then retry.")
		o.refuse("authentication failed or timed out")
	}
	if string(saved) == "refreshed" {
		return
	}
	switch o.scenario.value("refresh", "") {
	case "write":
		if writeFile(token, "refreshed") != nil {
			o.refuse("authentication failed or timed out")
		}
	case "rename":
		must(writeFile(token+".new", "refreshed"))
		must(os.Rename(token+".new", token))
	}
}

// hasLogin is false for the keyring's login when there is no session bus to reach it by.
func (o *options) hasLogin() bool {
	switch o.scenario.value("login", "keyring") {
	case "none":
		return false
	case "file":
		_, err := os.ReadFile(appFile("antigravity-oauth-token"))
		return err == nil
	default:
		return os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "disabled:"
	}
}

// lacksFreeQuota reports whether the key may not use the chosen model at all.
func (o *options) lacksFreeQuota() bool {
	return o.auth() == "api-key" && o.scenario.value("key", "") == "free" && !strings.Contains(strings.ToLower(o.model), "flash")
}

// refuse fails before any conversation begins.
func (o *options) refuse(message string) {
	o.printResult(object{"conversation_id": "", "status": "ERROR", "response": "", "error": message, "num_turns": 0, "finished_reason": "error"})
	die(1, "error: %s", message)
}

// models returns the account's ids and labels.
func (o *options) models() (models [][2]string) {
	lines := o.scenario.all("model")
	if lines == nil {
		lines = builtInModels
	}
	for _, line := range lines {
		if id, label := firstWord(line); o.auth() != "api-key" || strings.HasPrefix(id, "gemini") {
			models = append(models, [2]string{id, label})
		}
	}
	return models
}

func (o *options) listModels() {
	fmt.Fprintln(os.Stderr, "Fetching available models...")
	if o.auth() == "sign-in" && !o.hasLogin() {
		die(1, "Error: Please sign in to view available models. Launch the CLI without arguments to sign in.")
	}
	o.signIn()
	o.failIfBroken("models")
	for _, m := range o.models() {
		fmt.Printf("%s\t%s\n", m[0], m[1])
	}
}

func (o *options) failIfBroken(listing string) {
	if slices.Contains(o.scenario.all("broken"), listing) {
		die(1, "error: Eligibility check failed: UNAVAILABLE (code 503)")
	}
}

// checkModel accepts an id, a label, or an id without its effort.
func (o *options) checkModel() {
	known := o.model == "" || slices.ContainsFunc(o.models(), func(m [2]string) bool {
		if m[0] == o.model || m[1] == o.model {
			return o.effort == "" || strings.HasSuffix(m[0], "-"+o.effort)
		}
		tier, ok := strings.CutPrefix(m[0], o.model+"-")
		return ok && (tier == o.effort || (o.effort == "" && slices.Contains([]string{"low", "medium", "high"}, tier)))
	})
	if !known {
		o.refuse(fmt.Sprintf("invalid model selection (--model %q --effort %q)", o.model, o.effort))
	}
}

func (o *options) spent(pool string) bool { return slices.Contains(o.scenario.all("spent"), pool) }

func (o *options) printUsage() {
	if o.auth() == "api-key" {
		die(2, "error: /usage is not available with an API key")
	}
	o.failIfBroken("usage")
	group := func(name, pool string) object {
		short := object{"name": "Five Hour Limit Remaining", "window": "5h", "reset_time": time.Now().Add(2 * time.Hour).UTC().Format(time.RFC3339)}
		if !o.spent(pool) {
			short["remaining_fraction"] = 0.75 // a zero is left out
		}
		weekly := object{"name": "Weekly Limit Remaining", "window": "weekly", "remaining_fraction": 1, "reset_time": "1970-01-01T00:00:00Z"}
		return object{"name": name, "buckets": []object{weekly, short}}
	}
	groups := []object{group("Gemini Models", "gemini"), group("Claude and GPT models", "claude")}
	o.printResult(object{"status": "SUCCESS", "response": "", "num_turns": 0, "command": object{"name": "usage", "data": object{"groups": groups}}})
}
