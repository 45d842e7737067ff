package setup

import (
	"slices"
	"testing"
)

func TestWhatIsNotInstalled(t *testing.T) {
	t.Parallel()
	for output, want := range map[string][]Install{
		"sh: 1: jest: not found\nbash: line 2: jest: command not found": {{"program", "jest"}},
		`exec: "protoc": executable file not found in $PATH`:            {{"program", "protoc"}},
		"make[1]: bats: No such file or directory":                      {{"program", "bats"}},
		"E   ModuleNotFoundError: No module named 'yaml.nodes'":         {{"Python module", "yaml"}},
		"could not import 'numpy': No module named 'numpy'":             {{"Python module", "numpy"}},
		"Error: Cannot find package '@scope/a' imported from x":         {{"Node package", "@scope/a"}},
		"cannot load such file -- minitest/hooks (LoadError)":           {{"Ruby library", "minitest/hooks"}},
		"t.c:1:10: fatal error: cmocka.h: No such file or directory":    {{"C header", "cmocka.h"}},
		"Error: Cannot find module './dist/a.js'":                       nil,
		"expected 200, got 404 not found":                               nil,
	} {
		if got := installsIn(output); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", output, got, want)
		}
	}
}
