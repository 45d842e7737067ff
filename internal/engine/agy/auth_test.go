package agy

import (
	"errors"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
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
