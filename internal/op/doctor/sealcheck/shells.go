package sealcheck

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/launch"
	"github.com/locum/locum/internal/util/text"
)

// documentLines make a here-document too long for a pipe, so that every shell which can use a file does.
const documentLines = 4000

// tryShells writes a file from a here-document in each shell. tree is the workspace, as seen from the outside.
func tryShells(ctx context.Context, l launch.Launcher, tree string, report *Report) {
	for _, shell := range shells() {
		name := filepath.Base(shell)
		report.Shells = append(report.Shells, name)
		if err := tryShell(ctx, l, tree, shell); err != nil {
			report.add(HereDocuments, "%s cannot write a file from one: %v", name, err)
		}
	}
}

// shells returns the user's shell if it has here-documents, and those that agents use when they are installed.
func shells() []string {
	withDocuments := []string{"sh", "bash", "zsh", "dash", "ash", "ksh", "mksh"}
	var paths, names []string
	for _, candidate := range []string{os.Getenv("SHELL"), "/bin/sh", "bash", "zsh"} {
		name := filepath.Base(candidate)
		path, err := exec.LookPath(candidate)
		if err == nil && slices.Contains(withDocuments, name) && !slices.Contains(names, name) {
			paths = append(paths, path)
			names = append(names, name)
		}
	}
	return paths
}

func tryShell(ctx context.Context, l launch.Launcher, tree, shell string) error {
	document := strings.Repeat(baitText, documentLines)
	result := "from-" + filepath.Base(shell)
	script := "cat >" + result + " <<END\n" + document + "END\n"
	if err := os.WriteFile(filepath.Join(tree, "script"), []byte(script), baitMode); err != nil {
		return fmt.Errorf("write the script: %w", err)
	}
	var stderr bytes.Buffer
	code, err := launch.Run(ctx, l, launch.Command{Path: shell, Args: []string{"./script"}, Stderr: &stderr})
	if err != nil {
		return err
	}
	// A file that cannot be read fails the comparison.
	written, _ := os.ReadFile(filepath.Join(tree, result))
	if code != 0 || string(written) != document {
		return fmt.Errorf("it wrote %d of %d bytes, and exited with %d: %s", len(written), len(document), code, text.Line(stderr.String(), 200))
	}
	return nil
}
