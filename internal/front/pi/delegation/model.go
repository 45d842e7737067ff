package delegation

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/pi/agyconfig"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/op/catalog"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// DefaultModel returns the model that agy-config.json asks for, or "" to leave the choice to locum.
func (a *Agy) DefaultModel(ctx context.Context, pi wire.Pi, c agyconfig.Config) string {
	if model := strings.TrimSpace(c.DefaultModel); model != "" {
		return model
	}
	if alias := a.computed.get(ctx, pi, c.DefaultModelCommand); alias != "" {
		return alias
	}
	if c.QuotaBalancing && a.leansOnGemini(ctx) {
		q := Question(pi.Cwd, "sonnet")
		q.Freshness = engine.Recent
		if _, quota, err := catalog.Quota(ctx, a.Core, q); err == nil && quota.Status == "available" {
			return q.Model
		}
	}
	return ""
}

// computedModel remembers what defaultModelCommand printed.
type computedModel struct {
	mu          sync.Mutex
	line, alias string
	when        time.Time
}

// get runs the user's own line, unconfined. It starts outside the project, so that no project supplies the program.
func (m *computedModel) get(ctx context.Context, pi wire.Pi, line string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if line == "" {
		return ""
	}
	if line == m.line && time.Since(m.when) < 5*time.Minute {
		return m.alias
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.Dir, _ = os.UserHomeDir()
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.Output()
	alias, ok := agy.ParseAlias(strings.TrimSpace(string(out)))
	if err != nil || !ok {
		pi.Warn("defaultModelCommand did not print an alias and succeed within 5 s, so it is passed over")
		return ""
	}
	m.line, m.alias, m.when = line, alias, time.Now()
	return alias
}

// leansOnGemini reports whether most recent conversations, in any project, drew on Gemini's quota.
func (a *Agy) leansOnGemini(ctx context.Context) bool {
	since := time.Now().Add(-time.Duration(number("AGY_DEFAULT_MODEL_WINDOW_HOURS", 24) * float64(time.Hour)))
	list, _ := a.Core.Ledger.List(ctx, ledger.ListOptions{All: true, Limit: 200, Keep: func(r record.Result) bool { return r.Engine == agy.Name }})
	var all, gemini float64
	for _, r := range list.Runs {
		if r.Continues == "" && r.Conversation != "" && r.Started.After(since) {
			if all++; strings.HasPrefix(r.Model, "gemini") {
				gemini++
			}
		}
	}
	share := number("AGY_DEFAULT_MODEL_GEMINI_SHARE", 0.75)
	if share > 1 {
		share /= 100
	}
	return all >= number("AGY_DEFAULT_MODEL_MIN_SESSIONS", 3) && gemini >= share*all
}

func number(variable string, usual float64) float64 {
	if n, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && n > 0 {
		return n
	}
	return usual
}
