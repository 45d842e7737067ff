package engine

import (
	"context"
	"time"

	"github.com/locum/locum/internal/util/launch"
)

// The interfaces below are optional. Their launcher works in an empty folder, and no call spends inference.

// Selector is an engine that settles the model before a run starts.
type Selector interface {
	// Select resolves o.Model and o.Effort. An exhausted model that was asked for gives a *Failure.
	Select(ctx context.Context, l launch.Launcher, o Options) (Selection, error)
}

// Selection is the model to launch.
type Selection struct {
	Model, Effort string
	Warnings      []string
}

// ModelFinder is an engine whose agent chooses among many providers by rules of its own.
type ModelFinder interface {
	// FindModel returns the model that a new conversation with these options would use, as PROVIDER/MODEL.
	// It is empty if the agent names none.
	FindModel(ctx context.Context, l launch.Launcher, o Options) (string, error)
}

// ModelLister is an engine that can list its models.
type ModelLister interface {
	Models(ctx context.Context, l launch.Launcher, o Options, f Freshness) (ModelList, error)
}

// AgentLister is an engine that has named agents.
type AgentLister interface {
	Agents(ctx context.Context, l launch.Launcher, o Options) ([]string, error)
}

// QuotaReporter is an engine that can say how much quota is left.
type QuotaReporter interface {
	// Quota reports on every pool. Its Status is that of o.Model.
	Quota(ctx context.Context, l launch.Launcher, o Options, f Freshness) (Quota, error)
}

// Freshness says how far a listing may rely on its cache.
type Freshness int

// The degrees of freshness.
const (
	// Recent uses the cache while it is young.
	Recent Freshness = iota
	// Fresh always asks the agent.
	Fresh
	// CacheOnly never starts a process, so the launcher may be nil.
	CacheOnly
)

// ModelList is an engine's models.
type ModelList struct {
	Models []Model `json:"models"`
	// Aliases maps each alias to the id that it stands for today.
	Aliases map[string]string `json:"aliases,omitempty"`
	// Unverified says why this is only the last good list. It is empty when the agent confirmed it.
	Unverified string    `json:"unverified,omitempty"`
	Fetched    time.Time `json:"fetched_at,omitzero"`
}

// Model is one id that can be launched.
type Model struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Quota is what is left to spend.
type Quota struct {
	// Status is "available", "exhausted" or "unknown".
	Status string `json:"status"`
	// Reason says why the status is unknown.
	Reason  string   `json:"reason,omitempty"`
	Model   string   `json:"model,omitempty"`
	Buckets []Bucket `json:"buckets"`
}

// Bucket is one window of one pool of models.
type Bucket struct {
	Group     string    `json:"group"`
	Name      string    `json:"name"`
	Window    string    `json:"window"`
	Remaining float64   `json:"remaining_fraction"`
	Resets    time.Time `json:"resets_at,omitzero"`
}
