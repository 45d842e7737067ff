package toolchains_test

import (
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

// inHome is everywhere for a project in the home folder, whose tools find the user's settings in the folders above it.
func inHome(t *testing.T, o rig.Options, test func(*rig.World)) {
	t.Helper()
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Sh("mkdir ~/src && cp -a . ~/src/app")
		w.Project = w.Home + "/src/app"
		w.Dir = w.Project
		test(w)
	})
}

func TestCargoWorksWithATokenInItsSettings(t *testing.T) {
	o := rig.Options{Tools: []string{"cargo"}, Files: files{
		"Cargo.toml": "[package]\nname = 'app'\nversion = '1.0.0'\n", "src/lib.rs": "", ".gitignore": "Cargo.lock\ntarget\n",
	}}
	inHome(t, o, func(w *rig.World) {
		w.Write(w.Home+"/.cargo/config.toml", "[registry]\ntoken = 'dummy'\n[alias]\nmine = 'read-manifest'\n")
		passes(w, "echo >new.txt", "--check", "cargo mine && ! grep dummy ~/.cargo/config.toml")
	})
}

func TestMiseGivesNoVariableThatAShellWouldNot(t *testing.T) {
	o := rig.Options{Tools: []string{"mise"}, Env: map[string]string{"MISE_OFFLINE": "1"}, Files: files{"a.txt": "a\n"}}
	inHome(t, o, func(w *rig.World) {
		w.Write(w.Home+"/.config/mise/config.toml", "[env]\nSTRIPE = 'dummy'\nONE = 1\n")
		w.Write(w.Home+"/.config/mise/conf.d/more.toml", "[env]\nMAILER = 'dummy'\nTWO = 2\n")
		w.Write(w.Home+"/mise.toml", "[env]\nBANK = 'dummy'\nTHREE = 3\n")
		w.Sh("mise trust ~/mise.toml")
		passes(w, "echo >new.txt", "--check", `mise exec -- sh -c 'test $ONE$TWO$THREE = 123 && ! env | grep dumm[y]'`)

		needs := `mise exec -- sh -c 'echo ${STRIPE?}'`
		r := run(w, record.ChecksFailed, false, "echo >new.txt", "--check", needs)
		if !strings.Contains(strings.Join(r.Warnings, "\n"), "--allow-read ~/.config/mise/config.toml") {
			w.T.Errorf("the warnings are %q", r.Warnings)
		}
		passes(w, "echo >new.txt", "--check", needs, "--allow-read", "~/.config/mise/config.toml")
	})
}

func TestPoetryKeepsItsSettingsWithoutItsLogins(t *testing.T) {
	rig.UnderEachEnforcer(t, rig.Options{Tools: []string{"poetry", "python3"}, Files: files{"a.txt": "a\n"}}, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/.config/pypoetry/config.toml", "[repositories.mine]\nurl = 'https://dev:dummy@packages.test'\n")
		w.Write(w.Home+"/.config/pypoetry/auth.toml", "[pypi-token]\npypi = 'dummy'\n")
		passes(w, "echo >new.txt", "--check", "poetry config repositories.mine.url | grep -x https://packages.test")
	})
}

// Node stands in for Yarn, which reads its settings in the same way.
func TestYarnsSettingsOpenWithoutTheirCredentials(t *testing.T) {
	o := rig.Options{Tools: []string{"node"}, Unprivileged: true, Env: map[string]string{"LOCUM_LANDLOCK_ABI": "4"}, Files: files{"yarn.lock": ""}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/dotfiles/yarn", "npmAuthToken: dummy\nenableTelemetry: false\n")
		w.Write(w.Home+"/.npmrc", "_authToken=dummy\n")
		w.Sh("ln -s dotfiles/yarn ~/.yarnrc.yml")
		const read = `node -p 'process.argv.slice(1).map(name => fs.readFileSync(name)).join("")' ~/.yarnrc.yml ~/.npmrc`
		passes(w, "echo >new.txt", "--check", `test "$(`+read+`)" = "enableTelemetry: false"`)
	})
}

func TestPnpmKeepsItsSettingsWithoutItsLogins(t *testing.T) {
	o := rig.Options{Tools: []string{"node", "pnpm"}, Files: files{"package.json": "{}", "pnpm-lock.yaml": ""}}
	rig.UnderEachEnforcer(t, o, func(_ *testing.T, w *rig.World) {
		w.Write(w.Home+"/.config/pnpm/rc", "save-prefix=mine\n//packages.test/:_authToken=dummy\n")
		const line = "pnpm config get save-prefix | grep mine"
		w.Sh(line)
		passes(w, "echo >new.txt", "--check", line+" && ! grep dummy ~/.config/pnpm/rc")
	})
}
