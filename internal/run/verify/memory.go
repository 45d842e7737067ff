package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/filelock"
)

// memoryLife is how long a base pass is remembered. Tests can depend on the date, and on things that no fingerprint sees.
const memoryLife = 24 * time.Hour

// memory is the file that remembers the base pass for one tree, list of checks, environment and toolchain.
// It is empty where nothing may be remembered.
type memory string

// remembered is what that file holds.
type remembered struct {
	Baseline baseline
	// Logs has the checks' output, by the name of its file.
	Logs map[string][]byte
}

func (v *Verifier) newMemory(tree string) memory {
	key := sha256.New()
	if v.Site.ChecksReachServices() {
		// A service on the user's network can change without a sign, so only the runs of one race or team share such a pass.
		if v.Group == "" {
			return ""
		}
		fmt.Fprintln(key, v.Group)
	}
	var commands []string
	for _, c := range v.Plan.Checks {
		commands = append(commands, c.Command)
		fmt.Fprintf(key, "%q in %q\n", c.Command, c.Dir)
	}
	fmt.Fprintf(key, "%s %s %q", tree, v.Site.CheckFingerprint(commands), v.Site.Settings.Checks.Reports)
	return memory(filepath.Join(v.memoryDir(), hex.EncodeToString(key.Sum(nil)[:16])))
}

func (v *Verifier) memoryDir() string {
	return filepath.Join(v.Ledger.Cache.Project(v.Site.Project.Root).Caches(), "bases")
}

// baseLock is the memory whose lock the runs on this base take turns with. It is known before the tests' variables are.
func (v *Verifier) baseLock() memory {
	plain := Verifier{Setup: v.Setup}
	plain.Site.TestVariables = nil
	return plain.newMemory(v.base.tree)
}

// lock lets one run at a time work on this base pass. If it has to wait, it first calls waiting, which may be nil.
func (m memory) lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	if m == "" {
		return func() {}, nil
	}
	lock, err := filelock.Exclusive(ctx, string(m)+".lock", waiting)
	if err != nil {
		return nil, fmt.Errorf("wait for another run's base pass: %w", err)
	}
	return func() { lock.Close() }, nil
}

// recallBase returns the remembered base pass, with its logs put into this run's bundle, or else a zero one.
func (v *Verifier) recallBase() baseline { return v.recallBeyond(baseline{}) }

// recallBeyond is recallBase for a run that knows something already. It returns a zero pass unless more is remembered.
func (v *Verifier) recallBeyond(known baseline) baseline {
	info, err := os.Stat(string(v.base.memory))
	if err != nil || time.Since(info.ModTime()) > memoryLife {
		return baseline{}
	}
	more, err := v.base.memory.read(filepath.Join(v.Bundle, record.ChecksDir), known)
	if err != nil {
		slog.Debug("the remembered base pass cannot be used", "error", err)
		return baseline{}
	}
	return more
}

func (m memory) read(logs string, known baseline) (baseline, error) {
	data, err := os.ReadFile(string(m))
	if err != nil {
		return baseline{}, err
	}
	var kept remembered
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&kept); err != nil {
		return baseline{}, err
	}
	if known.Rounds > 0 && kept.Baseline.Confirmed <= known.Confirmed {
		return baseline{}, nil
	}
	if err := os.MkdirAll(logs, 0o700); err != nil {
		return baseline{}, err
	}
	for _, trials := range kept.Baseline.Checks {
		for i := range trials {
			ran := &trials[i].Check
			name := filepath.Base(ran.Log)
			ran.Log = filepath.Join(logs, name)
			ran.Remembered = true
			if err := os.WriteFile(ran.Log, kept.Logs[name], 0o600); err != nil {
				return baseline{}, err
			}
		}
	}
	return kept.Baseline, nil
}

// rememberBase keeps a base pass in which every check ran to its end. If that fails, a later run only has to repeat the pass.
func (v *Verifier) rememberBase(known baseline) {
	if v.base.memory == "" || known.isCutShort() || len(known.Checks) < len(v.Plan.Checks) {
		return
	}
	if err := v.base.memory.write(known); err != nil {
		slog.Debug("the base pass cannot be remembered", "error", err)
	}
	v.base.memory.forgetOld()
}

func (m memory) write(known baseline) error {
	kept := remembered{Baseline: known, Logs: map[string][]byte{}}
	for _, trial := range slices.Concat(known.Checks...) {
		log, err := os.ReadFile(trial.Check.Log)
		if err != nil {
			return err
		}
		kept.Logs[filepath.Base(trial.Check.Log)] = log
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(kept); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(string(m), data.Bytes(), 0o600)
}

// forgetOld removes the project's passes that are past their life.
func (m memory) forgetOld() {
	dir := filepath.Dir(string(m))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > memoryLife {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
