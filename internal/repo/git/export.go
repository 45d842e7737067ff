package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// File is a blob, named in hex, and the path that decides its attributes.
type File struct{ Path, Object string }

// Export writes files into dir as a checkout of commit would, and changes nothing in the repository at root.
//
// It starts no filter, since that would be the repository's own program, unconfined. A Git LFS file becomes a link to
// the local copy of its content. It returns the paths that are still as git stores them for want of their filter.
func Export(ctx context.Context, root, commit string, files []File, dir string) (unfiltered []string, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	filters, err := filterNames(ctx, root)
	if err != nil {
		return nil, err
	}
	settings := []string{"core.hooksPath", os.DevNull, "core.splitIndex", "false", "core.sparseCheckout", "false"}
	for _, name := range filters {
		settings = append(settings, "filter."+name+".smudge", "", "filter."+name+".process", "", "filter."+name+".required", "false")
	}
	env := append(settingsAsEnv(settings), "GIT_INDEX_FILE="+dir+".index", "GIT_ATTR_SOURCE="+commit)

	var entries strings.Builder
	for _, f := range files {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", f.Object, f.Path)
	}
	list := Command{Dir: root, Env: env, Args: []string{"update-index", "-z", "--index-info"}, Stdin: strings.NewReader(entries.String())}
	if err := list.Run(ctx); err != nil {
		return nil, err
	}
	write := Command{Dir: root, Env: env, Args: []string{"checkout-index", "--all", "--force", "--prefix=" + dir + "/"}}
	if err := write.Run(ctx); err != nil {
		return nil, err
	}
	if len(filters) == 0 {
		return nil, nil
	}
	return standInForFilters(ctx, root, env, files, filters, dir)
}

// settingsAsEnv turns keys and values, which alternate, into variables. Unlike "-c", those allow any character in a key.
func settingsAsEnv(settings []string) []string {
	env := []string{"GIT_CONFIG_PARAMETERS=", fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)/2)}
	for i := range len(settings) / 2 {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, settings[2*i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, settings[2*i+1]))
	}
	return env
}

// filterNames returns the filters that the repository's settings define.
func filterNames(ctx context.Context, root string) ([]string, error) {
	keys, err := Line(ctx, root, "config", "--list", "--name-only", "-z")
	if err != nil {
		return nil, err
	}
	var names []string
	for key := range strings.SplitSeq(keys, "\x00") {
		rest, isFilter := strings.CutPrefix(key, "filter.")
		if end := strings.LastIndexByte(rest, '.'); isFilter && end > 0 {
			names = append(names, rest[:end])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// standInForFilters gives the LFS files in dir their content, and returns the other paths that one of the filters covers.
func standInForFilters(ctx context.Context, root string, env []string, files []File, filters []string, dir string) ([]string, error) {
	var paths strings.Builder
	for _, f := range files {
		paths.WriteString(f.Path + "\x00")
	}
	ask := Command{Dir: root, Env: env, Args: []string{"check-attr", "-z", "--stdin", "filter"}, Stdin: strings.NewReader(paths.String())}
	out, err := ask.Output(ctx)
	if err != nil {
		return nil, err
	}
	common, err := Line(ctx, root, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	var unfiltered []string
	// Each answer is a path, the attribute's name and its value.
	for answer := range slices.Chunk(strings.Split(string(out), "\x00"), 3) {
		if len(answer) < 3 || !slices.Contains(filters, answer[2]) {
			continue
		}
		if !linkToLFS(filepath.Join(dir, answer[0]), common) {
			unfiltered = append(unfiltered, answer[0])
		}
	}
	return unfiltered, nil
}

var lfsPointer = text.Pattern(`\Aversion https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\s`)

// linkToLFS replaces an LFS pointer with a link to its content in gitDir, and reports whether it could.
func linkToLFS(file, gitDir string) bool {
	const pointerLimit = 1024
	pointer, err := text.ReadFile(file, pointerLimit)
	match := lfsPointer().FindStringSubmatch(pointer)
	if err != nil || match == nil {
		return false
	}
	hash := match[1]
	content := filepath.Join(gitDir, "lfs", "objects", hash[:2], hash[2:4], hash)
	if _, err := os.Stat(content); err != nil {
		return false
	}
	return os.Remove(file) == nil && os.Symlink(content, file) == nil
}
