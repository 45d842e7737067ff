package verify

import (
	"math"
	"sync"
	"time"
)

// mostWasted is how many runs of the tests one turn may spend on results that could be thrown away.
const mostWasted = 3

// leastOverrun is how long a pass may take however quick the tests are. At low priority it may wait that long for the processor.
const leastOverrun = 30 * time.Second

// wholeRun counts as one run of the tests, however long that turns out to be.
const wholeRun time.Duration = math.MaxInt64

// budget bounds the work of checking ahead. It is safe for concurrent use.
type budget struct {
	mu sync.Mutex
	// testRun is how long one run of the tests takes, as far as that is known.
	testRun time.Duration
	// onBase is how long it took on the base.
	onBase  time.Duration
	running int
	// spent has the time of each pass that is over.
	spent []time.Duration
}

// reserve reports whether one more pass fits, even if it runs to its end. If so, the caller calls settle when the pass is over.
func (b *budget) reserve() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.hasRoom() {
		return false
	}
	b.running++
	return true
}

// exhausted reports whether no pass is running, and no further one would fit.
func (b *budget) exhausted() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.running == 0 && !b.hasRoom()
}

func (b *budget) hasRoom() bool {
	used := time.Duration(b.running+1) * b.testRun
	for _, took := range b.spent {
		// A pass that waited for the processor has still used no more than one run's worth of it.
		used += min(took, b.testRun)
	}
	return used <= mostWasted*b.testRun
}

func (b *budget) settle(took time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running--
	b.spent = append(b.spent, took)
}

// learn notes the time of a whole pass. The base pass may have started with cold caches, so the shortest one counts.
func (b *budget) learn(took time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.testRun = min(b.testRun, took)
}

// expect notes how long the checks of the next passes took on the base. It changes nothing while those stay the same.
func (b *budget) expect(onBase time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if onBase != b.onBase {
		b.onBase = onBase
		b.testRun = onBase
	}
}

// spendRun counts one whole run of the tests as spent, and reports whether there was room for that.
func (b *budget) spendRun() bool {
	if !b.reserve() {
		return false
	}
	b.settle(wholeRun)
	return true
}

// spendAll leaves no room for another pass.
func (b *budget) spendAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for range mostWasted {
		b.spent = append(b.spent, wholeRun)
	}
}

// longestPass is the time in which one pass uses up the whole budget.
func (b *budget) longestPass() time.Duration { return max(mostWasted*b.oneRun(), leastOverrun) }

func (b *budget) oneRun() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.testRun
}
