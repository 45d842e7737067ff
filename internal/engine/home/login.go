package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/util/text"
)

// lentSuffix marks a second copy of a login, which shows what the agent was given.
const lentSuffix = ".lent"

// login is a JSON file whose tokens the agent may refresh.
type login struct {
	from, name string
	// conceal keeps the API keys that the file also holds out of its copies.
	conceal *strings.Replacer
}

// Login is Copy for a JSON file of tokens. What a killed run refreshed and left behind comes home first.
func (h *Home) Login(from, name string, edits ...Edit) {
	l := login{from: from, name: name, conceal: h.concealer()}
	h.do(l.bringHome)
	if h.err != nil {
		return // The private copy may be the only valid login, so it stays.
	}
	h.logins = append(h.logins, l)
	h.Copy(from, name, edits...)
	h.Copy(from, name+lentSuffix)
}

// keepInStep passes refreshed tokens both ways until it is stopped. A refresh token often works only once,
// so whoever refreshes first, the agent or the user's own session, would otherwise sign the other out.
func (h *Home) keepInStep() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watchers sync.WaitGroup
	for _, l := range h.logins {
		watchers.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case <-time.After(time.Second):
					_ = within(h.state, l.exchange) // Finish tries again, and reports.
				}
			}
		})
	}
	return func() {
		cancel()
		watchers.Wait()
	}
}

func (l login) exchange(root *os.Root) error {
	// A file that does not parse may be half written.
	held := readObject(root, l.name)
	if err := l.bringHome(root); err != nil || len(held) == 0 {
		return err
	}
	content, err := text.ReadFile(l.from, maxFile)
	if err != nil {
		return err
	}
	content = l.conceal.Replace(content)
	current, err := parse(content)
	if err != nil || len(current) == 0 || reflect.DeepEqual(current, readObject(root, l.name+lentSuffix)) ||
		!reflect.DeepEqual(held, readObject(root, l.name)) {
		return err
	}
	return errors.Join(write(root, l.name, []byte(content)), write(root, l.name+lentSuffix, []byte(content)))
}

// bringHome writes the tokens that the agent refreshed, and nothing else, into the user's file.
// A login that is missing or damaged on either side is left as it is.
func (l login) bringHome(root *os.Root) error {
	lent, refreshed := readObject(root, l.name+lentSuffix), readObject(root, l.name)
	if lent == nil || refreshed == nil || reflect.DeepEqual(lent, refreshed) {
		return nil
	}
	if err := l.update(lent, refreshed); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("save the refreshed login to %s: %w; you may have to sign in again", l.from, err)
	}
	return nil
}

func (l login) update(lent, refreshed Object) error {
	path, err := filepath.EvalSymlinks(l.from)
	if err != nil {
		return err
	}
	// Runs that end together take turns. Locking the folder leaves no lock file in it.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	content, err := text.ReadFile(path, maxFile)
	if err != nil {
		return err
	}
	current, err := parse(content)
	if err != nil || !takeTokens(current, lent, refreshed) {
		return err
	}
	data, err := json.MarshalIndent(current, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o600)
}

func readObject(root *os.Root, name string) Object {
	data, err := read(root, name)
	if err != nil {
		return nil
	}
	object, _ := parse(string(data))
	return object
}

// takeTokens copies refreshed tokens into current, and reports whether there were any.
// An entry whose tokens are no longer the ones that were lent is newer, and stays.
func takeTokens(current, lent, refreshed Object) (changed bool) {
	newer := false
	for key, old := range lent {
		if entry, ok := old.(Object); ok {
			now, _ := current[key].(Object)
			fresh, _ := refreshed[key].(Object)
			changed = takeTokens(now, entry, fresh) || changed
		} else if isToken(key, old) && current[key] != old {
			newer = true
		}
	}
	if newer {
		return changed
	}
	for key, old := range lent {
		if fresh := refreshed[key]; isToken(key, old) && isToken(key, fresh) && fresh != old {
			current[key], changed = fresh, true
		}
	}
	return changed
}

// isToken is strict, because login files can also name commands to run and servers to trust.
func isToken(key string, value any) bool {
	key = strings.ToLower(key)
	named := key == "access" || strings.HasSuffix(key, "token") || strings.HasSuffix(key, "refresh") || strings.Contains(key, "expir")
	switch v := value.(type) {
	case json.Number:
		return named
	case string:
		return named && v != "" && !strings.ContainsAny(v[:1], "!$")
	default:
		return false
	}
}
