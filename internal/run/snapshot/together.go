package snapshot

import (
	"context"
	"sync"
	"time"
)

const (
	// togetherTries is how often partners copy a project that keeps changing, before each makes do with what it has.
	togetherTries = 4
	// calmTime is the wait between two tries. It lets an editor or a build finish what it was writing.
	calmTime = 200 * time.Millisecond
)

// together makes several copies of a project one snapshot. All are taken at once, and all again if any two differ.
type together struct {
	// hostLeft is closed when the guests may go on.
	hostLeft chan struct{}

	// mu guards what follows.
	mu sync.Mutex
	// fingerprints has an entry for each partner that is still there. It is empty until its copy of this try is made.
	fingerprints map[*Partner]string
	tries        int
	current      *try
	differ       bool
}

// try is one round of copying. Its outcome is known once done is closed.
type try struct {
	done  chan struct{}
	again bool
}

// Partner is one party to a shared snapshot. It gives itself to one call of Take, and calls Leave whether or not it does.
type Partner struct {
	all    *together
	isHost bool
}

// Together returns the partners of one snapshot. The guests' calls of Take return only once the host has left.
func Together(guests int) (host *Partner, others []*Partner) {
	all := &together{hostLeft: make(chan struct{}), fingerprints: map[*Partner]string{}, current: &try{done: make(chan struct{})}}
	host = &Partner{all: all, isHost: true}
	all.fingerprints[host] = ""
	for range guests {
		guest := &Partner{all: all}
		all.fingerprints[guest] = ""
		others = append(others, guest)
	}
	return host, others
}

// Leave tells the others not to wait for this partner. A second call does nothing.
func (p *Partner) Leave() {
	all := p.all
	all.mu.Lock()
	defer all.mu.Unlock()
	if _, present := all.fingerprints[p]; !present {
		return
	}
	delete(all.fingerprints, p)
	if p.isHost {
		close(all.hostLeft)
	}
	all.endTryIfComplete()
}

// Differ reports whether the project changed so often that the partners were left with different copies.
func (p *Partner) Differ() bool {
	p.all.mu.Lock()
	defer p.all.mu.Unlock()
	return p.all.differ
}

// agree waits until every partner has a copy, and reports whether all must copy again.
func (p *Partner) agree(ctx context.Context, fingerprint string) (again bool, err error) {
	all := p.all
	all.mu.Lock()
	this := all.current
	all.fingerprints[p] = fingerprint
	all.endTryIfComplete()
	all.mu.Unlock()

	if err := await(ctx, this.done); err != nil {
		return false, err
	}
	switch {
	case this.again:
		return true, await(ctx, time.After(calmTime))
	case p.isHost:
		return false, nil
	default:
		return false, await(ctx, all.hostLeft)
	}
}

// endTryIfComplete compares the copies, if all are made. The caller holds mu.
func (t *together) endTryIfComplete() {
	distinct := map[string]bool{}
	for _, fingerprint := range t.fingerprints {
		distinct[fingerprint] = true
	}
	if distinct[""] || len(distinct) == 0 {
		return
	}
	t.tries++
	t.differ = len(distinct) > 1
	t.current.again = t.differ && t.tries < togetherTries
	close(t.current.done)
	t.current = &try{done: make(chan struct{})}
	for p := range t.fingerprints {
		t.fingerprints[p] = ""
	}
}

func await[T any](ctx context.Context, signal <-chan T) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
