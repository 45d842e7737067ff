package edits

// renaming is what the code has renamed.
type renaming struct{}

func (renaming) apply(_, content string) string { return content }

func (renaming) follow(_, before, _ string) string { return before }
