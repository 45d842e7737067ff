package home

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

const (
	before = `{"a":{"access":"a1","expires":1798774984558,"key":"k"},"b":{"refresh_token":"b1"}}`
	after  = `{"a":{"access":"a2","expires":1798774999999,"key":"k"},"b":{"refresh_token":"b1"}}`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, path, content string) { must(t, os.WriteFile(path, []byte(content), 0o600)) }

func wantJSON(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	got, _ := parse(string(data))
	if wanted, _ := parse(want); !reflect.DeepEqual(got, wanted) {
		t.Errorf("%s holds %s, want %s", path, data, want)
	}
}

func lend(t *testing.T, user, state string) (finish func() error) {
	h := In(state)
	h.Login(user, "x/auth.json")
	needs, err := h.Needs()
	must(t, err)
	t.Cleanup(func() { _ = needs.Finish() })
	return needs.Finish
}

func TestOnlyARefreshComesHome(t *testing.T) {
	for name, c := range map[string]struct{ agent, user, want string }{
		"refreshed":        {after, before, after},
		"damaged":          {`{"a":`, before, before},
		"emptied":          {`{"a":{"access":""}}`, before, before},
		"with a command":   {`{"a":{"access":"!evil","key":"!evil"},"c":{"access":"new"}}`, before, before},
		"newer at home":    {after, `{"a":{"access":"a3"}}`, `{"a":{"access":"a3"}}`},
		"signed out since": {after, `{}`, `{}`},
		"other provider newer at home": {
			after,
			`{"a":{"access":"a1","expires":1798774984558},"b":{"refresh_token":"b2"}}`,
			`{"a":{"access":"a2","expires":1798774999999},"b":{"refresh_token":"b2"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			user, state := t.TempDir()+"/auth.json", t.TempDir()
			save(t, user, before)
			finish := lend(t, user, state)
			wantJSON(t, state+"/x/auth.json", before)
			save(t, state+"/x/auth.json", c.agent)
			save(t, user, c.user)
			must(t, finish())
			wantJSON(t, user, c.want)
			if left, _ := filepath.Glob(state + "/x/*"); left != nil {
				t.Errorf("%q linger", left)
			}
		})
	}
}

func TestRefreshesPassBothWaysDuringARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		user, first, second := t.TempDir()+"/auth.json", t.TempDir(), t.TempDir()
		save(t, user, before)
		lend(t, user, first)
		lend(t, user, second)
		save(t, first+"/x/auth.json", after)
		time.Sleep(2500 * time.Millisecond)
		wantJSON(t, user, after)
		wantJSON(t, second+"/x/auth.json", after)

		save(t, second+"/x/auth.json", before)
		time.Sleep(2 * time.Second)
		wantJSON(t, first+"/x/auth.json", before)
	})
}

func TestKilledRunsRefreshComesHomeThroughTheUsersLink(t *testing.T) {
	dir, state := t.TempDir(), t.TempDir()
	save(t, dir+"/dotfile", before)
	must(t, os.Symlink("dotfile", dir+"/auth.json"))
	lend(t, dir+"/auth.json", state)
	save(t, state+"/x/auth.json", after)
	lend(t, dir+"/auth.json", state)
	wantJSON(t, dir+"/dotfile", after)
	wantJSON(t, state+"/x/auth.json", after)
}

func TestWhatTheAgentPlantsIsNotFollowed(t *testing.T) {
	for name, plant := range map[string]func(file, outside string) error{
		"link to a file": func(file, outside string) error { return os.Symlink(outside+"/auth.json", file) },
		"pipe":           func(file, _ string) error { return syscall.Mkfifo(file, 0o600) },
		"link to a folder": func(file, outside string) error {
			_ = os.RemoveAll(filepath.Dir(file))
			return os.Symlink(outside, filepath.Dir(file))
		},
	} {
		t.Run(name, func(t *testing.T) {
			user, state, outside := t.TempDir()+"/auth.json", t.TempDir(), t.TempDir()
			save(t, user, before)
			save(t, outside+"/auth.json", after)
			lend(t, user, state)
			must(t, os.Remove(state+"/x/auth.json"))
			must(t, plant(state+"/x/auth.json", outside))
			h := In(state)
			h.Login(user, "x/auth.json")
			if needs, err := h.Needs(); err == nil {
				must(t, needs.Finish())
			}
			wantJSON(t, user, before)
			wantJSON(t, outside+"/auth.json", after)
		})
	}
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	user, state := t.TempDir()+"/settings.json", t.TempDir()
	save(t, user, "\ufeff{\r\n// mine\r\n\"z\": \"${MY_KEY}\", \"hooks\": {\"a\": \"$OTHER\"}, \"a\": 1,\r\n} // end")
	h := In(state)
	h.Copy(user, "settings.json", Without("hooks"), h.PassNamed(Dollar))
	needs, err := h.Needs()
	must(t, err)
	if got, _ := ReadFile(state, "settings.json"); string(got) != `{"z":"${MY_KEY}","a":1}` || !slices.Equal(needs.Env, []string{"MY_KEY"}) {
		t.Errorf("the copy is %s, and it passes %q", got, needs.Env)
	}
}
