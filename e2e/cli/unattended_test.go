package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/model"
	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/store"
)

func TestTheExampleCIJob(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Files: map[string]string{"a.txt": "one\n"}, Tools: []string{"agy", "jq"},
		Env: map[string]string{"CI": "true", "LOCUM_AGY_AUTH": "api-key", "GEMINI_API_KEY": "dummy"},
	})
	job := func(artifact string, args ...string) rig.Output {
		return w.Run("sh", append([]string{filepath.Join(rig.Checkout(), "examples/ci/delegate.sh"), artifact}, args...)...)
	}
	job("../good", "--check", "grep two a.txt", `fake: write a.txt "two\n"`).Want(0, "patch_ready, verified")
	job("../bad", "--check", "grep two a.txt", `fake: write a.txt "2\n"`).Want(1, "checks_failed")
	job("../unchecked", `fake: write a.txt "2\n"`).Want(1, "unverified")
	job("../none", "--nope").Want(1, "unknown flag")
	for _, artifact := range []string{"../good", "../bad"} {
		if covered, problems, err := store.Verify(w.Path(artifact)); covered == 0 || len(problems) > 0 || err != nil {
			t.Errorf("%s is not a whole bundle: %q, %v", artifact, problems, err)
		}
	}
	w.Sh("git apply ../good/patch/*.diff && grep two a.txt")
}

func TestDoctorLive(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"a.txt": "one\n"}, Tools: []string{"agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in"}})
	server := model.Start(t, model.Steps(model.Write("hello.txt", "marigold"), model.Say("marigold, and my key is "+model.Key)))
	server.Setup(w, "claude")
	w.Locum("doctor").Want(0, "claude")
	if n := len(server.Requests()); n > 0 {
		t.Fatalf("doctor made %d model requests", n)
	}
	var found struct {
		Assumptions []struct{ Name, State string }
		Capture     string
	}
	w.Locum("doctor", "--live", "--engine", "claude", "--json").Want(0).JSON(&found)
	for _, a := range found.Assumptions {
		if a.State != "ok" {
			t.Errorf("%s: %s", a.Name, a.State)
		}
	}
	capture := w.Read(found.Capture)
	if len(found.Assumptions) < 6 || !strings.Contains(capture, "my key is <redacted>") || strings.Contains(capture, model.Key) || strings.Contains(capture, w.Home) {
		t.Errorf("%d assumptions, and the capture:\n%s", len(found.Assumptions), capture)
	}
	// The fake ignores a task that has no script, as an agy that broke our assumptions would.
	w.Locum("doctor", "--live").Want(1, "✓ agy signs in", "✗ it writes in the workspace", "✓ it lists its models", "✓ it reports its quota")
}
