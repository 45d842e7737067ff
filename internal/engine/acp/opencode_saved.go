package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/locum/locum/internal/engine/drive"
	"github.com/locum/locum/internal/engine/home"
	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/launch"
)

// OpenCode 2 saves credentials in the database that holds its conversations, and does not read auth.json.
// So the user's are read from their database, imported into the private one for a turn, and erased from it afterwards.

// The paths in Options.State.
const (
	openCodeDatabase = "data/opencode/opencode.db"
	openCodeImport   = "data/opencode/import.json"
)

// databaseWait bounds the wait for a database that OpenCode is writing, and the time that erasing may take.
const databaseWait = 10 * time.Second

// savedCredential has the form that `opencode auth import` takes.
type savedCredential struct {
	ID       string      `json:"id"`
	Provider string      `json:"integrationID"`
	Label    string      `json:"label"`
	Active   bool        `json:"active"`
	Value    home.Object `json:"value"`
}

// key returns the API key, or nothing for a login.
func (c savedCredential) key() string {
	key, _ := c.Value["key"].(string)
	return key
}

// cloudOptions returns what the user answered about the provider as they saved the credential.
func (c savedCredential) cloudOptions() openCodeOptions {
	answer := func(name string) string {
		for _, place := range []string{"configuration", "metadata"} {
			answers, _ := c.Value[place].(home.Object)
			if value, ok := answers[name].(string); ok {
				return value
			}
		}
		return ""
	}
	return openCodeOptions{Region: answer("region"), ResourceName: answer("resourceName")}
}

func realOpenCodeDatabase() string {
	dir := filepath.Dir(realOpenCodeLogin())
	name := os.Getenv("OPENCODE_DB")
	switch {
	case name == "":
		return filepath.Join(dir, "opencode.db")
	case filepath.IsAbs(name):
		return name
	default:
		return filepath.Join(dir, name)
	}
}

// readSavedCredentials returns the credential that OpenCode 2 would use for each provider, without its refresh token.
func readSavedCredentials(path string) ([]savedCredential, error) {
	if !exists(path) {
		return nil, nil
	}
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READONLY)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := db.BusyTimeout(databaseWait); err != nil {
		return nil, err
	}
	found, err := holdsCredentials(db)
	if err != nil || !found {
		return nil, err
	}
	rows, _, err := db.Prepare(`SELECT id, integration_id, label, value FROM credential
		WHERE integration_id IS NOT NULL ORDER BY active DESC, time_created DESC, id DESC`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	var saved []savedCredential
	seen := map[string]bool{}
	for rows.Step() {
		c := savedCredential{ID: rows.ColumnText(0), Provider: rows.ColumnText(1), Label: rows.ColumnText(2), Active: true}
		if seen[c.Provider] || json.Unmarshal(rows.ColumnRawText(3), &c.Value) != nil {
			continue
		}
		seen[c.Provider] = true
		// A refresh token works once, so a run that used it would sign the user out. Some logins repeat their access token there.
		if refresh, ok := c.Value["refresh"].(string); ok && c.Value["access"] != refresh {
			c.Value["refresh"] = ""
		}
		saved = append(saved, c)
	}
	return saved, rows.Err()
}

// holdsCredentials reports whether the database has a credential in it. Those of OpenCode 1 lack the table, or leave it empty.
func holdsCredentials(db *sqlite3.Conn) (bool, error) {
	hasColumn, err := anyRow(db, `SELECT 1 FROM pragma_table_info('credential') WHERE name = 'integration_id'`)
	if err != nil || !hasColumn {
		return false, err
	}
	return anyRow(db, `SELECT 1 FROM credential`)
}

func anyRow(db *sqlite3.Conn, query string) (bool, error) {
	rows, _, err := db.Prepare(query)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	found := rows.Step()
	return found, rows.Err()
}

// lendSavedCredentials writes the file that importSavedCredentials takes. Keys that are behind the gateway become placeholders.
func lendSavedCredentials(h *home.Home, saved []savedCredential) {
	content, err := json.Marshal(saved)
	h.Fail(err)
	h.Make(realOpenCodeDatabase(), openCodeImport, string(content))
}

// importSavedCredentials has OpenCode 2 take the lent credentials into its private database. c is the command of the turn.
func importSavedCredentials(ctx context.Context, t *drive.Turn, c launch.Command) error {
	content, err := home.ReadFile(t.Options.State, openCodeImport)
	if err != nil || string(content) == "null" || string(content) == "[]" {
		return err
	}
	c.Serves = nil
	c.Args = []string{"--version"}
	version, err := drive.Output(ctx, t.Launcher, c)
	if err != nil || strings.HasPrefix(version, "1.") {
		return err
	}
	c.Args = []string{"auth", "import", "--standalone", filepath.Join(t.Options.State, openCodeImport)}
	if _, err := drive.Output(ctx, t.Launcher, c); err != nil {
		return fmt.Errorf("give OpenCode your saved credentials: %w", err)
	}
	return nil
}

// eraseSavedCredentials leaves no credential in the private database, nor in its log. No process may be using it.
func eraseSavedCredentials(state string) error {
	path := filepath.Join(dirs.Real(state), openCodeDatabase)
	if !isOwnDatabase(path) {
		return nil
	}
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	defer db.Close()
	// The agent could write the database, so its triggers might never end.
	ctx, cancel := context.WithTimeout(context.Background(), databaseWait)
	defer cancel()
	db.SetInterrupt(ctx)
	found, err := holdsCredentials(db)
	if err != nil || !found {
		return err
	}
	return db.Exec(`PRAGMA secure_delete = ON; DELETE FROM credential; PRAGMA wal_checkpoint(TRUNCATE)`)
}

// isOwnDatabase reports whether the database exists, and neither it nor a file beside it was replaced by a link.
// Through a link, the agent could have the user's own credentials erased.
func isOwnDatabase(path string) bool {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		info, err := os.Lstat(path + suffix)
		if !errors.Is(err, fs.ErrNotExist) && (err != nil || !info.Mode().IsRegular()) {
			return false
		}
	}
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && dirs.Real(path) == path
}
