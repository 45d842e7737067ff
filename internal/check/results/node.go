package results

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed shims/js/*.cjs
var javaScriptShims embed.FS

// nodeFolder holds the shims for Node's runners. The preload finds the wrapper's folder by adding "-bin" to this name.
const nodeFolder = "node"

// nodeShims are the files that Node may load. The preload picks one for node:test, jest, vitest or mocha.
var nodeShims = []string{"preload.cjs", "report.cjs", "nodetest.cjs", "jest.cjs", "vitest.cjs", "mocha.cjs"}

func init() {
	register(prepareNode)
	wrappers[nodeFolder] = wrapNode
}

// prepareNode has every Node program load the preload.
// Reporter flags would be simpler, but they replace or clash with the reporters that the user chose.
func prepareNode(s *Session) error {
	for _, name := range nodeShims {
		if _, err := s.dropJavaScript(nodeFolder, name); err != nil {
			return err
		}
	}
	s.setenv("NODE_OPTIONS", withPreload(s.In, s.getenv("NODE_OPTIONS")))
	return s.wrap(nodeFolder, "node")
}

// dropJavaScript writes an embedded shim into a folder that the check can read, and returns its path.
func (s *Session) dropJavaScript(folder, name string) (string, error) {
	content, err := javaScriptShims.ReadFile("shims/js/" + name)
	if err != nil {
		return "", fmt.Errorf("find the shim %s: %w", name, err)
	}
	return s.drop(filepath.Join(folder, name), string(content))
}

// withPreload returns Node's options with the preload first, so that it is there before any of the user's code.
func withPreload(in, options string) string {
	preload := quoteOption("--require=" + filepath.Join(in, nodeFolder, "preload.cjs"))
	if strings.Contains(options, preload) {
		return options
	}
	return strings.TrimSpace(preload + " " + options)
}

// quoteOption makes one word for NODE_OPTIONS or BUN_OPTIONS.
func quoteOption(option string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(option) + `"`
}

// wrapNode brings the preload back for a command such as "NODE_OPTIONS=--experimental-vm-modules jest".
func wrapNode(dir string, argv []string) (int, error) {
	if os.Getenv(folderVariable) != "" {
		options := withPreload(filepath.Dir(dir), os.Getenv("NODE_OPTIONS"))
		if err := os.Setenv("NODE_OPTIONS", options); err != nil {
			return 0, fmt.Errorf("add to NODE_OPTIONS: %w", err)
		}
	}
	return become(argv)
}
