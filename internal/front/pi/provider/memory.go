package provider

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/locum/locum/internal/util/dirs"
)

// The files in a thread's folder. agy can reach only its state.
const (
	memoryFile = "memory.json"
	lockFile   = "lock"
	stateDir   = "state"
)

// memory says how much of Pi's transcript an agy conversation holds.
type memory struct {
	Conversation string `json:"conversation"`
	// Count messages, which have this Hash, may have reached agy.
	Count int    `json:"count"`
	Hash  string `json:"hash"`
	// ReplyID and ReplyHash identify the message that answered them, if one was finished.
	ReplyID   string `json:"reply_id,omitempty"`
	ReplyHash string `json:"reply_hash,omitempty"`
	// From is the first message that agy may not have.
	From int `json:"from"`
	// Briefing is the hash of the instructions that agy was last given.
	Briefing string `json:"briefing"`
}

// continues reports whether messages carry the conversation on.
// After a rewind, a regeneration or a compaction they do not: agy would remember what Pi has dropped.
func (m memory) continues(messages []message) bool {
	if m.Conversation == "" || min(m.Count, m.From) < 0 || m.Count > len(messages) || m.From >= len(messages) || hashMessages(messages[:m.Count]) != m.Hash {
		return false
	}
	if m.ReplyID == "" {
		return true
	}
	return m.Count < len(messages) && messages[m.Count].ResponseID == m.ReplyID && hash(messages[m.Count].Content.text("")) == m.ReplyHash
}

// recall reads a thread's memory. A damaged one only means that the transcript is sent again.
func recall(folder string) memory {
	var m memory
	if data, err := os.ReadFile(filepath.Join(folder, memoryFile)); err != nil || json.Unmarshal(data, &m) != nil {
		return memory{}
	}
	return m
}

// save does not sync, since it is on the path of every tool call. If it fails, no older memory is left to mislead.
func (m memory) save(folder string) {
	path := filepath.Join(folder, memoryFile)
	if data, err := json.Marshal(m); err != nil || overwrite(path, data) != nil {
		_ = os.Remove(path)
	}
}

// overwrite does not empty the file first, at which ext4 would flush it.
func overwrite(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Truncate(int64(len(data))), f.Close())
}

// claim makes a thread's folder and locks it. The lock is nil when another Pi holds it.
func claim(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, lockFile))
	if held, err := lock.TryLock(); !held {
		return nil, err
	}
	return lock, nil
}

// keptThreads bounds the conversations on disk. Any other is rebuilt from Pi's transcript when it is needed.
const keptThreads = 50

// prune removes the conversations that were used longest ago.
func prune(parent string) {
	entries, _ := os.ReadDir(parent) // there may be none yet
	if len(entries) <= keptThreads {
		return
	}
	used := map[string]time.Time{}
	for _, e := range entries {
		if info, err := os.Stat(filepath.Join(parent, e.Name(), memoryFile)); err == nil {
			used[e.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return used[b.Name()].Compare(used[a.Name()]) })
	for _, e := range entries[keptThreads:] {
		folder := filepath.Join(parent, e.Name())
		if lock, _ := claim(folder); lock != nil {
			_ = dirs.Remove(folder) // the next Pi tries again
			_ = lock.Close()
		}
	}
}
