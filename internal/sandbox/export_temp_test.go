package sandbox

import "testing"

// ImitateUserFolders gives this system the folders that macOS keeps for a user, until the test ends.
func ImitateUserFolders(t *testing.T, folders ...string) {
	t.Helper()
	usual := userFolders
	userFolders = func() []string { return folders }
	t.Cleanup(func() { userFolders = usual })
}
