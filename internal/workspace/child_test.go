package workspace_test

const childVariable = "WORKSPACE_TEST_CHILD"

func child(string) int { return 0 }
