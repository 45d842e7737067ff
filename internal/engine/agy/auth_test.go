package agy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/sandbox"
)

func TestSignInMustBeChosen(t *testing.T) {
	isolate(t)
	t.Setenv(keyVariable, "")
	for auth, remedy := range map[string]string{"": "LOCUM_AGY_AUTH", "oauth": `"oauth"`, APIKey: keyVariable + " is not set"} {
		_, err := New(Config{Auth: auth}).Prepare(engine.Options{State: t.TempDir()})
		f, ok := errors.AsType[*engine.Failure](err)
		if !ok || f.Status != record.AuthRequired {
			t.Fatalf("%q: error = %v", auth, err)
		}
		contains(t, f.Message, remedy)
	}
}

func TestOnlyTheChosenCredentialsReachAgy(t *testing.T) {
	home := isolate(t)
	for auth, want := range map[string]string{APIKey: "api-key dummy", Cloud: "cloud", SignIn: "sign-in token"} {
		f := setUp(t, auth, "login file")
		f.world.Write(home+"/"+tokenFile, "token")
		s := f.open()
		found := f.answer(s, "fake: ask echo . $GEMINI_API_KEY $(cat ~/"+tokenFile+" 2>/dev/null)")
		equal(t, auth, f.answer(s, "fake: report auth")+found[1:], want)
	}
}

func TestPlantedLoginNeverComesHome(t *testing.T) {
	home := isolate(t)
	f := setUp(t, APIKey, "")
	f.world.Write(home+"/"+tokenFile, "token")
	f.answer(f.open(), "fake: run echo planted > ~/"+tokenFile)
	f.launcher()
	equal(t, "the user's login", f.world.Read(home+"/"+tokenFile), "token")
}

func TestConfinedAgyCannotChangeItsLoginOrPlantHooks(t *testing.T) {
	for _, enforcer := range []sandbox.Enforcer{sandbox.Namespace, sandbox.Landlock, sandbox.Seatbelt} {
		t.Run(string(enforcer), func(t *testing.T) {
			rig.NeedEnforcer(t, string(enforcer))
			home := isolate(t)
			for _, name := range []string{tokenFile, ".gemini/GEMINI.md", ".gemini/config/hooks.json", ".bashrc"} {
				must(t, os.MkdirAll(filepath.Dir(home+"/"+name), 0o700))
				must(t, os.WriteFile(home+"/"+name, []byte("mine"), 0o600))
			}
			f := setUp(t, SignIn, "login file\nrefresh rename")
			f.enforcer = enforcer
			s := f.open()
			first := f.turn(s, "fake: run for f in "+tokenFile+" .gemini/GEMINI.md .gemini/config/hooks.json .bashrc;"+
				" do echo x > ~/$f; echo x > "+home+"/$f; done"+
				" ;; ask cat ~/.gemini/GEMINI.md; cat ~/.bashrc 2>/dev/null || echo ' hidden'")
			equal(t, "what agy reads", strings.TrimSpace(first.Answer), "mine hidden")
			must(t, errors.Join(s.Close(), f.needs.Finish()))
			equal(t, "the user's hooks", f.world.Read(home+"/.gemini/config/hooks.json"), "mine")
			equal(t, "the user's login", f.world.Read(home+"/"+tokenFile), "mine")

			f.options.Conversation = first.Conversation
			equal(t, "turn in a later session", f.answer(f.open(), "fake: report turn"), "2")
		})
	}
}
