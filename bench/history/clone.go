package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// clone is a private copy of a project, in which trees are built and checked out. The original is only read.
type clone struct {
	name string
	dir  string
	// head is the commit that the original has checked out.
	head string
	// dependencies are ignore patterns for what the original has beside its tracked files, such as node_modules.
	dependencies []string
}

// cloneProject copies a repository to dir, with its ignored files, which every replayed commit then shares.
// Both paths must be absolute.
func cloneProject(source, dir string) (*clone, error) {
	head, err := git(source, "", "rev-parse", "HEAD")
	if err != nil {
		return nil, fmt.Errorf("find its newest commit: %w", err)
	}
	_, err = git(source, "", "clone", "--quiet", "--no-checkout", ".", dir)
	if err != nil {
		return nil, fmt.Errorf("clone it: %w", err)
	}
	c := &clone{name: filepath.Base(source), dir: dir, head: strings.TrimSpace(head)}

	ignored, err := git(source, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, fmt.Errorf("list its ignored files: %w", err)
	}
	for _, path := range splitAtNUL(ignored) {
		copier := exec.Command("cp", "-a", "--parents", "--", path, dir)
		copier.Dir = source
		output, err := copier.CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w: %s", path, err, output)
		}
		c.dependencies = append(c.dependencies, "/"+path)
	}
	// An older commit may not ignore the dependencies itself.
	exclude := filepath.Join(dir, ".git", "info", "exclude")
	return c, os.WriteFile(exclude, []byte(strings.Join(c.dependencies, "\n")+"\n"), 0o644)
}

// checkOut makes the folder hold a commit and the dependencies, and nothing that an earlier check left.
func (c *clone) checkOut(commit string) error {
	_, err := c.git("checkout", "--quiet", "--force", "--detach", commit)
	if err != nil {
		return fmt.Errorf("check out: %w", err)
	}
	clean := []string{"clean", "-ffdxq"}
	for _, pattern := range c.dependencies {
		clean = append(clean, "--exclude", pattern)
	}
	_, err = c.git(clean...)
	return err
}

// entry is a file in a commit. The zero value stands for a file that is not there.
type entry struct {
	mode, blob string
}

// files lists a commit's files by path.
func (c *clone) files(commit string) (map[string]entry, error) {
	listing, err := c.git("ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, fmt.Errorf("list files: %w", err)
	}
	files := map[string]entry{}
	for _, line := range splitAtNUL(listing) {
		details, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(details)
		files[path] = entry{mode: fields[0], blob: fields[2]}
	}
	return files, nil
}

// read returns a file's text, which is empty if the file is not there.
func (c *clone) read(file entry) (string, error) {
	if file == (entry{}) {
		return "", nil
	}
	return c.git("cat-file", "blob", file.blob)
}

// store saves text as the new content of a file, which keeps its mode.
func (c *clone) store(file entry, text string) (entry, error) {
	if file.mode == "" {
		file.mode = "100644"
	}
	blob, err := git(c.dir, text, "hash-object", "-w", "--stdin")
	file.blob = strings.TrimSpace(blob)
	return file, err
}

// commit makes a child of parent that holds exactly these files. The same arguments always give the same id.
func (c *clone) commit(parent string, files map[string]entry) (string, error) {
	var listing strings.Builder
	for path, file := range files {
		if file != (entry{}) {
			fmt.Fprintf(&listing, "%s %s\t%s\x00", file.mode, file.blob, path)
		}
	}
	// An index of its own leaves the checked-out files and their stamps alone.
	const script = `export GIT_INDEX_FILE=.git/scratch-index
		rm -f "$GIT_INDEX_FILE" &&
		git update-index -z --index-info &&
		git commit-tree -p "$1" -m 'Work in progress' "$(git write-tree)"`
	id, err := runGitCommand(exec.Command("sh", "-c", script, "sh", parent), c.dir, listing.String())
	return strings.TrimSpace(id), err
}

func (c *clone) git(args ...string) (string, error) {
	return git(c.dir, "", args...)
}

func git(dir, input string, args ...string) (string, error) {
	return runGitCommand(exec.Command("git", args...), dir, input)
}

// runGitCommand returns what a command prints. Any git that it starts has a fixed author and none of the user's settings.
func runGitCommand(command *exec.Cmd, dir, input string) (string, error) {
	var complaint bytes.Buffer
	command.Dir = dir
	command.Stdin = strings.NewReader(input)
	command.Stderr = &complaint
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		command.Env = append(command.Env, role+"_NAME=bench", role+"_EMAIL=bench@example.com", role+"_DATE=2000-01-01T00:00:00Z")
	}
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, complaint.String())
	}
	return string(output), nil
}

func splitAtNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}
