package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/bridge"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
)

const (
	serverName = "pi-tools"
	maxTools   = 100
	skillTool  = "activate_skill"
)

// setup is all that is fixed when a process starts. A change of it means another process.
type setup struct {
	dir, auth, model, effort string
	bridged, askPermission   bool
	tools                    []tool
	// skills maps each of Pi's skills to its file.
	skills map[string]string
	// leftOut names the tools past the limit.
	leftOut []string
}

func (p *Provider) setupFor(ctx context.Context, req Request, t *transcript) (setup, error) {
	settings, err := p.core.Settings(req.Dir)
	if err != nil {
		return setup{}, err
	}
	s := setup{dir: req.Dir, auth: settings.Agy.Auth, bridged: !req.NoBridge && !t.oneOff, askPermission: req.AskPermission}
	if err := agy.New(agy.Config{Auth: s.auth}).CheckAuth(); err != nil {
		return s, err
	}
	s.model, s.effort = p.LaunchAs(ctx, req.Dir, t.model, t.level)
	if !s.bridged {
		return s, nil
	}
	s.skills = skills(t.system)
	for _, offered := range t.tools {
		switch {
		case strings.HasPrefix(offered.Name, "agy"), slices.Contains([]string{"AskAntigravity", skillTool, bridge.PollTool}, offered.Name):
			// agy must not delegate to itself, and the bridge's own names are taken.
		case len(s.tools) == maxTools:
			s.leftOut = append(s.leftOut, offered.Name)
		default:
			s.tools = append(s.tools, offered)
		}
	}
	return s, nil
}

var skillPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<skill>\s*<name>([^<]+)</name>\s*<description>[^<]*</description>\s*<location>([^<]+\.md)</location>`)
})

// skills reads the list in Pi's system prompt.
func skills(system string) map[string]string {
	found := map[string]string{}
	if i := strings.LastIndex(system, "<available_skills>"); i >= 0 {
		for _, m := range skillPattern().FindAllStringSubmatch(system[i:], -1) {
			found[html.UnescapeString(m[1])] = html.UnescapeString(m[2])
		}
	}
	return found
}

// bridgeTools are Pi's tools, which Pi runs, and read-only ones that answer at once.
func (p *Provider) bridgeTools(s setup) []bridge.Tool {
	question := catalog.Question{Dir: s.dir, Engine: agy.Name, Model: s.model}
	tools := []bridge.Tool{
		report("agy_model_catalog", "List the agy models and aliases of this account.", func(ctx context.Context) (any, error) {
			return p.list(ctx, s.dir, engine.Recent)
		}),
		report("agy_quota_report", "Report how much agy quota is left.", func(ctx context.Context) (any, error) {
			_, quota, err := catalog.Quota(ctx, p.core, question)
			return quota, err
		}),
		report("agy_sessions_list", "List the latest tasks delegated to agy in this project.", func(ctx context.Context) (any, error) {
			list, err := p.core.Ledger.List(ctx, ledger.ListOptions{Dir: s.dir, Limit: 10, Keep: func(r record.Result) bool { return r.Engine == agy.Name && !r.Hidden }})
			rows := []map[string]any{}
			for _, r := range list.Runs {
				rows = append(rows, map[string]any{"id": r.ID, "status": r.Status, "title": r.Title, "model": r.Model, "conversation_id": r.Conversation})
			}
			return rows, err
		}),
	}
	if len(s.skills) > 0 {
		tools = append(tools, activateSkill(s.skills))
	}
	for _, t := range s.tools {
		tools = append(tools, bridge.Tool{Name: t.Name, Description: t.Description, Schema: t.Parameters})
	}
	return tools
}

func report(name, description string, get func(context.Context) (any, error)) bridge.Tool {
	return bridge.Tool{Name: name, Description: description, Run: func(ctx context.Context, _ json.RawMessage) bridge.Result {
		value, err := get(ctx)
		if err != nil {
			return bridge.Failed("%v", err)
		}
		data, _ := json.Marshal(value) // plain records
		return bridge.Result{Text: string(data)}
	}}
}

// activateSkill gives agy the skills that Pi lists, whose folders the sandbox may hide.
func activateSkill(files map[string]string) bridge.Tool {
	return bridge.Tool{
		Name: skillTool, Description: "Load the instructions of one of Pi's skills.",
		Schema: json.RawMessage(`{"properties":{"name":{"type":"string"}},"required":["name"]}`),
		Run: func(_ context.Context, arguments json.RawMessage) bridge.Result {
			var skill struct{ Name string }
			if json.Unmarshal(arguments, &skill) != nil || files[skill.Name] == "" {
				return bridge.Failed("Pi lists no skill named %.80q.", skill.Name)
			}
			instructions, err := text.ReadFile(files[skill.Name], 1<<20)
			if err != nil {
				return bridge.Failed("%v", err)
			}
			return bridge.Result{Text: fmt.Sprintf("From %s:\n%s", files[skill.Name], instructions)}
		},
	}
}
