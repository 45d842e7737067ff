package rig

import (
	"os"
	"testing"
)

// UnderEachEnforcer makes t parallel, and runs test in a new world under each enforcer.
func UnderEachEnforcer(t *testing.T, o Options, test func(*testing.T, *World)) {
	t.Helper()
	eachEnforcersOptions(t, o, func(t *testing.T, o Options) { test(t, New(t, o)) })
}

// Everywhere is UnderEachEnforcer for each of the users of AsEachUser.
func Everywhere(t *testing.T, o Options, test func(*testing.T, *World)) {
	t.Helper()
	eachEnforcersOptions(t, o, func(t *testing.T, o Options) { AsEachUser(t, o, test) })
}

func eachEnforcersOptions(t *testing.T, o Options, test func(*testing.T, Options)) {
	t.Helper()
	t.Parallel()
	EachEnforcer(t, func(t *testing.T, enforcer string) {
		own := o
		own.Enforcer = enforcer
		test(t, own)
	})
}

// AsEachUser runs test as an unprivileged user and, if this one is root, as root too.
// The unprivileged user has the Landlock of Ubuntu 24.04, as most do.
func AsEachUser(t *testing.T, o Options, test func(*testing.T, *World)) {
	t.Helper()
	users := map[string]bool{"unprivileged": true}
	if os.Getuid() == 0 {
		users["root"] = false
	}
	for name, unprivileged := range users {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := o
			o.Unprivileged = unprivileged
			w := New(t, o)
			if unprivileged {
				w.Env["LOCUM_LANDLOCK_ABI"] = "4"
			}
			test(t, w)
		})
	}
}
