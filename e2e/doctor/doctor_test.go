// Package doctor_test shows that doctor's ticks are earned.
package doctor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var project = map[string]string{"a.txt": "one\n"}

func lacks(t *testing.T, out rig.Output, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(out.Stdout, text) {
			t.Errorf("%q is in:\n%s", text, out)
		}
	}
}

func TestTheSealHoldsAndNothingIsLeft(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		w := rig.New(t, rig.Options{Files: project, Enforcer: enforcer, Unprivileged: true, Tools: []string{"zsh"}})
		w.Env["SHELL"] = filepath.Join(w.Bin, "zsh")
		before := rig.Digest(t, w.Project)
		w.Locum("doctor").Want(0, "forbidden reads, writes and connections fail",
			"temporary files, here-documents (zsh, sh, bash), sockets and clean-up work")
		rig.Unchanged(t, w.Project, before)
		if left := w.Sh("find " + rig.Quote(w.Root) + " -name 'locum-doctor-*'"); left != "" {
			t.Errorf("left behind: %s", left)
		}
	})
}

func TestTheSealHoldsWithUbuntusLandlock(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project, Enforcer: "landlock", Unprivileged: true, Env: map[string]string{"LOCUM_LANDLOCK_ABI": "4"}})
	w.Locum("doctor", "--report").Want(0, "Landlock ABI: 4", "forbidden reads, writes and connections fail", "sockets and clean-up work")
}

func TestWhatTheUserOpenedIsAWarning(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project})
	w.Write(w.Home+"/.config/locum/config.yaml", "network: host\nallow_read: ['~']\n")
	out := w.Locum("doctor").Want(0, "forbidden writes fail", "! reads", "your home folder", "! connections", "your settings allow that")
	lacks(t, out, "✗")
}

func TestWithoutConfinementTheSealGetsNoTick(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project, Env: map[string]string{"LOCUM_SANDBOX": "off"}})
	lacks(t, w.Locum("doctor").Want(0, "! confinement"), "✓ seal")
}

func TestABrokenShellIsAnError(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project})
	w.Write(w.Bin+"/zsh", "#!/bin/sh\necho \"can't create temp file for here document\" >&2\nexit 1\n")
	w.Locum("doctor").Want(1, "✗ here-documents", "zsh cannot", "can't create temp file", "--report")
}

func TestACheckThatCannotRunGetsNoTick(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project})
	w.Env["LOCUM_CHECK"] = "no-such-runner --all"
	w.Locum("doctor").Want(0, "! checks", "no-such-runner is not there")
	w.Env["LOCUM_CHECK"] = "cd . && grep one a.txt"
	w.Locum("doctor").Want(0, "✓ checks")
}

// wrap puts a script in front of a program. In its lines, "$real" is that program.
func wrap(w *rig.World, name, lines string) {
	w.T.Helper()
	path := filepath.Join(w.Bin, name)
	if err := os.Rename(path, path+"-real"); err != nil {
		w.T.Fatal(err)
	}
	w.Write(path, "#!/bin/sh\nreal="+rig.Quote(path+"-real")+"\n[ \"$1\" != --version ] || exec \"$real\" --version\n"+lines+"\n")
}

func TestEachRealAgentStartsWithoutATurnAndAnUnknownFlagIsFound(t *testing.T) {
	t.Parallel()
	for _, installed := range append([]string{"opencode2"}, model.Hosts...) {
		t.Run(installed, func(t *testing.T) {
			t.Parallel()
			host := strings.TrimSuffix(installed, "2")
			w := rig.New(t, rig.Options{Files: project, Env: map[string]string{"LOCUM_ENGINE": host}})
			server := model.Start(t, model.Steps(model.Say("This must never be asked for.")))
			server.Setup(w, installed)
			w.Locum("doctor").Want(0, "✓ "+host)

			wrap(w, host, `exec "$real" "$@" --a-retired-flag`)
			w.Locum("doctor").Want(1, "✗ "+host, "does not start")
			if n := len(server.Requests()); n > 0 {
				t.Errorf("doctor made %d model requests", n)
			}
		})
	}
}

func TestAnAgentThatIsSignedOutGetsNoTick(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project, Tools: []string{"codex"}})
	w.Locum("doctor").Want(0, "! codex", "is not signed in", "codex login")
}

func TestAgyIsStartedWithoutATurn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project, Tools: []string{"agy"}})
	w.Locum("doctor").Want(0, "! agy", "is not signed in")
	w.Env["LOCUM_AGY_AUTH"] = "sign-in"
	w.Locum("doctor").Want(0, "✓ agy")
	wrap(w, "agy", `if read -r line; then echo "got a prompt" >&2; exit 3; fi; exec "$real" "$@"`)
	w.Locum("doctor").Want(0, "✓ agy")
	w.Write(w.Bin+"/agy", "#!/bin/sh\nexec "+rig.Quote(w.Bin+"/agy-real")+" --a-retired-flag \"$@\"\n")
	w.Locum("doctor").Want(1, "✗ agy", "does not start", "a-retired-flag")
}

func TestAnACPAgentMustAnswerTheGreeting(t *testing.T) {
	t.Parallel()
	const answers = `read -r greeting
id=${greeting#*\"id\":}
echo "{\"jsonrpc\":\"2.0\",\"id\":${id%%,*},$reply}"
cat >/dev/null`
	for name, c := range map[string]struct{ script, want string }{
		"it answers":        {`reply='"result":{"protocolVersion":1}'` + "\n" + answers, "✓ own"},
		"it refuses":        {`reply='"error":{"code":-32603,"message":"no"}'` + "\n" + answers, "✗ own"},
		"it leaves at once": {"exit 0", "✗ own"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Files: project})
			w.Write(w.Bin+"/own", "#!/bin/sh\n[ $# = 0 ] || exit 2\n"+c.script+"\n")
			w.Write(w.Home+"/.config/locum/config.yaml", "engines: {own: {acp: [own]}}\n")
			if out := w.Locum("doctor"); !strings.Contains(out.Stdout, c.want) {
				t.Errorf("want %q:\n%s", c.want, out)
			}
		})
	}
}

func TestTheReportIsRedacted(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: project, Env: map[string]string{
		"ANTHROPIC_API_KEY": "dummy-key-of-the-user", "OWN_TOKEN": "dummy-token-of-the-user", "LOCUM_CHECK": "./billing-tests",
		"USER": "my-login",
	}})
	w.Write(w.Project+"/.locum/config.yaml", "repair: 1\n")
	w.Write(w.Home+"/.config/locum/config.yaml", "env: [OWN_TOKEN]\nengines: {inhouse: {acp: [/opt/inhouse/agent]}}\n")
	w.Write(w.Bin+"/claude", "#!/bin/sh\necho \"no luck for someone@example.com with $OWN_TOKEN in $HOME and /mnt/c/Users/my-login/bin\" >&2\nexit 1\n")
	w.Locum("doctor").Want(1, "billing-tests", w.Project, w.Home, "inhouse", "my-login", "locum config set engine NAME")
	for _, flags := range [][]string{{"doctor", "--report"}, {"doctor", "--report", "--json"}} {
		out := w.Locum(flags...).Want(1, "kernel: ", "forbidden reads", "does not start", "no luck")
		lacks(t, out, "billing-tests", w.Project, w.Home, "of-the-user", "someone@", "inhouse", "my-login")
	}
}
