package variables_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/locum/locum/internal/check"
	"github.com/locum/locum/internal/check/variables"
)

func TestTheSessionsOwnVariablesAreNoCandidates(t *testing.T) {
	environ := []string{"PATH=/bin", "HOME=/h", "SSH_AUTH_SOCK=/s", "DISPLAY=:0", "DBUS_SESSION_BUS_ADDRESS=x", "CI=1", "LANG=C", "EMPTY=", "_=x", "DATABASE_URL=x"}
	if got := variables.Candidates(environ, []string{"LANG"}); !slices.Equal(got, []string{"DATABASE_URL"}) {
		t.Errorf("candidates: %q", got)
	}
}

func TestWhoReadsAVariable(t *testing.T) {
	const nobody variables.Reader = -1
	for _, c := range []struct {
		file, source string
		want         variables.Reader
	}{
		{"db_test.go", `os.Getenv("DB_URL")`, variables.Test},
		{"db_test.go", `t.Setenv("DB_URL", "x")`, nobody},
		{"db_test.go", `os.Getenv("MY_DB_URL") // DB_URL is another.`, nobody},
		{"db.go", `os.Getenv("DB_URL")`, nobody},
		{"tests/test_db.py", `DB_URL = os.environ["DB_URL"]`, variables.Test},
		{"tests/test_db.py", `if os.environ["DB_URL"] == "":`, variables.Test},
		{"tests/test_db.py", `os.environ["DB_URL"] = "x"`, nobody},
		{"conftest.py", `os.getenv('DB_URL')`, variables.Support},
		{"db.test.js", `if (!process.env.DB_URL) return`, variables.Test},
		{"db.test.js", `const { DB_URL } = process.env`, variables.Test},
		{"node_modules/a/db.test.js", `process.env.DB_URL`, nobody},
		{"test.sh", `[ "$DB_URL" = "" ] && exit`, variables.Test},
		{"src/lib.rs", "#[cfg(test)]\nenv::var(\"DB_URL\")", variables.Test},
		{"src/lib.rs", "env::var(\"DB_URL\")\n#[cfg(test)]", nobody},
		{"tox.ini", "[testenv]\npassenv = DB_URL\n", variables.Support},
		{"tox.ini", "[testenv:release]\npassenv = DB_URL\n", variables.Build},
		{"Makefile", "test:\n\trun $$DB_URL\n", variables.Support},
		{"Makefile", "test:\n\ttrue\nrelease: test\n\trun $$DB_URL\n", variables.Build},
		{"package.json", "{\n  \"test\": \"run $DB_URL\"\n}", variables.Support},
	} {
		tree := t.TempDir()
		file := filepath.Join(tree, c.file)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(c.source), 0o600); err != nil {
			t.Fatal(err)
		}
		mentions, err := variables.Search(t.Context(), tree, check.Plan{}, []string{"DB_URL"})
		got := nobody
		if len(mentions) > 0 {
			got = mentions[0].Reader
		}
		if err != nil || got != c.want {
			t.Errorf("%s with %q: reader %d, want %d (%v)", c.file, c.source, got, c.want, err)
		}
	}
}

func TestWhatAValueLeadsTo(t *testing.T) {
	for _, c := range []struct {
		name, value, service string
		credential           bool
	}{
		{"RUN_SLOW", "1", "", false},
		{"DATABASE_URL", "sqlite:///tmp/a.db", "", false},
		{"DATABASE_URL", "postgres://u:pw@127.0.0.1/db", "localhost:5432", false},
		{"DATABASE_URL", "postgresql+psycopg://u:pw@db.example:6543/db", "db.example:6543", true},
		{"MYSQL_DSN", "u:pw@tcp(localhost:3307)/db", "localhost:3307", false},
		{"MYSQL_DSN", "u:pw@tcp(db.example:3306)/db", "db.example:3306", true},
		{"PG_DSN", "host=db.example password=pw", "db.example:5432", true},
		{"PGHOST", "localhost", "localhost:5432", false},
		{"API_URL", "https://api.example/v1", "api.example:443", false},
		{"SENTRY_DSN", "https://abc@sentry.example/1", "sentry.example:443", true},
		{"GITHUB_TOKEN", "x", "", true},
		{"DB_PASS", "x", "", true},
		{"AWS_ACCESS_KEY_ID", "x", "", true},
		{"STRIPE", "sk-aaaabbbbccccdddd", "", true},
		{"ACCOUNT", "0123456789abcdef0123456789abcdef", "", true},
	} {
		getenv := func(name string) string { return map[string]string{c.name: c.value}[name] }
		got := ""
		if service, found := variables.ServiceOf(c.name, getenv); found {
			got = service.String()
		}
		if credential := variables.IsCredential(c.name, getenv); got != c.service || credential != c.credential {
			t.Errorf("%s=%s: service %q, credential %v", c.name, c.value, got, credential)
		}
	}
}
