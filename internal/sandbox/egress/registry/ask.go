package registry

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/sandbox/egress"
)

const (
	// askPatience bounds the wait for one tool.
	askPatience = 20 * time.Second
	// answerLife is how long a tool's answer is remembered.
	answerLife = 24 * time.Hour
)

// question is a command that prints a tool's registries, defaults included.
type question struct {
	command string
	// answer finds them, as its first group. One without a scheme is served over HTTPS.
	answer string
	sample string
}

// anyURL and helpDefault find the registry in a tool's plain answer, and in its help.
const (
	anyURL      = `(https?://[^\s,|]+)`
	helpDefault = `(?i)package index \((?:by )?default:?\s+<?(https?://[^\s)>]+)`
)

var questions = []question{
	{"npm config get registry --logs-max=0 --no-update-notifier", anyURL, ""},
	{"yarn config get registry", anyURL, ""},
	{"go env GOPROXY", anyURL, goSample},
	{"go env GOSUMDB", `^([\w-]+\.[\w.-]+)`, ""},
	{"python3 -I -m pip install --help", helpDefault, pythonSample},
	{"uv pip install --help", helpDefault, pythonSample},
	{"gem sources", anyURL, ""},
	{"composer config --global --list --no-plugins --no-interaction", `\[repositories\.\S+\.url\] ` + anyURL, ""},
}

// Asked returns the registries that the user's installed tools say they use. Answers are remembered in the folder memory.
func Asked(ctx context.Context, memory string) []egress.Rule {
	answers := make([][]egress.Rule, len(questions))
	var asking sync.WaitGroup
	for i, q := range questions {
		asking.Go(func() { answers[i] = recallOrAsk(ctx, memory, q.command, q.ask) })
	}
	var ofCargo []egress.Rule
	asking.Go(func() { ofCargo = recallOrAsk(ctx, memory, cargoQuestion, askCargo) })
	asking.Wait()
	return slices.Concat(slices.Concat(answers...), ofCargo, usedByCargo(), builtIn())
}

// asker runs a tool and returns the registries that it names. An answer that was cut short does not count.
type asker func(ctx context.Context, program string, args []string) (rules []egress.Rule, answered bool)

func recallOrAsk(ctx context.Context, memory, command string, ask asker) []egress.Rule {
	argv := strings.Fields(command)
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return nil
	}
	// A change to the user's settings may change the answer.
	key := sha256.Sum256(fmt.Appendf(nil, "%s %s %#v", program, command, Configured()))
	file := filepath.Join(memory, fmt.Sprintf("%x.json", key[:12]))
	if rules, ok := recall(file); ok {
		return rules
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	rules, answered := ask(ctx, program, argv[1:])
	if answered {
		remember(file, rules)
	}
	return rules
}

// outsideProjects prepares a tool to run outside every project, so that only the user's own settings speak.
func outsideProjects(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), "COLUMNS=500", "GOTOOLCHAIN=local", "COREPACK_ENABLE_NETWORK=0", "RUSTUP_AUTO_INSTALL=0")
	cmd.WaitDelay = time.Second
	return cmd
}

func (q question) ask(ctx context.Context, program string, args []string) (rules []egress.Rule, answered bool) {
	// A tool that fails, as Python does without pip, has no registry.
	output, _ := outsideProjects(ctx, program, args).Output()
	for _, match := range regexp.MustCompile(q.answer).FindAllStringSubmatch(string(output), -1) {
		address := match[1]
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		rules = append(rules, rulesIn(address, q.sample)...)
	}
	return rules, ctx.Err() == nil
}

func recall(file string) ([]egress.Rule, bool) {
	info, err := os.Stat(file)
	if err != nil || time.Since(info.ModTime()) > answerLife {
		return nil, false
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, false
	}
	var rules []egress.Rule
	err = json.Unmarshal(data, &rules)
	return rules, err == nil
}

// remember ignores failures, after which the tool is only asked again.
func remember(file string, rules []egress.Rule) {
	data, err := json.Marshal(rules)
	if err == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = renameio.WriteFile(file, data, 0o600)
	}
}
