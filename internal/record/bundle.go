package record

// The files of a bundle, which is the folder that holds one run's evidence.
const (
	RequestFile = "request.json"
	ResultFile  = "result.json"
	PromptFile  = "prompt.txt"
	AnswerFile  = "answer.txt"
	EventsFile  = "events.jsonl"
	StdoutFile  = "stdout.log"
	StderrFile  = "stderr.log"
	LaunchFile  = "launch.json"
	HashesFile  = "hashes.json"
	PatchDir    = "patch"
	KeptDir     = "kept"
	ChecksDir   = "checks"
	AttemptsDir = "attempts"
	// HandoversDir has a numbered folder for each engine that gave way to a fallback, with its prompt and its raw output.
	HandoversDir = "handovers"
	// TestDiffFile is in ChecksDir.
	TestDiffFile = "test-edits.diff"
)

// ExportLabel is the label that holds the name of a run's export.
const ExportLabel = "export"

// Export is the store's note of a bundle that a front wrote outside it, where a delegate or a user can reach it.
type Export struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
	// Status is set only in notes from the first release, whose exports could be judged more strictly than their runs.
	Status Status `json:"status,omitempty"`
}
