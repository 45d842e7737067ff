package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// Account is what a bug report needs. It is redacted, so that it can go to strangers.
type Account struct {
	// System names locum's version, the operating system and the shell, a line each.
	System []string    `json:"system"`
	Items  []Diagnosis `json:"items"`
}

// Redact makes an account of what was found in dir. Of the lines that quote the project, it keeps only the state.
func Redact(version string, core *run.Core, dir string, found []Diagnosis) Account {
	paths := core.Paths
	// Settings that do not load define no engine that doctor could have tried.
	settings, _ := core.Settings(dir)
	// Outside a project there is no root to hide.
	project, _ := workspace.Find(dir)
	clean := func(s string) string {
		if project.Root != "" {
			s = text.MovePath(s, project.Root, "<project>")
		}
		s = text.MovePath(s, paths.Store, "<store>")
		s = text.MovePath(s, paths.Cache, "<cache>")
		s = text.MovePath(s, paths.Config, "<settings>")
		if home, err := os.UserHomeDir(); err == nil && home != "/" {
			s = text.MovePath(s, dirs.Real(home), "~")
		}
		// Nix, WSL and some version managers keep programs under the user's name, outside the home folder.
		if user := os.Getenv("USER"); user != "" {
			s = strings.ReplaceAll(s, "/"+user+"/", "/<user>/")
		}
		return secret.Anonymize(s, os.Environ())
	}

	var account Account
	for _, line := range describeSystem(version) {
		account.System = append(account.System, text.Line(clean(line), 300))
	}
	for _, d := range found {
		isOwnEngine := len(settings.Engines[d.Name].ACP) > 0
		if isOwnEngine {
			d.Name = "own engine"
		}
		if isOwnEngine || quotesUser(d) {
			d.Detail = "(left out)"
			d.Remedy = ""
		}
		d.Detail = clean(d.Detail)
		d.Remedy = clean(d.Remedy)
		account.Items = append(account.Items, d)
	}
	return account
}

// quotesUser reports whether a line may hold the user's commands, names or settings, which no pattern could recognize.
func quotesUser(d Diagnosis) bool {
	return slices.Contains([]string{"checks", "roles", "project"}, d.Name) || d.Name == "config" && d.State != Fine
}

func describeSystem(version string) []string {
	lines := []string{fmt.Sprintf("locum %s, built with %s for %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)}
	var kernel unix.Utsname
	if unix.Uname(&kernel) == nil {
		lines = append(lines, "kernel: "+unix.ByteSliceToString(kernel.Sysname[:])+" "+unix.ByteSliceToString(kernel.Release[:]))
	}
	lines = append(lines, systemFacts()...)
	shell := "not set"
	if path := strings.TrimSpace(os.Getenv("SHELL")); path != "" {
		shell = filepath.Base(path)
	}
	return append(lines, "shell: "+shell, fmt.Sprintf("root: %t", os.Geteuid() == 0))
}
