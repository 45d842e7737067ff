package acp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

const credentialTable = `PRAGMA journal_mode = WAL;
	CREATE TABLE credential (id, integration_id, label, value, active, time_created);
	INSERT INTO credential VALUES
		('1', 'a', 'newer', '{"type":"key","key":"idle"}', 0, 2),
		('2', 'a', 'chosen', '{"type":"key","key":"used"}', 1, 1),
		('3', 'b', 'damaged', '{', 1, 0)`

// openDatabase makes a database and keeps it open, as OpenCode's background service does, so its rows are still in the log.
func openDatabase(t *testing.T, path, statements string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

func TestSavedCredentialsAreRead(t *testing.T) {
	for statements, want := range map[string]string{
		"CREATE TABLE session (id)": "null",
		credentialTable:             `[{"id":"2","integrationID":"a","label":"chosen","active":true,"value":{"key":"used","type":"key"}}]`,
	} {
		path := filepath.Join(t.TempDir(), "opencode.db")
		openDatabase(t, path, statements)
		saved, err := readSavedCredentials(path)
		if got, _ := json.Marshal(saved); err != nil || string(got) != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestALinkCannotHaveTheUsersCredentialsErased(t *testing.T) {
	for _, linked := range []string{openCodeDatabase, filepath.Dir(openCodeDatabase)} {
		user, state := t.TempDir(), t.TempDir()
		openDatabase(t, filepath.Join(user, openCodeDatabase), credentialTable)
		if err := os.MkdirAll(filepath.Dir(filepath.Join(state, linked)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(filepath.Join(user, linked), filepath.Join(state, linked)); err != nil {
			t.Fatal(err)
		}
		if err := eraseSavedCredentials(state); err != nil {
			t.Fatal(err)
		}
		if saved, err := readSavedCredentials(filepath.Join(user, openCodeDatabase)); len(saved) != 1 {
			t.Errorf("with a link at %s, the user has %v (%v)", linked, saved, err)
		}
	}
}
