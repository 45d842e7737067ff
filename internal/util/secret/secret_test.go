package secret

import (
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	for _, c := range []struct {
		name                 string
		withheld, opensModel bool
	}{
		{"GROQ_API_KEY", true, true},
		{"CLAUDE_CODE_OAUTH_TOKEN", true, true},
		{"ANTHROPIC_BASE_URL", false, true},
		{"GITHUB_TOKEN", true, false},
		{"npm_config__auth", true, false},
		{"NPM_CONFIG_OTP", true, false},
		{"UV_PUBLISH_PASSWORD", true, false},
		{"CARGO_REGISTRIES_TURNKEY_INDEX", false, false},
		{"GIT_AUTHOR_NAME", false, false},
		{"npm_config_init_author", false, false},
		{"PROXY_AUTHORIZATION", true, false},
		{"PATH", false, false},
	} {
		if got := IsName(c.name); got != c.withheld {
			t.Errorf("IsName(%q) = %v", c.name, got)
		}
		if got := OpensModel(c.name); got != c.opensModel {
			t.Errorf("OpensModel(%q) = %v", c.name, got)
		}
	}
}

func TestKeysAreLongValuesUnderTellingNames(t *testing.T) {
	got := Keys([]string{
		"MYKEY=0123456789abcdef",
		"db_password=0123456789abcdef-longer",
		"LOCAL_API_KEY=placeholder",
		"KEY_FILE=/home/dev/keys/service.json",
		"TOKEN_COMMAND=pass show the-token",
		"MODEL=a-model-with-a-long-name",
		"EMPTY_TOKEN=",
	})
	if want := []string{"0123456789abcdef-longer", "0123456789abcdef"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScrub(t *testing.T) {
	for settings, want := range map[string]string{
		"//example.com/:_authToken=abc\r\naudit=false\r\n":                        "audit=false\r\n",
		`a = { token = "x,y", url = "u" }`:                                        `a = { url = "u" }`,
		`a = { url = "u", password = 'x', token = "y" }`:                          `a = { url = "u"}`,
		`a: {npmAuthToken: x}`:                                                    `a: {}`,
		"npmAuthIdent: dev:abc":                                                   "",
		`key="-----BEGIN PRIVATE KEY-----"`:                                       "",
		"key=-----BEGIN PRIVATE KEY-----\nabc=\n-----END PRIVATE KEY-----\na=b":   "a=b",
		"index-url = https://dev:p@ss@example.com/simple":                         "index-url = https://example.com/simple",
		"[url \"https://abc@example.com/\"]\n\tinsteadOf = ssh://git@example.com": "[url \"https://example.com/\"]\n\tinsteadOf = ssh://git@example.com",
		"[http]\n\textraHeader = X-Pass: abc\n\tsslVerify = true":                 "[http]\n\tsslVerify = true",
		"token:\n  abc\nname: dev":                                                "name: dev",
		"password = a\\\nb\nname = dev":                                           "name = dev",
		"registry=https://turnkey.example.com/":                                   "registry=https://turnkey.example.com/",
		"[credential]\n\thelper = store\n[user]\n\tsigningkey = 1A":               "[credential]\n\thelper = store\n[user]\n\tsigningkey = 1A",
	} {
		if got, _ := Scrub(settings); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", settings, got, want)
		}
	}
	if _, got := Scrub("cache=${DIR}\n//a/:_authToken=${NPM_TOKEN}"); !slices.Equal(got, []string{"NPM_TOKEN"}) {
		t.Errorf("the variables are %q", got)
	}
}

func TestScrubKnowsTheHabitsOfBuildTools(t *testing.T) {
	const harmless = "proxy_bypass=a\ncompass = b\nsigningKey = 1A\n# Tests that pass\nrun = '''\nmake\n'''\n"
	for _, credential := range []string{
		"nexusPass=abc", "artifactory_pwd=abc", "gpr.key = abc", "GITHUB_PAT=abc", "export DB_PASS=abc", "pass: abc",
		`allprojects { ext.repoPwd = "abc" }`, `STRIPE = "sk_live_abc"`, "maps=AIzaSyabc",
		"API_TOKEN = \"\"\"\nabc\n\"\"\"", "password = '''abc\ndef'''", `password = """abc"""`,
	} {
		if got, _ := Scrub(harmless + credential + "\n" + harmless); got != harmless+harmless {
			t.Errorf("with %q, got %q", credential, got)
		}
	}
}

func FuzzScrub(f *testing.F) {
	f.Add("token =\n  ${A}\nurl=a://b:c@d\n")
	f.Fuzz(func(t *testing.T, settings string) {
		if clean, _ := Scrub(settings); len(clean) > len(settings) {
			t.Errorf("%q grew to %q", settings, clean)
		}
	})
}

func TestIsEnvFile(t *testing.T) {
	for name, want := range map[string]bool{".env": true, ".env.local": true, ".envrc": false, "env": false} {
		if got := IsEnvFile(name); got != want {
			t.Errorf("IsEnvFile(%q) = %v", name, got)
		}
	}
}

func TestMask(t *testing.T) {
	environ := []string{"HOME=/home/dev", "SERVICE_TOKEN=0123456789abcdef"}
	for in, want := range map[string]string{
		"use 0123456789abcdef in /home/dev":   "use <redacted> in /home/dev",
		"postgres://dev:p@ss@localhost/db":    "postgres://dev:<redacted>@localhost/db",
		"https://dev:abc@example.com/x?sig=1": "https://example.com/x?<redacted>",
		"Authorization: Basic YWJjZGVmZ2g=":   "Authorization: Basic <redacted>",
		"ghp_abcdefghijklmnop":                "<redacted>",
		"ssh://git@example.com:22/a@b":        "ssh://git@example.com:22/a@b",
	} {
		if got := Mask(in, environ); got != want {
			t.Errorf("Mask(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestMaskArguments(t *testing.T) {
	got := MaskArguments([]string{"--token", "a", "--API-KEY", "b", "x?Token=c", "PASSWORD=d", "api_key=e", "tokens"})
	if r := "<redacted>"; !slices.Equal(got, []string{"--token", r, "--API-KEY", r, r, r, r, "tokens"}) {
		t.Error(got)
	}
}
