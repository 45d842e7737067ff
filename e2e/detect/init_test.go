package detect_test

import (
	"slices"
	"testing"

	"github.com/locum/locum/e2e/rig"
	"github.com/locum/locum/internal/op/setup"
	"github.com/locum/locum/internal/record"
)

func TestInitSavesWhatAProjectBelowLacksOneThingAfterAnother(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"python3"}, Files: files{
		"x.py": pythonCode, "test_x.py": pythonTest, ".gitignore": "*.conf\n",
		"api/setup.py": "", "api/x.py": pythonCode,
		"api/test_x.py": pythonTest + "    def test_settings(self):\n        open(open('first.conf').read()).close()\n",
	}})
	w.Write("api/first.conf", "second.conf")
	w.Write("api/second.conf", "")
	w.Write("api/unused.conf", "")
	w.Locum("init").Want(1, "1 passed, 1 failed, 0 skipped", "test_settings", "include: api/first.conf", "Not ready")

	var report setup.Report
	w.Locum("init", "--yes", "--json").Want(0).JSON(&report)
	saved := []record.Need{{Kind: setup.IgnoredFile, Name: "api/first.conf"}, {Kind: setup.IgnoredFile, Name: "api/second.conf"}}
	if !slices.Equal(report.Saved, saved) {
		t.Errorf("saved: %+v", report.Saved)
	}
	want(w, "echo '# Two.' >>api/x.py", record.PatchReady, true)
	if r := want(w, "echo '# Two.' >>x.py", record.PatchReady, true); !r.Passes[0].Remembered {
		t.Errorf("the base pass of the root's own check was not remembered: %+v", r.Passes)
	}
}

func TestInitCountsTestsAndNamesWhatIsNotInstalled(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"python3"}, Files: files{
		"x.py": pythonCode,
		"test_x.py": pythonTest + "    def test_plot(self):\n        import absent_plots\n" +
			"    @unittest.skip('slow')\n    def test_slow(self): pass\n",
	}})
	w.Locum("init", "--yes").Want(1, "1 passed, 1 failed, 1 skipped", "the Python module absent_plots", "Install what is missing")
	if w.Exists(w.Home + "/.config/locum/config.yaml") {
		t.Error("settings were saved, though none could help")
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Tools: []string{"make", "npm"}, Files: files{
		"Makefile": passingMake, ".github/workflows/ci.yml": "jobs: [\n", "web/package.json": `{"scripts": `, "web/a.js": "",
	}})
	w.Locum("init").Want(0, ".github/workflows/ci.yml", "web/package.json")
	r := want(w, "echo // >web/a.js", record.PatchReady, false)
	w.WantWarning(r, ".github/workflows/ci.yml")
	w.WantWarning(r, "web/package.json")
}
