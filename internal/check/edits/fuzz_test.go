package edits

import "testing"

func FuzzParsersGivePartsThatRebuildTheFile(f *testing.F) {
	f.Add("fn a<'a>() { '}' }\n#[cfg(test)]\nmod t { #[test] fn b() { r#\"}\"# } }", "/// ```\n/// a\n/// ```\nimpl A { #[test] fn c() {} }")
	f.Add("#![cfg(test)] /* /* */ mod a {", "use a::{b, c}; #[test")
	f.Add("if(A)\nadd_test(a)\nendif()\n[test]\na = 1\n", "test { \"\ndefineConfig({ test: {} })\n<plugin>maven-surefire-plugin</plugin>")
	f.Fuzz(func(t *testing.T, host, donor string) {
		for _, parse := range []parser{parseRust, parseGradle, parsePOM, parseViteConfig, cmakeParser(false), settingsParser(isCargoTestSetting)} {
			l := parse(host)
			end := 0
			for _, p := range l.parts {
				if p.start < end || p.end < p.start || p.end > len(l.text) {
					t.Fatalf("the part %+v is out of place in %q", p, host)
				}
				end = p.end
			}
			if got := l.withPartsOf(l); got != l.text {
				t.Fatalf("with its own parts, %q becomes %q", l.text, got)
			}
			l.withPartsOf(parse(donor))
		}
		casesIn("a", host)
		for _, lang := range []language{golang, python, javascript} {
			if got := mask(host, lang); len(got) != len(host) {
				t.Fatalf("masking %q gives %q", host, got)
			}
		}
	})
}
