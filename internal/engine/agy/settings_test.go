package agy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/locum/locum/internal/engine"
	"github.com/locum/locum/internal/record"
)

func TestADefaultRunOnAFreeKeyGetsAModelWithQuota(t *testing.T) {
	isolate(t)
	f := setUp(t, APIKey, "login none\nkey free")
	s, err := f.choose("", "")
	must(t, err)
	equal(t, "model", s.Model, "gemini-3.8-flash-medium")
	f.options.Model = s.Model
	equal(t, "answer", f.answer(f.open(), "hello"), "Done.")
}

func TestTheRecordedListOfAKeyGivesFlash(t *testing.T) {
	models := parseModels(strings.Split(string(capture(t, "13-models-api-key.txt")), "\n"))
	id, err := lookUp(engine.ModelList{Models: models, Aliases: catalog(models).aliases()}, "")
	must(t, err)
	equal(t, "the default", id, "gemini-3.8-flash-medium")
}

func TestAKeyIsNeverLeftToAgysDefaultModel(t *testing.T) {
	isolate(t)
	for _, scenario := range []string{"broken models", "model gemini-3.1-pro-high Pro"} {
		_, err := setUp(t, APIKey, scenario).choose("", "")
		contains(t, fmt.Sprint(err), "--model", "free")
	}
}

func TestAModelWithoutFreeQuotaIsNamedAsSuch(t *testing.T) {
	isolate(t)
	f := setUp(t, APIKey, "key free")
	f.options.Model = "gemini-3.1-pro-high"
	o := f.turn(f.open(), "hello")
	equal(t, "status", statusOf(o), record.QuotaExhausted)
	contains(t, o.Failure.Message, "no quota at all", "--model flash")
	equal(t, "promises a reset", !o.Failure.Resets.IsZero(), false)
}

func TestAgysOwnSandboxIsOff(t *testing.T) {
	home := isolate(t)
	f := setUp(t, SignIn, "")
	const theirs = "\ufeff{\r\n  \"enableTerminalSandbox\": true, // safer\r\n}\r\n"
	f.world.Write(home+"/"+settingsFile, theirs)
	equal(t, "a command's output", f.answer(f.open(), "fake: ask echo ran"), "ran")
	equal(t, "the user's settings", f.world.Read(home+"/"+settingsFile), theirs)
}

func TestALoginMayFetchTheAccountsPicture(t *testing.T) {
	isolate(t)
	f := setUp(t, SignIn, "")
	f.launcher()
	contains(t, fmt.Sprint(f.needs.Hosts), "lh3.googleusercontent.com")
}
