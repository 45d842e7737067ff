package seatbelt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/locum/locum/internal/sandbox/view"
	"github.com/locum/locum/internal/util/dirs"
)

// probeScript prints the name of each thing that it manages to do.
const probeScript = `
true > "$1/hidden/open/file" && echo allowed
true > "$1/file" && echo write
true < "$1/hidden/file" && echo read
exit 0`

// Probe proves that wrap confines: an allowed write works, while a forbidden write and a forbidden read fail.
func Probe(wrap func(*view.View) []string) error {
	dir, err := os.MkdirTemp("", "locum-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	root := dirs.Real(dir)
	hidden, open := filepath.Join(root, "hidden"), filepath.Join(root, "hidden", "open")
	if err := errors.Join(os.MkdirAll(open, 0o700), os.WriteFile(filepath.Join(hidden, "file"), nil, 0o600)); err != nil {
		return err
	}
	argv := wrap(&view.View{Rules: []view.Rule{{Path: hidden}, {Path: open, Access: view.Write}}})
	argv = append(argv, "/bin/sh", "-c", probeScript, "sh", root)
	cmd := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	done, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("run %s: %w: %s", argv[0], err, bytes.TrimSpace(complaints.Bytes()))
	}
	if string(done) != "allowed\n" {
		return fmt.Errorf("the profile is not enforced: only the allowed write should work, and these did: %q", bytes.Fields(done))
	}
	return nil
}
