package record

// Tests says how a patch changed the outcomes of the project's tests. Each list holds sorted names.
type Tests struct {
	// Passed counts the tests that pass with the patch.
	Passed int `json:"passed"`
	// Fixed failed on the base, and pass now. StillFailing failed there, and fail now.
	Fixed        []string `json:"fixed"`
	StillFailing []string `json:"still_failing"`
	// Broken passed on the base or are new, and now fail, do not build, or are not run.
	Broken []string `json:"broken"`
	// Changed are the user's own tests that the patch removes or skips, or that pass only as it has edited them.
	Changed []string `json:"changed"`
	Added   []string `json:"added"`
	Skipped []string `json:"skipped"`
	// Flaky both failed and passed with the patch.
	Flaky []string `json:"flaky"`
	// Proving are the added tests that fail without the patch's code.
	// ProvingByBuild are those of them that only fail to build without it, which is weaker evidence.
	Proving        []string `json:"proving"`
	ProvingByBuild []string `json:"proving_by_build"`
	// Unknown counts the passing tests about which the base said nothing, as when it did not build.
	Unknown int `json:"unknown_on_base"`
	// Failures have the runners' own words about the first failures. What the patch broke comes first.
	Failures []Failure `json:"failures"`
}

// Failure is a test, or a suite, that fails.
type Failure struct {
	Name string `json:"name"`
	Cause
	// Pass is OriginalPass for a test that fails only as the user wrote it, and otherwise PatchedPass.
	Pass Pass `json:"pass"`
	// Older is true when it also failed on the base.
	Older bool `json:"older,omitempty"`
	// Wanted is true when a repair should mend it: the patch broke it, or was meant to fix it.
	Wanted bool `json:"wanted,omitempty"`
}
