// Package keeper runs a program under a small parent that ends all its descendants, whatever ends the run.
//
// The keeper is this same executable, started again. It talks to its supervisor over a socket, and takes that
// socket's closing as the order to stop, so it needs no warning of the supervisor's death.
package keeper

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/locum/locum/internal/sandbox/limits"
	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/commandlog"
	"github.com/locum/locum/internal/util/launch"
)

// name is the keeper's argv[0]. It tells Main what to do, and descendants where they are.
const name = "locum-keeper"

// Job is what a keeper is asked to run.
type Job struct {
	// Argv[0] is a path, or a name to find on the PATH in Env. Without Argv, the keeper only tries the confinement.
	Argv []string
	Env  []string
	Dir  string
	// Wrapper, if set, is a command line that starts the program in its turn.
	Wrapper []string
	// Enforcer, View and LandlockABI are for the function given to Main.
	Enforcer    string
	View        view.View
	LandlockABI int
	// Mark is set by Start. Every descendant of the keeper carries it, unless it is 0.
	Mark uint64
	// Bridge is the descriptor at which the keeper finds Options.Bridge, or 0. Start fills it in.
	Bridge int
	// Litter is a folder to remove if the supervisor dies.
	Litter string
	// LeavesPortsFree asks the function given to Main to call GiveUp if the program wants a certain port of the host's.
	LeavesPortsFree bool
	// LowPriority makes the program give way to all others.
	LowPriority bool

	// GiveUp is set in the keeper. It ends the program, and makes Wait fail with that reason.
	GiveUp func(reason string)
}

// Options say how the keeper itself starts.
type Options struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Hold stay open in the keeper until the last process has ended.
	Hold []*os.File
	// Bridge, if set, is a socket for the function given to Main.
	Bridge *os.File
	// Attr may put the keeper in new namespaces.
	Attr syscall.SysProcAttr
	// Limits are what the program is held to. Wait fails with a *limits.ExceededError if it passes one.
	Limits limits.Options
}

// report is sent twice: when the program has started or failed to, and when its last descendant has ended.
type report struct {
	Error   string
	Missing bool
	// Group is the program's process group, or 0 when it has a PID namespace, which dies with the keeper.
	Group int
	Code  int
	Usage limits.Usage
}

// The orders that a supervisor can send, as one byte each. The end of the socket counts as the first.
const (
	orderStop byte = iota
	// orderKill gives the processes no grace.
	orderKill
)

// startError is a program's failure to start.
type startError struct{ report }

func (e startError) Error() string { return e.report.Error }

func (e startError) Is(target error) bool {
	return e.Missing && (target == exec.ErrNotFound || target == fs.ErrNotExist)
}

type process struct {
	cmd     *exec.Cmd
	control *os.File
	reports *gob.Decoder
	group   int
	mark    uint64
	watch   *limits.Watch
	unwatch func() bool
	logEnd  func(exitCode int)
}

// Start starts job under a new keeper, and returns once its program is running.
func Start(ctx context.Context, job Job, o Options) (launch.Process, error) {
	logEnd := commandlog.Start(ctx, job.Argv, job.Env)
	p, err := handOver(ctx, job, o)
	if err != nil {
		logEnd(commandlog.NoExitCode)
		return nil, err
	}
	p.logEnd = logEnd
	return p, nil
}

// handOver gives job to a new keeper, and waits for its first report.
func handOver(ctx context.Context, job Job, o Options) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if o.Bridge != nil {
		o.Hold = append(slices.Clip(o.Hold), o.Bridge)
		job.Bridge = controlFD + len(o.Hold)
	}
	var p *process
	watch := limits.New(o.Limits)
	err := watch.Enclose(o.Attr, func(attr syscall.SysProcAttr) (err error) {
		o.Attr = attr
		p, err = spawn(o)
		return err
	})
	if err != nil {
		watch.Abandon()
		return nil, fmt.Errorf("start the keeper: %w", err)
	}
	if err := p.assign(job); err != nil {
		watch.Abandon()
		return nil, err
	}
	p.watch = watch
	watch.Begin(limits.Tree{Keeper: p.PID(), Mark: p.mark}, func() { p.order(orderKill) })
	p.unwatch = context.AfterFunc(ctx, func() { p.order(orderStop) })
	return p, nil
}

// assign sends the keeper its job. After an error, the keeper is gone.
func (p *process) assign(job Job) error {
	p.mark = newMark()
	job.Mark = p.mark
	var started report
	err := gob.NewEncoder(p.control).Encode(job)
	if err == nil {
		err = p.reports.Decode(&started)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("the keeper ended before its program started: %w", err), p.release())
	}
	if started.Error != "" {
		_ = p.release() // The report says more.
		return startError{started}
	}
	p.group = started.Group
	return nil
}

// order has no effect on a keeper that has already ended.
func (p *process) order(order byte) { _, _ = p.control.Write([]byte{order}) }

func spawn(o Options) (*process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()

	// A session of its own keeps the terminal, and so Ctrl-C and TIOCSTI, away from the whole tree.
	o.Attr.Setsid = true
	p := &process{control: ours, reports: gob.NewDecoder(ours), cmd: &exec.Cmd{
		Path: self, Args: []string{name}, Env: []string{"GOMAXPROCS=1"}, Dir: "/",
		Stdout: o.Stdout, Stderr: o.Stderr,
		ExtraFiles: append([]*os.File{theirs}, o.Hold...), SysProcAttr: &o.Attr,
	}}
	var feed io.WriteCloser
	if file, ok := o.Stdin.(*os.File); ok {
		p.cmd.Stdin = file
	} else if o.Stdin != nil {
		// Given the reader itself, Cmd.Wait would wait for it to end.
		feed, err = p.cmd.StdinPipe()
	}
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	if feed != nil {
		go func() {
			_, _ = io.Copy(feed, o.Stdin) // A program need not read its input.
			_ = feed.Close()
		}()
	}
	return p, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control"), nil
}

// Wait implements launch.Process.
func (p *process) Wait() (int, error) {
	defer p.unwatch()
	ended, err := p.awaitEnd()
	p.logEnd(ended.Code)
	// Passing a cap explains any other failure, the keeper's death included.
	if exceeded := p.watch.End(ended.Usage); exceeded != nil {
		return ended.Code, exceeded
	}
	return ended.Code, err
}

// awaitEnd returns the keeper's last report, once neither it nor any of its descendants is left.
func (p *process) awaitEnd() (report, error) {
	var ended report
	if err := p.reports.Decode(&ended); err == nil {
		if ended.Error != "" {
			return ended, errors.Join(errors.New(ended.Error), p.release())
		}
		return ended, p.release()
	}
	if p.group != 0 {
		_ = syscall.Kill(-p.group, syscall.SIGKILL)
	}
	killSurvivors(p.mark)
	p.cmd.WaitDelay = time.Second // One that shed its mark may still hold the output.
	return report{Code: commandlog.NoExitCode}, errors.Join(errors.New("the keeper was killed"), p.release())
}

// release waits for the keeper's exit and for the end of the output.
func (p *process) release() error {
	defer p.control.Close()
	if err := p.cmd.Wait(); !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return nil // The caller stopped reading.
}

// PID is the keeper's, since the command's own means nothing outside its namespace.
func (p *process) PID() int { return p.cmd.Process.Pid }
