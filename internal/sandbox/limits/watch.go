package limits

import (
	"context"
	"syscall"
	"time"
)

// The time between two looks starts short, and doubles up to a longest one. A command that does nothing is left alone longer.
const (
	firstPause = 125 * time.Millisecond
	busyPause  = time.Second
	idlePause  = 4 * time.Second
)

// Options say what to hold a command to.
type Options struct {
	Caps Caps
	// Folders are where the command can write.
	Folders []string
	// Meter, if set, gets the command's usage when it ends.
	Meter *Meter
	// OnExceeded, if set, is called before End returns that error.
	OnExceeded func(*ExceededError)
}

// Tree identifies the processes of a command.
type Tree struct {
	// Keeper is their ancestor, and does not count as one of them.
	Keeper int
	// Mark is what they all carry, or 0.
	Mark uint64
}

// sample is the state of a tree at one moment.
type sample struct {
	memory, threads int64
	processorTime   time.Duration
}

// Watch holds one command to its caps. Call Enclose, and then Begin and End, or else Abandon.
type Watch struct {
	options Options
	disk    *diskGauge
	// cgroup is nil where none can be made.
	cgroup *cgroup

	// stop ends the looking, and done closes when it has ended. Both are nil before Begin.
	stop context.CancelFunc
	done chan struct{}
	// These belong to the goroutine that looks, until done closes.
	peak, roughPeak int64
	exceeded        *ExceededError
}

// New readies a watch for a command that is about to start.
func New(o Options) *Watch {
	o.Caps = o.Caps.withDefaults()
	return &Watch{options: o, disk: newDiskGauge(o.Folders, o.Caps.Disk), cgroup: newCgroup(o.Caps)}
}

// Enclose calls start with attributes that put the new process into the command's cgroup. If that fails, or there is
// no cgroup, it calls start with the attributes as they are.
func (w *Watch) Enclose(attr syscall.SysProcAttr, start func(syscall.SysProcAttr) error) error {
	if w.cgroup != nil && start(w.cgroup.enclose(attr)) == nil {
		return nil
	}
	return start(attr)
}

// Abandon ends the watch of a command that did not start.
func (w *Watch) Abandon() { w.cgroup.remove() }

// Begin looks at the tree from time to time, and calls kill once if it passes a cap.
func (w *Watch) Begin(tree Tree, kill func()) {
	ctx, stop := context.WithCancel(context.Background())
	w.stop = stop
	w.done = make(chan struct{})
	go func() {
		defer close(w.done)
		w.exceeded = w.follow(ctx, tree)
		if w.exceeded != nil {
			kill()
		}
	}()
}

// follow returns the first cap that the tree passes, or nil when ctx ends.
func (w *Watch) follow(ctx context.Context, tree Tree) *ExceededError {
	var before sample
	for pause := firstPause; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		now := measure(tree)
		now.memory = w.refine(tree, now.memory)
		w.peak = max(w.peak, now.memory)
		if exceeded := w.judge(ctx, now); exceeded != nil {
			return exceeded
		}

		longest := idlePause
		if (now.processorTime - before.processorTime).Abs() > pause/50 {
			longest = busyPause
		}
		pause = min(2*pause, longest)
		before = now
	}
}

// refine returns the tree's exact memory if a rough figure is over the cap or well over any before, and otherwise 0.
func (w *Watch) refine(tree Tree, rough int64) int64 {
	if rough <= w.options.Caps.Memory && rough <= w.roughPeak+w.roughPeak/20 {
		return 0
	}
	w.roughPeak = max(w.roughPeak, rough)
	return exactMemory(tree)
}

func (w *Watch) judge(ctx context.Context, s sample) *ExceededError {
	caps := w.options.Caps
	held := w.cgroup.heldBack()
	switch {
	case s.memory > caps.Memory || held == Memory:
		return &ExceededError{Resource: Memory, Cap: caps.Memory}
	case s.threads > caps.Processes || held == Processes:
		return &ExceededError{Resource: Processes, Cap: caps.Processes}
	case w.disk.exceeded(ctx):
		return &ExceededError{Resource: Disk, Cap: caps.Disk}
	default:
		return nil
	}
}

// End is called when the command has no process left, with the usage that the kernel reported for them.
// It returns an *ExceededError if the command passed a cap, even if it ended before that was seen.
func (w *Watch) End(reported Usage) error {
	defer w.cgroup.remove()
	w.stop()
	<-w.done
	// The kernel's peak is that of the largest process, and the watch's is of all together.
	w.options.Meter.add(Usage{PeakMemory: max(w.peak, reported.PeakMemory), ProcessorTime: reported.ProcessorTime})
	if w.exceeded == nil {
		w.disk.hurry()
		w.exceeded = w.judge(context.Background(), sample{memory: reported.PeakMemory})
	}
	if w.exceeded == nil {
		return nil
	}
	if w.options.OnExceeded != nil {
		w.options.OnExceeded(w.exceeded)
	}
	return w.exceeded
}

// ChildrenUsage is the usage of the descendants of this process that have ended and been waited for.
func ChildrenUsage() Usage {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &used) // It fails only for a bad argument.
	return Usage{PeakMemory: used.Maxrss * maxrssUnit, ProcessorTime: time.Duration(used.Utime.Nano() + used.Stime.Nano())}
}
