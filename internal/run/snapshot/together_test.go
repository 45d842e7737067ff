package snapshot

import (
	"sync"
	"testing"
	"testing/synctest"
)

// copyTogether has a host and two guests report their fingerprints, one for each try, and returns how many tries each made.
// A partner whose list has run out leaves.
func copyTogether(t *testing.T, fingerprints [3][]string) (tries [3]int, differ bool) {
	host, guests := Together(2)
	var all sync.WaitGroup
	for i, p := range append([]*Partner{host}, guests...) {
		all.Go(func() {
			defer p.Leave()
			for _, fingerprint := range fingerprints[i] {
				tries[i]++
				if again, err := p.agree(t.Context(), fingerprint); err != nil || !again {
					return
				}
			}
		})
	}
	all.Wait()
	return tries, host.Differ()
}

func TestPartnersCopyUntilTheyAgree(t *testing.T) {
	steady := []string{"a", "a", "a", "a", "a"}
	for name, c := range map[string]struct {
		fingerprints [3][]string
		tries        [3]int
		differ       bool
	}{
		"a project at rest":            {[3][]string{steady, steady, steady}, [3]int{1, 1, 1}, false},
		"an edit during the first try": {[3][]string{{"a", "b", "b"}, {"b", "b", "b"}, {"a", "b", "b"}}, [3]int{2, 2, 2}, false},
		"a guest that never copies":    {[3][]string{steady, nil, steady}, [3]int{1, 0, 1}, false},
		"a host that never copies":     {[3][]string{nil, steady, steady}, [3]int{0, 1, 1}, false},
		"a project that never rests":   {[3][]string{steady, steady, {"b", "c", "d", "e", "f"}}, [3]int{4, 4, 4}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			if tries, differ := copyTogether(t, c.fingerprints); tries != c.tries || differ != c.differ {
				t.Errorf("%s: got the tries %v and differ %t", name, tries, differ)
			}
		})
	}
}
