package verify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/check/variables"
	"github.com/locum/locum/internal/repo/patch"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/secret"
)

// shell is what a run knows about the user's variables.
type shell struct {
	// candidates are the names that could be meant for tests.
	candidates []string
	// mentions say where the base reads them, once searched is true.
	mentions []variables.Mention
	searched bool
}

func newShell() shell {
	candidates := variables.Candidates(os.Environ(), confine.UsualVariables())
	return shell{candidates: candidates, searched: len(candidates) == 0}
}

// searchFile is the file that remembers the search of this base. It holds no values. It is empty if the base has no identity.
func (v *Verifier) searchFile() string {
	if v.base.tree == "" {
		return ""
	}
	key := sha256.New()
	fmt.Fprintf(key, "%s %q", v.base.tree, v.shell.candidates)
	for _, c := range v.Plan.Checks {
		fmt.Fprintf(key, "%q in %q\n", c.Command, c.Dir)
	}
	return filepath.Join(v.memoryDir(), fmt.Sprintf("%x.variables", key.Sum(nil)[:16]))
}

// recallVariables reports whether it is known which variables the base reads, now that it has tried the remembered search.
func (v *Verifier) recallVariables() bool {
	if v.shell.searched {
		return true
	}
	var mentions []variables.Mention
	data, err := os.ReadFile(v.searchFile())
	if err != nil || json.Unmarshal(data, &mentions) != nil {
		return false
	}
	v.adoptVariables(mentions)
	return true
}

// searchVariables finds and remembers the variables that are read in tree, which holds the base.
func (v *Verifier) searchVariables(ctx context.Context, tree string) error {
	mentions, err := variables.Search(ctx, tree, v.Plan, v.shell.candidates)
	if err != nil {
		return err
	}
	v.adoptVariables(mentions)
	if file := v.searchFile(); file != "" {
		if err := writeSearch(file, mentions); err != nil {
			slog.Debug("the search for variables cannot be remembered", "error", err)
		}
	}
	return nil
}

func writeSearch(file string, mentions []variables.Mention) error {
	data, err := json.Marshal(mentions)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	memory(file).forgetOld()
	return renameio.WriteFile(file, data, 0o600)
}

// adoptVariables gives the checks the harmless variables that the base reads. Their values count in what is remembered.
func (v *Verifier) adoptVariables(mentions []variables.Mention) {
	v.shell.mentions = mentions
	v.shell.searched = true
	v.Site.TestVariables = lists.Filter(v.shell.candidates, func(name string) bool {
		isRead := slices.ContainsFunc(mentions, func(m variables.Mention) bool { return m.Name == name })
		return isRead && !variables.IsCredential(name, os.Getenv)
	})
	if v.base.tree != "" {
		v.base.memory = v.newMemory(v.base.tree)
	}
}

// learnVariables settles the checks' variables, if the search beside the delegate has not. A patch has no say in them.
func (v *Verifier) learnVariables(ctx context.Context) error {
	if v.Plan.Empty() || v.recallVariables() {
		return nil
	}
	if err := reset(ctx, v.Copy, &patch.Patch{}); err != nil {
		return err
	}
	return v.searchVariables(ctx, v.Copy.Tree)
}

// givenVariables returns the names of those that the checks get beyond the usual ones.
func (v *Verifier) givenVariables() []string {
	return lists.Union(v.Site.TestVariables, v.Site.SuppliedVariables())
}

// masker takes the passwords in those variables out of a check's output. It is nil if they have none.
func (v *Verifier) masker() *strings.Replacer {
	var environ []string
	for _, name := range v.givenVariables() {
		environ = append(environ, name+"="+os.Getenv(name))
	}
	return secret.Masker(environ)
}
