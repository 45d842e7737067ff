package record

// GroupKind says how several runs belong together.
type GroupKind string

// The kinds of group.
const (
	Race GroupKind = "race"
	Team GroupKind = "team"
)

// GroupFile is the file in a lead's bundle in which the race or team keeps how it stands.
const GroupFile = "group.json"

// Lead is the part of a result that only the lead of a race or a team has.
// A lead is a hidden run without a delegate or a patch. It lives as long as its group, and its id stands for the group.
type Lead struct {
	Kind GroupKind `json:"kind"`
	// Background is true when no command was waiting for the group.
	Background bool `json:"background,omitempty"`
	// Members are the runs that the group has started. Those of a race are best first.
	Members []string `json:"members"`
	// Outcome is the run that has the group's patch: the winner, or the combined run. It is empty if there is none.
	Outcome string `json:"outcome,omitempty"`
}

// IsLast reports whether "last" stands for the whole group while that is going, and not for its newest run.
func (l Lead) IsLast() bool { return l.Kind == Race || l.Background }
