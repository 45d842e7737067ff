package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// plant writes files in the home folder. HOME in their content stands for its path, and "-> " starts a link's target.
func (w *world) plant(files map[string]string) {
	w.t.Helper()
	for name, content := range files {
		path := filepath.Join(w.home, name)
		content = strings.ReplaceAll(content, " HOME/", " "+w.home+"/")
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(w.t, os.Symlink(target, path))
		} else {
			w.write(path, content)
		}
	}
}

// commit plants files in the project and in its workspace.
func (w *world) commit(files map[string]string) {
	w.t.Helper()
	for _, root := range []string{w.Project, w.Workspace} {
		for name, content := range files {
			w.plant(map[string]string{filepath.Join(strings.TrimPrefix(root, w.home), name): content})
		}
	}
}

func (w *world) putOnPath(folders ...string) {
	for _, dir := range folders {
		w.t.Setenv("PATH", filepath.Join(w.home, dir)+":"+os.Getenv("PATH"))
	}
}

// keepsSecrets fails if a process can read the word "dummy" in the home folder, its temporary folder or its variables.
func (w *world) keepsSecrets() {
	w.t.Helper()
	const search = `env | grep dummy; grep -Rls dummy ~ "${GIT_CONFIG_GLOBAL:-$HOME}" "$(dirname "${npm_config_userconfig:-$HOME/x}")"; true`
	w.prints(w.box(), search, "")
}

func TestHomeIsHidden(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.plant(map[string]string{
			".bashrc": "dummy", ".m2/settings.xml": "dummy", "snap/firefox/common/cookies": "dummy", "src/other/.env": "dummy",
			"notes.txt": "dummy", ".config/tool/settings": "dummy", ".local/share/tool/state": "dummy",
			"bin/tool": "#!/bin/sh\n. ~/.bashrc; cat $HOME/.config/tool/settings", ".local/bin/other": "",
			"dotfiles/bin/tool": "", "dotfiles/zshrc": "dummy", "src/bin/tool": "",
		})
		w.putOnPath("bin", ".local/bin", "dotfiles/bin", "src/bin", ".")
		w.keepsSecrets()
	})
}

func TestInstalledToolsNeedNoFlag(t *testing.T) {
	const showsLib = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/data\""
	each(t, func(t *testing.T, w *world) {
		w.plant(map[string]string{
			".nvm/versions/node/v1/bin/a": showsLib, ".nvm/versions/node/v1/lib/data": "nvm ",
			".pyenv/shims/b": "#!/bin/sh\nexec ~/.pyenv/versions/3/bin/b", ".pyenv/versions/3/bin/b": showsLib, ".pyenv/versions/3/lib/data": "pyenv ",
			".cargo/bin/c": "#!/bin/sh\ncat ~/.rustup/settings.toml", ".rustup/settings.toml": "rustup ",
			"miniconda3/envs/e/bin/d": showsLib, "miniconda3/envs/e/lib/data": "conda ",
			".sdkman/candidates/java/current": "-> 21", ".sdkman/candidates/java/21/bin/e": showsLib, ".sdkman/candidates/java/21/lib/data": "sdkman ",
			".local/bin/f": "-> ../share/pipx/venvs/f/bin/f", ".local/share/pipx/venvs/f/bin/f": showsLib, ".local/share/pipx/venvs/f/lib/data": "link ",
			"bin/g": "#!/bin/sh\nexec \"$HOME/opt/g/bin/g\"", "opt/g/bin/g": showsLib, "opt/g/lib/data": "wrapper ",
			".local/lib/python3.13/site-packages/h.py": "user-site ", "certs/company.pem": "ca",

			".cargo/credentials.toml": "dummy", "miniconda3/envs/e/.condarc": "channels:\n  - https://dev:dummy@example.com/c",
			".nvm/versions/node/v1/etc/npmrc": "_authToken=dummy", "opt/g/.env": "dummy", "certs/company.key": "dummy",
		})
		w.putOnPath(".nvm/versions/node/v1/bin", ".pyenv/shims", ".cargo/bin", "miniconda3/envs/e/bin", ".sdkman/candidates/java/current/bin", ".local/bin", "bin")
		t.Setenv("SSL_CERT_FILE", w.home+"/certs/company.pem")
		w.prints(w.box(), `a; b; c; d; e; f; g; cat ~/.local/lib/*/site-packages/h.py "$SSL_CERT_FILE"`, "nvm pyenv rustup conda sdkman link wrapper user-site ca")
		w.keepsSecrets()
	})
}

func TestNamedNeighboursNeedNoFlag(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.plant(map[string]string{
			"src/lib/go.mod": "replace b => ../deeper", "src/lib/f": "lib ", "src/deeper/f": "deeper ", "src/data/f": "link ",
			"src/linked/f": "npm ", "pythons/3/bin/python3": "", "pythons/3/lib/f": "python ", "src/.editorconfig": "",
			"src/lib/config/.env": "dummy", "src/unnamed/f": "dummy",
		})
		w.commit(map[string]string{
			"go.mod": "replace a => ../lib\n", "data": "-> ../data", "package.json": "{}", "node_modules/@a/b": "-> ../../../linked",
			".venv/pyvenv.cfg": "home = HOME/pythons/3/bin\n",
		})
		w.prints(w.box(), "cd ~/src; cat lib/f deeper/f data/f linked/f ../pythons/3/lib/f", "lib deeper link npm python")
		w.keepsSecrets()
	})
}

func TestAProjectCannotNameTheUsersOwnFiles(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.plant(map[string]string{
			".bashrc": "dummy", ".tool/state": "dummy", "Documents/tax/return": "dummy", "notes.txt": "dummy",
			"src/other/.env": "dummy", "src/later/f": "dummy",
		})
		w.commit(map[string]string{
			"Makefile":         "../../.tool ../../Documents ../../Documents/tax ../../notes.txt ../ ../../ ../../../ ../other/.env",
			"rc":               "-> ../../.bashrc",
			".venv/pyvenv.cfg": "home = HOME/.tool\n",
			"go.mod":           "",
		})
		// What a delegate writes opens nothing for the next process.
		w.write(w.Workspace+"/go.mod", "replace a => ../later")
		w.keepsSecrets()
	})
}

func TestSettingsComeWithoutTheirCredentials(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.plant(map[string]string{
			".gitconfig":           "[include]\n\tpath = dotfiles/git\n[core]\n\texcludesFile = ~/dotfiles/ignore\n",
			"dotfiles/git":         "[user]\n\tname = Someone\n[github]\n\ttoken = dummy\n",
			"dotfiles/ignore":      "*.swp",
			".npmrc":               "registry=https://dev:dummy@example.com/\n",
			".config/pip/pip.conf": "[global]\nindex-url = https://dev:dummy@example.com/simple\n",
			".m2/settings.xml":     "<settings><servers><password>dummy</password></servers><mirrors>mirror</mirrors></settings>",
			".cargo/config.toml":   "[registry]\ntoken = \"dummy\"\n",
		})
		w.commit(map[string]string{"pom.xml": "", "Cargo.toml": ""})
		t.Setenv("UV_INDEX_URL", "https://dev:dummy@example.com/uv")
		t.Setenv("GIT_AUTHOR_NAME", "Author")
		t.Setenv("GIT_CONFIG_GLOBAL", "")
		b := w.box()
		w.prints(b, `cd /; git config user.name; echo $GIT_AUTHOR_NAME $UV_INDEX_URL; cat ~/dotfiles/ignore`, "Someone\nAuthor https://example.com/uv\n*.swp")
		w.prints(b, `cat "$npm_config_userconfig" "$PIP_CONFIG_FILE" "$CARGO_HOME/config.toml" "${MAVEN_OPTS##*-Duser.home=}/.m2/settings.xml"`,
			"registry=https://example.com/\n[global]\nindex-url = https://example.com/simple\n[registry]\n<settings><mirrors>mirror</mirrors></settings>")
		w.keepsSecrets()
	})
}

func TestAPrivateRegistryIsExplainedAndCanBeAllowed(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		const login = "//example.com/:_authToken=${NPM_TOKEN}"
		w.write(w.home+"/.npmrc", login)
		t.Setenv("NPM_TOKEN", "dummy")
		hints := w.box().Explain("npm error code E401\nGET /orders: 401 Unauthorized\n")
		if len(hints) != 1 || !strings.HasSuffix(hints[0], "--allow-read ~/.npmrc --env NPM_TOKEN") {
			t.Errorf("hints: %q", hints)
		}
		w.Read = []string{w.home + "/.npmrc"}
		w.Env = []string{"NPM_TOKEN"}
		w.prints(w.box(), `cat "$npm_config_userconfig"; echo " $NPM_TOKEN"`, login+" dummy")
	})
}

func TestAHiddenNeighbourIsExplained(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.write(w.home+"/src/other/f", "")
		hints := w.box().Explain("cat: ../other/f: No such file or directory\ncat: ../nothing/f: No such file or directory\n")
		if len(hints) != 1 || !strings.HasSuffix(hints[0], "--allow-read "+w.home+"/src/other/f") {
			t.Errorf("hints: %q", hints)
		}
	})
}

func TestANeighbourComesWithoutWhatItIgnores(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.plant(map[string]string{
			"src/lib/.gitignore": "dist\n*.pb.go\nnotes\n*.conf\nlocal_settings.py\n",
			"src/lib/code":       "code ", "src/lib/dist/f": "built ", "src/lib/api/a.pb.go": "generated",
			"src/lib/notes/f": "dummy", "src/lib/deploy/staging.conf": "dummy", "src/lib/local_settings.py": "dummy",
			"src/big/.gitignore": "data\n", "src/big/data/deep/f": "dummy",
		})
		for _, name := range []string{"lib", "big"} {
			must(t, exec.Command("git", "init", "-q", w.home+"/src/"+name).Run())
		}
		w.commit(map[string]string{"Makefile": "../lib/notes ../lib ../lib/deploy ../big/data/deep"})
		w.prints(w.box(), "cd ~/src/lib; cat code dist/f api/a.pb.go", "code built generated")
		w.keepsSecrets()

		hints := w.box().Explain("cat: ../lib/notes/f: No such file or directory\n")
		if len(hints) != 1 || !strings.HasSuffix(hints[0], "--allow-read "+w.home+"/src/lib/notes/f") {
			t.Errorf("hints: %q", hints)
		}
		w.Read = []string{w.home + "/src/lib/notes/f"}
		w.prints(w.box(), "cat ~/src/lib/notes/f", "dummy")
	})
}

func TestFreeFormSettingsKeepOnlyWhatIsNeeded(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		const variables = "[env]\nSTRIPE = 'dummy'\nRUST_LOG = 'a=b'\nJOBS = 4\n# OLD = 'dummy'\n"
		w.plant(map[string]string{
			".gradle/gradle.properties": "# old=dummy\r\norg.gradle.jvmargs=-Xmx1g \\\r\n -Da=b\r\ndeployer=a\\\r\n dummy=1\r\nfast true\r\n" +
				"hook=https://example.com/dummy\r\nrepoUrl=https://example.com/m\r\norg.gradle.project.a=dummy\r\n",
			".config/mise/config.toml": variables, ".config/mise/conf.d/a.toml": variables, "src/mise.toml": variables,
			".cargo/config.toml": variables,
			".bundle/config":     "---\nBUNDLE_GEMS__EXAMPLE__COM: \"dev:dummy\"\nBUNDLE_PATH: \"vendor/bundle\"\n",
			".gitconfig":         "[tracker]\n\tlogin = dummy123\n\tstyle = wide\n",
		})
		w.commit(map[string]string{"build.gradle": "", "Cargo.toml": ""})
		t.Setenv("GIT_CONFIG_GLOBAL", "")
		b := w.box()
		w.prints(b, `tr -d '\r' <"$GRADLE_USER_HOME/gradle.properties"`, "org.gradle.jvmargs=-Xmx1g \\\n -Da=b\nfast true\nrepoUrl=https://example.com/m")
		w.prints(b, `cat "$MISE_GLOBAL_CONFIG_FILE" "$CARGO_HOME/config.toml"`, strings.TrimSpace(strings.Repeat("[env]\nJOBS = 4\nRUST_LOG = 'a=b'\n", 2)))
		w.prints(b, `cat "$BUNDLE_USER_CONFIG"; cd /; git config tracker.style`, "---\nBUNDLE_PATH: \"vendor/bundle\"\nwide")
		w.keepsSecrets()

		hints := b.Explain("> Could not get unknown property 'deployer' for root project 'app'.\nthe hook is missing\n")
		if len(hints) != 1 || !strings.HasSuffix(hints[0], "--allow-read ~/.gradle/gradle.properties") {
			t.Errorf("hints: %q", hints)
		}
		w.Read = []string{w.home + "/.gradle/gradle.properties"}
		w.prints(w.box(), `grep -c dummy "$GRADLE_USER_HOME/gradle.properties"`, "4")
	})
}
