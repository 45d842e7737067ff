package home

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, path, content string) { must(t, os.WriteFile(path, []byte(content), 0o600)) }

func TestWhatTheAgentPlantsIsNotFollowed(t *testing.T) {
	for name, plant := range map[string]func(file, outside string) error{
		"link to a file": func(file, outside string) error { return os.Symlink(outside+"/auth.json", file) },
		"pipe":           func(file, _ string) error { return syscall.Mkfifo(file, 0o600) },
		"link to a folder": func(file, outside string) error {
			must(t, os.RemoveAll(filepath.Dir(file)))
			return os.Symlink(outside, filepath.Dir(file))
		},
	} {
		for how, show := range map[string]func(h *Home, from string){
			"copied": func(h *Home, from string) { h.Copy(from, "x/auth.json") },
			"linked": func(h *Home, from string) { h.Link(from, "x/auth.json") },
		} {
			t.Run(name+"/"+how, func(t *testing.T) {
				user := t.TempDir() + "/auth.json"
				state := t.TempDir()
				outside := t.TempDir()
				save(t, user, "the user's")
				save(t, outside+"/auth.json", "outside")
				must(t, os.Mkdir(state+"/x", 0o700))
				must(t, plant(state+"/x/auth.json", outside))
				h := In(state)
				show(h, user)
				if needs, err := h.Needs(); err == nil {
					must(t, needs.Finish())
				}
				wantContent(t, user, "the user's")
				wantContent(t, outside+"/auth.json", "outside")
			})
		}
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, want %q: %v", path, got, want, err)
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
