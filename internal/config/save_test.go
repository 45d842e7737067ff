package config

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/seeded"
)

func TestEveryKeyCanBeSetReadAndUnset(t *testing.T) {
	samples := []string{"true", "3", "host", "off", "cloud"}
	for _, key := range Keys() {
		key = strings.Replace(key, anyName, "pi", 1)
		target := Target{Paths: Paths{Config: t.TempDir()}}
		accepted := slices.IndexFunc(samples, func(value string) bool { return target.Set(key, value) == nil })
		if accepted < 0 {
			t.Errorf("%s takes none of %q", key, samples)
			continue
		}
		want, _ := Preview(key, samples[accepted])
		settings, err := Load(target.Paths, "")
		got, _, _ := settings.Get(key)
		if err != nil || want.Value == nil || !reflect.DeepEqual(got, []Entry{want}) {
			t.Errorf("%s: got %v (%v), want %v", key, got, err, want)
		}
		if removed, err := target.Unset(key); !removed || err != nil {
			t.Errorf("%s was not removed: %v", key, err)
		}
		if _, err := Load(target.Paths, ""); err != nil {
			t.Errorf("without %s: %v", key, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	target := Target{Paths: Paths{Config: t.TempDir()}}
	awkward := rapid.SampledFrom([]string{"! grep x", "a: b", "# c", "null", "~", "<<", "*x", "[1]", "1e3", " a ", "a\n\n", "a\r\nb", "- x", "a, b}", "yes"})
	notBlank := rapid.String().Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	sources := rapid.SampledFrom([]string{"", "checks: [old] # Mine.\n", "checks: {timeout: 1m}\n", "checks:\n    commands: old\n"})
	seeded.Check(t, func(t *rapid.T) {
		if err := os.WriteFile(target.File(), []byte(sources.Draw(t, "source")), 0o600); err != nil {
			t.Fatal(err)
		}
		lines := rapid.SliceOfN(rapid.OneOf(awkward, notBlank), 1, 3).Draw(t, "lines")
		if err := target.Set("checks", lines...); err != nil {
			t.Fatal(err)
		}
		settings, err := Load(target.Paths, "")
		if err != nil || !slices.Equal(settings.Checks.Commands, lines) {
			t.Fatalf("got %q (%v)", settings.Checks.Commands, err)
		}
	})
}
