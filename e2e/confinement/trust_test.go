package confinement_test

import (
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/record"
)

func TestAProjectsChecksGetTheNetworkOnlyOnceTrusted(t *testing.T) {
	t.Parallel()
	rig.EachEnforcer(t, func(t *testing.T, enforcer string) {
		project := files{"a.txt": "a\n", ".locum/config.yaml": "checks: {network: host}\n"}
		w := rig.New(t, rig.Options{Enforcer: enforcer, Files: project})
		port, requests := newService(t)
		check := request(port, "/")
		w.WantWarning(delegate(w, record.ChecksFailed, "echo b > a.txt", "--check", check), "locum trust")
		if requests.Load() != 0 {
			t.Error("the service was reached")
		}

		w.Locum("trust", "--yes").Want(0, "checks.network")
		passes(w, "echo b > a.txt", "a.txt", "--check", check)

		// The user's own setting outranks even a trusted project's.
		w.Write(w.Home+"/.config/locum/config.yaml", "network: private\n")
		delegate(w, record.ChecksFailed, "echo b > a.txt", "--check", check)
	})
}
