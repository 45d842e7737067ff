package agyconfig

import (
	"os"
	"testing"
)

func saved(t *testing.T, content string) File {
	t.Helper()
	f := In(t.TempDir())
	if err := os.WriteFile(string(f), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestWhatCannotBeReadGivesNoPermission(t *testing.T) {
	for content, want := range map[string]struct{ skip, bridge, problem bool }{
		"\r\n":                                      {true, true, false},
		"\ufeff{\"SkipPermissions\": false}\r\n":    {false, true, false},
		"\xff\xfe{\x00}\x00":                        {true, true, false},
		`{"providerBridge": "true"}`:                {true, false, true},
		`{"skipPermissions": null}`:                 {false, true, false},
		`{"defaultModel": 7, "somethingElse": [1]}`: {true, true, true},
		`{"skipPermissions": true,`:                 {false, false, true},
		`null`:                                      {false, false, true},
	} {
		c := saved(t, content).Load()
		if c.SkipPermissions != want.skip || c.ProviderBridge != want.bridge || (c.Problems != nil) != want.problem {
			t.Errorf("%q gives %+v, want %+v", content, c, want)
		}
	}
}

func TestSaveBridge(t *testing.T) {
	f := saved(t, `{"ProviderBridge": true, "defaultModelCommand": "a && b"}`)
	if err := f.SaveBridge(false); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(string(f)); string(data) != "{\n  \"defaultModelCommand\": \"a && b\",\n  \"providerBridge\": false\n}\n" {
		t.Errorf("saved %s", data)
	}
	const corrupt = `{"defaultModel": "opus"`
	f = saved(t, corrupt)
	err := f.SaveBridge(true)
	if data, _ := os.ReadFile(string(f)); err == nil || string(data) != corrupt {
		t.Errorf("a corrupt file became %q, with the error %v", data, err)
	}
}
