// Package variables finds which of the user's environment variables a project's tests read, and what those lead to.
package variables

import (
	"path"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

// sessionVariables describe the user's shell, desktop or tools, and never a project. A * matches anything.
const sessionVariables = `
	PATH HOME USER USERNAME LOGNAME SHELL SHELLOPTS SHLVL PWD OLDPWD HOSTNAME HOST HOSTTYPE OSTYPE MACHTYPE UID EUID ENV IFS PS[0-4]
	PROMPT* HIST* BASH* ZSH* ZDOTDIR FPATH CDPATH MANPATH INFOPATH MAIL EDITOR VISUAL BROWSER *PAGER LESS* LS_COLORS LSCOLORS
	TMP TEMP TMPDIR TERM* TMUX* STY TTY COLUMNS LINES COLOR* CLICOLOR* FORCE_COLOR WINDOW* KITTY_* ITERM_* WEZTERM_* ALACRITTY_*
	VTE_* WT_* WSL* VSCODE_* SSH_* GPG_* GNUPGHOME KRB5* SUDO_* DISPLAY WAYLAND_* XAUTHORITY XMODIFIERS DBUS_* XDG_* DESKTOP_* SESSION_MANAGER
	GNOME_* KDE_* GTK_* QT_* PULSE_* SYSTEMD_* JOURNAL_STREAM INVOCATION_ID MOTD_* XPC_* SECURITYSESSIONID COMMAND_MODE DIRENV_*
	DOCKER_HOST DOCKER_CONFIG DOCKER_CONTEXT KUBECONFIG LD_* DYLD_* GIT_* LOCUM_* MAKEFLAGS MAKELEVEL MFLAGS PI_* CLAUDECODE CLAUDE_CODE_*
	GOPATH GOBIN GOCACHE GOMODCACHE GOTMPDIR CARGO_HOME CARGO_TARGET_DIR GRADLE_USER_HOME PNPM_HOME CCACHE_* SCCACHE_*
	RUNNER_* ACTIONS_* GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE GITHUB_STEP_SUMMARY GITHUB_WORKSPACE GITHUB_EVENT_PATH`

// usualName leaves out the shell's own lower-case variables, and names so short that any text has them.
var usualName = text.Pattern(`^[A-Z][A-Z0-9_]{2,}$`)

// Candidates returns the sorted names in environ that could be meant for a project's tests.
// usual names those that every process gets anyway.
func Candidates(environ, usual []string) []string {
	var names []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && !slices.Contains(usual, name) && !isOfSession(name) && usualName().MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isOfSession(name string) bool {
	for pattern := range strings.FieldsSeq(sessionVariables) {
		// The patterns are all well formed.
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// Among returns those of the names that some output has as words of their own.
func Among(output string, names []string) []string {
	var found []string
	for _, name := range names {
		for range occurrences(output, name) {
			found = append(found, name)
			break
		}
	}
	return found
}
