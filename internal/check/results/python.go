package results

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed shims/sitecustomize.py
	pythonStartShim string
	//go:embed shims/_locum_results.py
	pythonResultsShim string
)

// pythonFolder holds the shims for pytest and unittest.
const pythonFolder = "python"

func init() {
	register(preparePython)
	wrappers["python"] = wrapPython
}

// preparePython has every Python load a sitecustomize module, which waits for pytest or unittest to be imported.
// PYTEST_PLUGINS would be simpler, but makes pytest fail wherever PYTHONPATH is replaced or ignored.
func preparePython(s *Session) error {
	start, err := s.drop(pythonFolder+"/sitecustomize.py", pythonStartShim)
	if err != nil {
		return err
	}
	if _, err := s.drop(pythonFolder+"/_locum_results.py", pythonResultsShim); err != nil {
		return err
	}
	s.prependPath("PYTHONPATH", filepath.Dir(start))
	// tox starts its commands with only the variables that it is told to pass on.
	passed := ".pass_env+=PYTHONPATH," + folderVariable
	s.setenv("TOX_OVERRIDE", strings.TrimPrefix(s.Getenv("TOX_OVERRIDE")+";testenv"+passed, ";"))
	return s.wrap("python", "pytest", "python", "python3", "uv", "poetry", "coverage")
}

// wrapPython brings the shims back for a command such as "PYTHONPATH=src pytest".
func wrapPython(dir string, argv []string) (int, error) {
	shims := filepath.Join(filepath.Dir(dir), pythonFolder)
	path := os.Getenv("PYTHONPATH")
	if os.Getenv(folderVariable) != "" && slices.Index(filepath.SplitList(path), shims) != 0 {
		if err := os.Setenv("PYTHONPATH", prepend(shims, path)); err != nil {
			return 0, fmt.Errorf("add to PYTHONPATH: %w", err)
		}
	}
	return become(argv)
}
