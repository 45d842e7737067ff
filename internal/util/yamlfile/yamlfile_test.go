package yamlfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/internal/util/yamlfile"
)

type settings struct {
	Checks yamlfile.Strings `yaml:"checks"`
}

func TestValuesAreTakenAsMeantOrRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ source, want, refusal string }{
		"negated":            {source: "checks:\n  - a\n  - ! grep -q TODO a.txt\n", refusal: "line 3: YAML would drop the !"},
		"negated, no space":  {source: "checks: !grep -q a b\n", refusal: "in quotes"},
		"negated after é":    {source: "checks: [é, ! b]\n", refusal: "in quotes"},
		"negated in quotes":  {source: "checks:\n  - '! grep a b'\n", want: "! grep a b"},
		"negated in a block": {source: "checks: |\n  ! a\n  b\n", want: "! a\nb\n"},
		"only a comment":     {source: "checks:\n  - a\n  - # b\n", refusal: "only a comment"},
		"second document":    {source: "checks: a\n---\nchecks: b\n", refusal: "line 2: a second document"},
		"document markers":   {source: "---\nchecks: a\n---\n", want: "a"},
		"nothing":            {source: "# checks: a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, source := range []string{c.source, "\ufeff" + strings.ReplaceAll(c.source, "\n", "\r\n")} {
				var got settings
				err := yamlfile.Decode(source, &got)
				if c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
					t.Errorf("got %q and %v, want the error %q", got.Checks, err, c.refusal)
				}
				if c.refusal == "" && (err != nil || strings.Join(got.Checks, ";") != c.want) {
					t.Errorf("got %q and %v, want %q", got.Checks, err, c.want)
				}
			}
		})
	}
}

func TestAFileWithTheShortEndingIsNamed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config.yml"), []byte("checks: a\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := yamlfile.Read(filepath.Join(dir, "config.yaml"), &settings{})
	if err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "rename it to config.yaml") {
		t.Errorf("got %v", err)
	}
}
