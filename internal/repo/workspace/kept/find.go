package kept

import (
	"slices"
	"strings"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
)

const (
	stashRef = "refs/stash"
	stashLog = "logs/refs/stash"
	// sparePrefix starts the branches for work that had no name, or whose name the project uses.
	sparePrefix = "refs/heads/kept/"
)

// leads are the places in a used .git that may hold work. Finding them starts no process.
type leads struct {
	pieces []piece
	// worktrees maps the names of the linked worktrees to their folders.
	worktrees map[string]string
	refs      map[string]string
	// known are commits that are not to be kept: HEAD, whose work is in the tree, and what was fetched.
	known []string
}

func findLeads(repo *gitcopy.Repo, used *gitcopy.Used) leads {
	found := leads{refs: used.Refs()}
	head := used.Head("HEAD", found.refs)
	if head != "" {
		found.known = append(found.known, head)
	}
	base := gitcopy.ParseRefs(repo.Files["packed-refs"])
	var moved []string
	for ref, tip := range found.refs {
		if tip != base[ref] && tip != head && ref != stashRef {
			moved = append(moved, ref)
		}
	}
	slices.Sort(moved)
	for _, ref := range moved {
		if strings.HasPrefix(ref, "refs/remotes/") {
			found.known = append(found.known, found.refs[ref])
			continue
		}
		name := strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "heads/")
		found.add(record.KeptCommits, name, ref, found.refs[ref])
	}
	found.addStashes(used)
	found.addDetached(used)
	found.worktrees = used.Worktrees()
	return found
}

// add notes a commit, unless it already has another name.
func (l *leads) add(kind record.KeptKind, name, ref, tip string) {
	if !slices.ContainsFunc(l.pieces, func(p piece) bool { return p.Tip == tip }) {
		l.pieces = append(l.pieces, piece{Kept: record.Kept{Kind: kind, Name: name}, Ref: ref, Tip: tip})
	}
}

// addStashes notes every stash, oldest first.
func (l *leads) addStashes(used *gitcopy.Used) {
	for _, entry := range readLog(used, stashLog) {
		l.add(record.KeptStash, entry.message, stashRef, entry.to)
	}
	if tip := l.refs[stashRef]; tip != "" {
		l.add(record.KeptStash, "without a message", stashRef, tip)
	}
}

// addDetached notes each detached HEAD that the delegate switched away from.
func (l *leads) addDetached(used *gitcopy.Used) {
	for _, entry := range readLog(used, "logs/HEAD") {
		if strings.HasPrefix(entry.message, "checkout: moving from "+entry.from+" ") {
			l.add(record.KeptCommits, "a detached HEAD", sparePrefix+entry.from[:8], entry.from)
		}
	}
}

// logEntry is one line of a reflog.
type logEntry struct{ from, to, message string }

func readLog(used *gitcopy.Used, name string) []logEntry {
	var entries []logEntry
	for line := range strings.Lines(used.Text(name)) {
		facts, message, _ := strings.Cut(strings.TrimSpace(line), "\t")
		fields := strings.Fields(facts)
		if len(fields) >= 2 && used.IsID(fields[0]) && used.IsID(fields[1]) {
			entries = append(entries, logEntry{from: fields[0], to: fields[1], message: message})
		}
	}
	return entries
}
