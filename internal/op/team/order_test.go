package team

import (
	"slices"
	"strings"
	"testing"
)

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"", "a", false},
		{"a b", "b c", true},
		{"dir/a", "dir/b", false},
		{"dir", "dir/sub/a", true},
		{"dir", "dir.go dir2/a", false},
	} {
		a := strings.Fields(c.a)
		b := strings.Fields(c.b)
		if overlap(a, b) != c.want || overlap(b, a) != c.want {
			t.Errorf("%q and %q: want %v both ways", a, b, c.want)
		}
	}
}

func TestAncestorsListsEachNeedOnce(t *testing.T) {
	needing := func(id string, needs ...*member) *member {
		m := &member{needs: needs}
		m.task.ID = id
		return m
	}
	base := needing("base")
	left := needing("left", base)
	right := needing("right", base)
	for want, members := range map[string][]*member{
		"":                    nil,
		"base left":           {left},
		"base left right":     {left, right},
		"base left right top": {needing("top", left, right)},
	} {
		got := ids(ancestors(members))
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
