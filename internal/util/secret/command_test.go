package secret

import "testing"

func TestMaskCommand(t *testing.T) {
	environ := []string{"DEPLOY_TOKEN=q8Zr2mVx7Lp4Tn6Kw9Yb"}
	for command, want := range map[string]string{
		"npm test -- --grep token":               "npm test -- --grep token",
		"deploy q8Zr2mVx7Lp4Tn6Kw9Yb":            "deploy <redacted>",
		"DB_PASSWORD='a b!' make":                "DB_PASSWORD=<redacted> make",
		"login --password hunter2 --user me":     "login --password <redacted> --user me",
		`login --api-key="x y"; ls`:              "login --api-key=<redacted>; ls",
		"curl -u me:hunter2 localhost":           "curl -u me:<redacted> localhost",
		"psql postgres://me:hunter2@localhost/d": "psql postgres://me:<redacted>@localhost/d",
	} {
		if got := MaskCommand(command, environ); got != want {
			t.Errorf("%q became %q, want %q", command, got, want)
		}
	}
}
