package provider

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/util/text"
)

const (
	maxImages    = 8
	maxImageSize = 8 << 20
	// minHistory is how much history stays in a prompt that is too long to send inline anyway.
	minHistory = 24_000
)

var imageEndings = map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}

// briefing tells agy where it is, and gives it all of Pi's system prompt.
func briefing(s setup, t *transcript) string {
	var b strings.Builder
	b.WriteString("You are answering inside Pi, a coding agent, in the directory " + s.dir + ". ")
	if len(s.tools) == 0 {
		b.WriteString("You can read the project but not change it, and none of Pi's tools is available. Answer in text.\n")
	} else {
		names := make([]string, len(s.tools))
		for i, t := range s.tools {
			names[i] = t.Name
		}
		fmt.Fprintf(&b, "Your own shell and file edits are turned off. Use Pi's tools, from the MCP server %s: %s. "+
			"When one answers STILL RUNNING, call %s until you have its result.\n", serverName, strings.Join(names, ", "), bridge.PollTool)
	}
	if t.system != "" {
		b.WriteString("These are Pi's instructions. They replace any that it gave earlier.\n<instructions>\n" + t.system + "\n</instructions>\n")
	}
	return b.String() + "\n"
}

// writer turns Pi's messages into text for agy, and their images into files.
type writer struct {
	// state is agy's folder.
	state string
	// older counts the images still to come that are not among the newest.
	older int
}

func newWriter(state string, messages []message) *writer {
	w := &writer{state: state, older: -maxImages}
	for _, m := range messages {
		for _, b := range m.Content {
			if b.Type == "image" {
				w.older++
			}
		}
	}
	return w
}

// imageDir holds one turn's images.
func imageDir(state string) string { return filepath.Join(agy.FilesDir(state), "images") }

// prompt is the text for one turn. All that precedes the user's latest messages is history.
func (w *writer) prompt(briefing string, messages []message) (string, error) {
	current := len(messages)
	for current > 0 && messages[current-1].Role == "user" {
		current--
	}
	var earlier, latest []string
	for _, m := range messages[:current] {
		earlier = append(earlier, w.quote(m))
	}
	for _, m := range messages[current:] {
		latest = append(latest, w.content(m.Content))
	}
	request := cmp.Or(strings.Join(latest, "\n\n"), "Carry on from where the history ends.")
	if len(earlier) == 0 {
		return briefing + request, nil
	}
	const frame = 2000
	history, err := w.history(earlier, max(minHistory, agy.MaxInline-frame-len(briefing)-len(request)))
	return briefing + "This happened in Pi before the message that follows it. Its tool calls have already run.\n<history>\n" +
		history + "\n</history>\n\n" + request, err
}

// history keeps the newest entries that fit, and puts the whole in a file when that is not all of them.
func (w *writer) history(entries []string, room int) (string, error) {
	whole := strings.Join(entries, "\n")
	if len(whole) <= room {
		return whole, nil
	}
	path := filepath.Join(agy.FilesDir(w.state), "history-"+hash(whole)[:8]+".md")
	if err := w.write(path, []byte(whole)); err != nil {
		return "", fmt.Errorf("hand the history to agy: %w", err)
	}
	var kept []string
	longest := room / 4
	for _, entry := range slices.Backward(entries) {
		entry = text.Clip(entry, longest)
		if room -= len(entry) + 1; room < 0 {
			break
		}
		kept = append(kept, entry)
	}
	kept = append(kept, "[Only the latest part is shown. The whole history is in "+path+"]")
	slices.Reverse(kept)
	return strings.Join(kept, "\n"), nil
}

func (w *writer) quote(m message) string {
	var details string
	if m.ToolName != "" {
		details = fmt.Sprintf(" tool=%q", m.ToolName)
	}
	if m.IsError || m.StopReason == "error" || m.StopReason == "aborted" {
		details += fmt.Sprintf(" ended=%q", cmp.Or(m.StopReason, "error"))
	}
	// Nothing quoted may pass for the end of the history, and so for the user's own message.
	body := strings.ReplaceAll(text.Inert(w.content(m.Content)), "</history>", `<\/history>`)
	return fmt.Sprintf("<%s%s>\n%s\n</%[1]s>", m.Role, details, body)
}

func (w *writer) content(c content) string {
	var parts []string
	for _, b := range c {
		switch b.Type {
		case "text":
			parts = append(parts, b.Text)
		case "image":
			parts = append(parts, w.image(b))
		case "toolCall":
			parts = append(parts, fmt.Sprintf("[called %s with %s]", b.Name, b.Arguments))
		}
	}
	return strings.Join(parts, "\n")
}

// image stages an image and names its file. One that cannot be staged leaves a note.
func (w *writer) image(b block) string {
	if w.older--; w.older >= 0 {
		return fmt.Sprintf("[An image is left out: only the newest %d are passed on.]", maxImages)
	}
	data, err := base64.StdEncoding.Strict().DecodeString(b.Data)
	ending := imageEndings[strings.ToLower(b.MimeType)]
	switch {
	case err != nil || len(data) == 0 || ending == "":
		return "[An image is left out: it is not a valid PNG, JPEG, GIF or WebP attachment.]"
	case len(data) > maxImageSize:
		return fmt.Sprintf("[An image is left out: it is larger than %d MiB.]", maxImageSize>>20)
	}
	path := filepath.Join(imageDir(w.state), hash(b.Data)[:12]+ending)
	if err := w.write(path, data); err != nil {
		return fmt.Sprintf("[An image is left out: %v.]", err)
	}
	return "[An image is attached. View it with your own file tool: " + path + " ]"
}

func (w *writer) write(path string, data []byte) error {
	return home.WriteFile(w.state, strings.TrimPrefix(path, w.state+"/"), data)
}
