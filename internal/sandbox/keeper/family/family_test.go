package family

import (
	"slices"
	"testing"
)

func TestMembersAreKnownAcrossTables(t *testing.T) {
	// Each process is its id, parent, group, session and start.
	keeper, stranger := Process{10, 5, 10, 10, 1}, Process{5, 1, 5, 5, 0}
	shell := Process{20, 10, 20, 10, 2}
	for name, c := range map[string]struct {
		tables [][]Process
		want   []int
	}{
		"a child that is listed before its parent":  {[][]Process{{{3, 20, 3, 3, 3}, shell}}, []int{3, 20}},
		"an orphan in the keeper's session":         {[][]Process{{{30, 1, 30, 10, 3}}}, []int{30}},
		"an orphan that was seen before it left":    {[][]Process{{shell}, {{20, 1, 20, 20, 2}}}, []int{20}},
		"an unseen orphan in a member's session":    {[][]Process{{shell}, {{30, 1, 30, 20, 3}}, {{31, 1, 31, 20, 4}}}, []int{31}},
		"another process with a member's id":        {[][]Process{{shell}, {{20, 1, 20, 20, 9}, {30, 20, 20, 20, 9}}}, nil},
		"a session that takes an id which was free": {[][]Process{{shell}, {}, {{30, 1, 20, 20, 9}}}, nil},
	} {
		var f Family
		var got []int
		for _, table := range c.tables {
			got = f.Update(append(table, keeper, stranger), keeper.ID)
		}
		slices.Sort(got)
		if got = slices.DeleteFunc(got, func(id int) bool { return id == keeper.ID }); !slices.Equal(got, c.want) {
			t.Errorf("%s: the members are %v, want %v", name, got, c.want)
		}
	}
}
