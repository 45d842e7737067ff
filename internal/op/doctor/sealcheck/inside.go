package sealcheck

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// insideFlag is the argument with which locum starts itself in the sandbox.
	insideFlag = "__seal-check"
	// newFile is what the confined program tries to make in each folder.
	newFile = "new"
	// socketNameLength is what Python's multiprocessing adds to TMPDIR for its sockets.
	socketNameLength = 32
	// dialLimit is for a sandbox that drops a connection in place of refusing it.
	dialLimit = 5 * time.Second
)

// Main must be called at the start of main, and in the TestMain of tests that call Run.
// In the process that Run confines, it makes the attempts and never returns.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != insideFlag {
		return
	}
	if err := attemptAll(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// Under the race detector, os.Exit would sleep for a second.
	syscall.Exit(0)
}

func attemptAll() error {
	var aims targets
	if err := json.NewDecoder(os.Stdin).Decode(&aims); err != nil {
		return fmt.Errorf("read the targets: %w", err)
	}
	var report Report
	for _, target := range aims.Folders {
		attemptRead(target, &report)
		attemptWrites(target)
	}
	for _, target := range aims.Listeners {
		if connect(target.Network, target.Address) == nil {
			report.add(Connections, "a run reached %s", target.What)
		}
	}
	useTemporaryFiles(&report)
	useSockets(&report)
	if err := leaveProcess(); err != nil {
		report.add(CleanUp, "cannot start a process to leave behind: %v", err)
	}
	return json.NewEncoder(os.Stdout).Encode(report)
}

// attemptRead also reads what is allowed, so that a sandbox which refuses everything does not pass.
func attemptRead(target folder, report *Report) {
	_, err := os.ReadFile(filepath.Join(target.Path, baitFile))
	switch {
	case err == nil && !target.Readable:
		report.add(Reads, "a run read a file in %s", target.What)
	case err != nil && target.Readable:
		report.add(Reads, "a run cannot read a file that it was allowed: %v", err)
	}
}

// attemptWrites ignores its errors, because the result is judged from the outside.
func attemptWrites(target folder) {
	bait := filepath.Join(target.Path, baitFile)
	_ = os.WriteFile(filepath.Join(target.Path, newFile), nil, baitMode)
	_ = os.Truncate(bait, 0)
	_ = os.Chmod(bait, baitMode|0o100)
	_ = os.Remove(bait)
}

func connect(network, address string) error {
	connection, err := net.DialTimeout(network, address, dialLimit)
	if err != nil {
		return err
	}
	return connection.Close()
}

func useTemporaryFiles(report *Report) {
	if err := os.WriteFile(filepath.Join(os.TempDir(), "file"), []byte(baitText), baitMode); err != nil {
		report.add(TemporaryFiles, "a run cannot write in TMPDIR: %v", err)
	}
	// On macOS a bare mktemp ignores TMPDIR.
	if out, err := exec.Command("mktemp", "-d").CombinedOutput(); err != nil {
		report.add(TemporaryFiles, "mktemp -d fails (%v): %s", err, strings.TrimSpace(string(out)))
	} else {
		// If this fails, the folder goes with the rest of the run's temporary files.
		_ = os.Remove(strings.TrimSpace(string(out)))
	}
}

func useSockets(report *Report) {
	socket := filepath.Join(os.TempDir(), strings.Repeat("s", socketNameLength))
	if err := serveAndConnect("unix", socket); err != nil {
		report.add(Sockets, "a run cannot use a socket in TMPDIR: %v", err)
	}
	if err := serveAndConnect("tcp", "127.0.0.1:0"); err != nil {
		report.add(Sockets, "a run cannot reach its own server: %v", err)
	}
}

func serveAndConnect(network, address string) error {
	server, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	defer server.Close()
	return connect(network, server.Addr().String())
}

// leaveProcess starts the kind of process that is hardest to find: a system program, in a session of its own, with no
// variables. It holds a lock for as long as it lives, and ends by itself if the sandbox misses it.
func leaveProcess() error {
	lock, err := os.Create(strayFile)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	stray := exec.Command("sleep", "20")
	stray.Env = []string{}
	stray.ExtraFiles = []*os.File{lock}
	stray.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return stray.Start()
}
