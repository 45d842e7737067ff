package bench_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

type piEvent struct {
	Type, ID, Method      string
	IsError               bool
	AssistantMessageEvent struct{ Type, Delta string }
}

// startPi starts the real Pi with the package. The function sends one prompt, and gives each the events of its turn.
func startPi(b *testing.B, w *rig.World, args ...string) func(prompt string, each func(piEvent)) {
	w.Locum("install", "pi").Want(0)
	in, lines, _ := talk(b, w, "pi", append([]string{"--mode", "rpc", "--no-session"}, args...)...)
	send := json.NewEncoder(in)
	return func(prompt string, each func(piEvent)) {
		must(b, send.Encode(model.Args{"type": "prompt", "message": prompt}))
		for event := (piEvent{}); event.Type != "agent_settled"; each(event) {
			line, err := lines.ReadBytes('\n')
			must(b, err)
			event = piEvent{}
			if must(b, json.Unmarshal(line, &event)); event.IsError {
				b.Fatal(string(line))
			}
			if event.Method == "select" {
				must(b, send.Encode(model.Args{"type": "extension_ui_response", "id": event.ID, "value": "Apply"}))
			}
		}
	}
}

// piDoor returns the time from Pi's start of a tool to its end. The prompt tells the scripted model what to call.
func piDoor(b *testing.B, w *rig.World) func(string, model.Args) time.Duration {
	model.Start(b, func(req model.Request) model.Reply {
		tool, encoded, _ := strings.Cut(req.Prompt(), " ")
		var args model.Args
		if len(req.Results) > 0 || json.Unmarshal([]byte(encoded), &args) != nil {
			return model.Say("Done.")
		}
		return model.Call("locum_"+tool, args)
	}).Setup(w, "pi")
	ask := startPi(b, w)
	return func(tool string, args model.Args) (took time.Duration) {
		encoded, err := json.Marshal(args)
		must(b, err)
		var began time.Time
		ask(tool+" "+string(encoded), func(e piEvent) {
			switch e.Type {
			case "tool_execution_start":
				began = time.Now()
			case "tool_execution_end":
				took = time.Since(began)
			}
		})
		return took
	}
}

// provider times agy as Pi's model.
func provider(b *testing.B, out *table) {
	const calls = 5
	w, _ := named("small").open(b)
	model.Start(b, func(req model.Request) model.Reply {
		if len(req.Results) < calls {
			return model.Call("read", model.Args{"path": "edit.txt"})
		}
		return model.Say("Done.")
	}).Setup(w, "pi")
	w.Locum("models", "--engine", "agy").Want(0)
	scripted, agy := startPi(b, w), startPi(b, w, "--model", "antigravity/gemini-3-8-flash")

	var late, own, bridged []time.Duration
	// gaps collects the time from one tool's end to the next one's start: all but the tool itself.
	gaps := func(into *[]time.Duration) func(piEvent) {
		var ended time.Time
		return func(e piEvent) {
			if e.Type == "tool_execution_start" && !ended.IsZero() {
				*into = append(*into, time.Since(ended))
			}
			if e.Type == "tool_execution_end" {
				ended = time.Now()
			}
		}
	}
	for range 11 {
		scripted("Read it.", gaps(&own))
		agy("fake: "+strings.Repeat(`mcp read {"path": "edit.txt"} ;; `, calls)+"say Done.", gaps(&bridged))
		said := ""
		agy("fake: report clock", func(e piEvent) {
			if e.AssistantMessageEvent.Type != "text_delta" {
				return
			}
			said += strings.TrimSpace(e.AssistantMessageEvent.Delta)
			if clock, err := strconv.ParseInt(said, 10, 64); err == nil && clock > 1e18 {
				late, said = append(late, time.Since(time.Unix(0, clock))), "counted"
			}
		})
	}
	out.bound("agy as Pi's model", "a delta, from a clock read in agy to Pi's output", median(late), 5*time.Millisecond)
	out.bound("", "a bridged call ("+short(median(bridged))+") adds to Pi's call on a loopback model ("+short(median(own))+")", median(bridged)-median(own), 5*time.Millisecond)
}
