// Package detach starts locum again as a process that outlives its caller, and hands it a request.
package detach

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/locum/locum/internal/util/launch"
)

// pipe is the number under which the new process has the pipe. The other files follow it.
const pipe = 3

// Start runs locum with a hidden command, in a session of its own. It returns the pipe on which that answers request.
// The new process gets the files too, and finds them with File.
func Start(command string, request any, files ...*os.File) (*os.File, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find locum's own program: %w", err)
	}
	// Unlike JSON, gob keeps bytes that are not UTF-8.
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(request); err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	// A caller's pipe or lock that the new process held would keep the caller waiting for as long as it lives.
	if err := launch.CloseAllOnExec(); err != nil {
		return nil, fmt.Errorf("keep open files from the new process: %w", err)
	}
	answers, otherEnd, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer otherEnd.Close()

	// The request names its folder, and this process's own may be gone.
	cmd := exec.Command(self, command, "-C", "/")
	cmd.Stdin = &encoded
	cmd.ExtraFiles = append([]*os.File{otherEnd}, files...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, answers.Close())
	}
	// Waiting only reaps the process. It records how it ended by itself.
	go func() { _ = cmd.Wait() }()
	return answers, nil
}

// Attach is the other end of Start. It reads the request, and returns the pipe to answer on.
func Attach(request any) (*os.File, error) {
	syscall.CloseOnExec(pipe)
	if err := gob.NewDecoder(os.Stdin).Decode(request); err != nil {
		return nil, fmt.Errorf("read the request: %w", err)
	}
	return os.NewFile(pipe, "answers"), nil
}

// File returns one of the files that were given to Start, counting from 0. No child of this process inherits it.
func File(index int) *os.File {
	number := pipe + 1 + index
	syscall.CloseOnExec(number)
	return os.NewFile(uintptr(number), "inherited")
}
