package delegation

import (
	"context"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/run/ledger"
)

// Conversations returns the newest run of each of the last agy conversations in dir, newest first.
// A live one may not know its conversation's id yet.
func (a *Agy) Conversations(ctx context.Context, dir string, limit int) ([]record.Result, error) {
	seen := map[string]bool{}
	list, err := a.Core.Ledger.List(ctx, ledger.ListOptions{Dir: dir, Limit: limit, Keep: func(r record.Result) bool {
		if r.Engine != agy.Name || r.Dir != dir || r.Role != "" || (r.Conversation == "" && !r.Status.Live()) || seen[r.Thread] {
			return false
		}
		seen[r.Thread] = true
		return true
	}})
	return list.Runs[:min(limit, len(list.Runs))], err
}

// Latest returns the newest run that has a conversation in dir, or nil.
func (a *Agy) Latest(ctx context.Context, dir string) (*record.Result, error) {
	runs, err := a.Conversations(ctx, dir, 1)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], err
}

// Find returns the newest run of a conversation in dir's project. A run's id also names its conversation.
func (a *Agy) Find(ctx context.Context, dir, id string) (*record.Result, error) {
	list, err := a.Core.Ledger.List(ctx, ledger.ListOptions{Dir: dir, Limit: 1, Keep: func(r record.Result) bool {
		return r.Engine == agy.Name && (strings.EqualFold(r.Conversation, id) || strings.EqualFold(r.ID, id))
	}})
	if err != nil {
		return nil, err
	}
	if len(list.Runs) == 0 {
		return nil, fmt.Errorf("this project has no agy conversation %.200q: agy_history lists them. "+
			"One that began outside locum stays in agy's own store, where \"agy --conversation ID\" resumes it", id)
	}
	return &list.Runs[0], nil
}
