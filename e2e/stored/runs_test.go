package stored_test

// These are the ids of the stored runs. A run that wrote one file named it after itself.
const (
	// The run verified passed its check and is not applied.
	verified = "2d7esrs6"
	// The run failed wrote a file that the check refuses.
	failed = "zcufpsbu"
	// The run repaired is an agy run that passed at its second attempt.
	repaired = "ktradjxu"
	// The run earlier wrote turn.txt and draft.txt.
	earlier = "57s2d7qp"
	// The run later continued earlier, deleted draft.txt, and was applied afterwards.
	later = "7qvl75cc"
	// The run selfApplied was started with --apply.
	selfApplied = "oqv6rl64"
	// The run unchecked was started with --no-check.
	unchecked = "czotzvql"
	// The run stacked was started --on a run that was then applied and discarded.
	stacked = "232hjtyu"
	// The run scribe played the user's own role.
	scribe = "jcg74b5p"
	// The run planner planned a team.
	planner = "na2iougm"
	// The run left is a task of that team, with no check of its own.
	left = "st557j6p"
	// The run right is the team's other task.
	right = "cdemimay"
	// The run combined is the team's whole patch.
	combined = "t3rxgrus"
	// The run review reviewed the team's patch, and is kept out of lists.
	review = "4peheyqg"
	// The run exported came from agy-delegate, with a required check.
	exported = "jw7ubrjs"
	// The run suspected came from agy-delegate, whose bundle alone says fallback_suspected.
	suspected = "rkirrthk"
	// The run skipped came from agy-delegate, with no verification command.
	skipped = "d22drmg3"
	// The run recovered lost its supervisor, and was looked at afterwards.
	recovered = "v6o56tox"
	// The run unrecovered lost its supervisor, and its work is still only in its workspace.
	unrecovered = "hp35oa7s"
)

// state is what a run's JSON says about how it ended.
type state struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	Verified  bool   `json:"verified"`
	AppliedAt string `json:"applied_at"`
}

// listed is what the released locum says of its runs, newest first.
var listed = []state{
	{ID: unrecovered, Status: "interrupted"},
	{ID: recovered, Status: "interrupted"},
	{ID: skipped, Status: "patch_ready"},
	{ID: suspected, Status: "patch_ready", Verified: true},
	{ID: exported, Status: "patch_ready", Verified: true},
	{ID: combined, Status: "patch_ready", Verified: true},
	{ID: right, Status: "patch_ready"},
	{ID: left, Status: "patch_ready"},
	{ID: planner, Status: "success"},
	{ID: scribe, Status: "patch_ready", Verified: true},
	{ID: stacked, Status: "patch_ready", Verified: true},
	{ID: unchecked, Status: "patch_ready"},
	{ID: selfApplied, Status: "patch_ready", Verified: true, AppliedAt: "2027-01-02T06:48:11.334933393Z"},
	{ID: later, Status: "patch_ready", Verified: true, AppliedAt: "2027-01-02T06:48:11.287081303Z"},
	{ID: earlier, Status: "patch_ready", Verified: true},
	{ID: repaired, Status: "patch_ready", Verified: true},
	{ID: failed, Status: "checks_failed"},
	{ID: verified, Status: "patch_ready", Verified: true},
}
