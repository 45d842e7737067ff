package record

// KeptKind says where a delegate left a piece of work that is not in its patch.
type KeptKind string

// The places where work can be left.
const (
	KeptFile     KeptKind = "ignored_file"
	KeptCommits  KeptKind = "commits"
	KeptStash    KeptKind = "stash"
	KeptWorktree KeptKind = "worktree"
)

// Kept is a piece of the delegate's work that the bundle holds beside the patch.
type Kept struct {
	Kind KeptKind `json:"kind"`
	// Name is a file's path, a branch or tag, a stash's message, or a worktree's name.
	Name string `json:"name"`
	// Repository is the path of the submodule or nested repository that held it. It is empty for the project's own.
	Repository string `json:"repository,omitempty"`
	// File is the path of the copy of a file, or of a diff of the other kinds.
	File string `json:"file"`
}

// Label names the piece for a reader.
func (k Kept) Label() string {
	label := k.Name
	switch k.Kind {
	case KeptFile:
		label = "ignored file " + k.Name
	case KeptCommits:
		label = "commits on " + k.Name
	case KeptStash:
		label = `stash "` + k.Name + `"`
	case KeptWorktree:
		label = "worktree " + k.Name
	}
	if k.Repository != "" {
		label += " in " + k.Repository
	}
	return label
}

// Pin is the move of a submodule from one commit to another.
type Pin struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}
