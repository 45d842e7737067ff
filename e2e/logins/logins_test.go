package logins

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func wantStatus(t *testing.T, r record.Result, status record.Status) {
	t.Helper()
	if r.Status != status || len(r.DeniedHosts) > 0 {
		t.Fatalf("want %s, got %s; error %q; warnings %q; refused %q", status, r.Status, *cmp.Or(r.Error, new("")), r.Warnings, r.DeniedHosts)
	}
}

// wantSignedIn wants the user's own file to hold the one refresh token that still works, and the store to hold none.
func (u *user) wantSignedIn(r record.Result) {
	u.T.Helper()
	refreshes, signedOut := u.account.state()
	if u.account.reusable {
		refreshes = 0
	}
	if saved := u.savedLogin(); signedOut || !strings.Contains(saved, refreshToken(refreshes)) {
		u.T.Errorf("after %d refreshes the user is signed out: %s", refreshes, saved)
	}
	store := filepath.Dir(filepath.Dir(r.Bundle))
	if copies := u.Run("grep", "-rlE", `dummy-refresh-[0-9]+-token|\.sk-ant-oat01`, store+"/runs", store+"/threads"); copies.Code != 1 {
		u.T.Errorf("the login lingers in the store: %s", copies)
	}
}

func eachEngine(t *testing.T, engines []string, test func(t *testing.T, engine string)) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

// By default each agent has one round. LOCUM_TEST_LOGIN_ROUNDS gives each that many under every enforcer.
func TestEightRunsOnAnExpiredLogin(t *testing.T) {
	rounds, _ := strconv.Atoi(os.Getenv("LOCUM_TEST_LOGIN_ROUNDS")) // It is usually not set.
	eachEngine(t, []string{"claude", "codex"}, func(t *testing.T, engine string) {
		if rounds == 0 {
			runEight(t, engine, "")
			return
		}
		rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
			for round := range rounds {
				t.Run(fmt.Sprint(round+1), func(t *testing.T) { runEight(t, engine, enforcer) })
			}
		})
	})
}

func runEight(t *testing.T, engine, enforcer string) {
	u := newUser(t, engine, enforcer, model.Steps(model.Say("Done.")))
	u.Write(filepath.Join(u.Home, ".config/locum/config.yaml"), "max_runs: 8\n")
	var runs []*rig.Process
	for range 8 {
		runs = append(runs, u.Start(u.Command("locum", "run", "--json", "--read-only", "look")))
	}
	var last record.Result
	for _, run := range runs {
		last = run.Wait().Result()
		wantStatus(t, last, record.Success)
	}
	u.wantSignedIn(last)
	if refreshes, _ := u.account.state(); refreshes != 1 {
		t.Errorf("the login was refreshed %d times", refreshes)
	}
}

// With the whole network, nothing but the engine keeps the agent from spending the refresh token inside the run.
func TestExpiredLoginWithTheWholeNetwork(t *testing.T) {
	eachEngine(t, []string{"opencode2", "codex", "claude", "pi"}, func(t *testing.T, engine string) {
		u := newUser(t, engine, "", model.Steps(model.Say("Done.")))
		r := u.Result("run", "--read-only", "--network", "host", "look")
		wantStatus(t, r, record.Success)
		u.wantSignedIn(r)
	})
}

func TestLoginThatExpiresInMidTurn(t *testing.T) {
	eachEngine(t, model.Hosts, func(t *testing.T, engine string) {
		var u *user
		var expire sync.Once
		u = newUser(t, engine, "", func(model.Request) model.Reply {
			reply := model.Say("Done.")
			expire.Do(func() {
				u.expire()
				reply = model.Shell("echo once >> a.txt").Saying("Editing a.txt")
			})
			return reply
		})
		u.signIn(time.Now().Add(time.Hour))
		r := u.Result("run", "edit")
		wantStatus(t, r, record.PatchReady)
		u.Locum("diff", r.ID).Want(0, " a\n+once\n")
		requests := u.model.Requests()
		if r.Answer != "Done." || !strings.Contains(requests[len(requests)-1].Body, "Editing a.txt") {
			t.Errorf("it answered %q, and remembered %q", r.Answer, requests[len(requests)-1].Answers)
		}
		u.wantSignedIn(r)
	})
}

func TestEndedLoginIsNamed(t *testing.T) {
	eachEngine(t, []string{"claude", "pi"}, func(t *testing.T, engine string) {
		u := newUser(t, engine, "", model.Steps(model.Say("Done.")))
		u.account.signOut()
		wantStatus(t, u.Result("run", "--read-only", "look"), record.AuthRequired)
	})
}

func TestRunSeesOnlyItsOwnLoginAndCannotChangeIt(t *testing.T) {
	eachEngine(t, []string{"claude", "codex"}, func(t *testing.T, engine string) {
		rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
			var files []string
			for _, name := range loginFiles {
				files = append(files, "~/"+name)
			}
			slices.Sort(files)
			probe := fmt.Sprintf(`grep -hs someone %s; for f in ~/%s $CODEX_HOME/auth.json ~/.claude/settings.json; do echo x >>$f; done; echo end`,
				strings.Join(files, " "), loginFiles[engine])
			u := newUser(t, engine, enforcer, model.Steps(model.Shell(probe), model.Say("Done.")))
			for _, name := range loginFiles {
				u.Write(filepath.Join(u.Home, name), `{"token":"someone else's"}`)
			}
			u.Write(filepath.Join(u.Home, ".claude/settings.json"), "{}")
			u.signIn(time.Now().Add(time.Hour))
			before := u.savedLogin() + "{}"

			wantStatus(t, u.Result("run", "look"), record.NoChanges)
			if saw := u.model.Await(2).Result(); !strings.Contains(saw, "end") || strings.Contains(saw, "else's") {
				t.Errorf("the run saw %q", saw)
			}
			if after := u.savedLogin() + u.Read(filepath.Join(u.Home, ".claude/settings.json")); after != before {
				t.Errorf("the user's login and settings became %s", after)
			}
		})
	})
}

func TestAgyRefreshesItsLoginOutside(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		env := map[string]string{"LOCUM_AGY_AUTH": "sign-in", "LOCUM_ENGINE": "agy"}
		w := rig.New(t, rig.Options{Enforcer: enforcer, Tools: []string{"agy"}, Files: map[string]string{"a.txt": "a\n"}, Env: env})
		token := filepath.Join(w.Home, ".gemini/antigravity-cli/antigravity-oauth-token")
		w.Write(filepath.Join(w.Bin, "agy.scenario"), "login file\nrefresh write\nsay Done.")
		// The first run asks for the models before its turn, and the second has them in its cache.
		for range 2 {
			w.Write(token, "expired")
			wantStatus(t, w.Result("run", "--read-only", "look"), record.Success)
			if got := w.Read(token); got != "refreshed" {
				t.Errorf("the user's login is %q", got)
			}
		}
	})
}
