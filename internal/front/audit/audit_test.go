package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/run"
)

const launch = "locum agy-delegate --launch-agy --task t"

func TestShell(t *testing.T) {
	for want, lines := range map[[2]bool][]string{
		{true, false}: {
			launch, "cd sub && A=1 timeout 600 /opt/bin/locum -C . --json run 'fix > it' 2>&1 | tee /tmp/log", "locum continue last",
			`python3 plugins/agy/scripts/agy_delegate.py --timeout-seconds "$T" --launch`, "agy -p hello", `bash -lc "` + launch + `"`,
			"out=$(" + launch + ")", "L=/bin/locum; $L run t", "f=$(mktemp); cat >\"$f\" <<'E'\nrm -r x > y\nE\n" + launch,
			launch + " > report.md 2> err.log",
			"cd /tmp && echo t > task.md; " + launch, launch + " && git apply .claude/agy/runs/r/diff.patch",
		},
		{false, false}: {
			"echo " + launch, "grep -r ' --launch-agy' .", "# " + launch, "cat <<E\n" + launch + "\nE", "locum agy-delegate --task t",
			launch + " --dry-run", "locum agy-delegate --task 'say --launch-agy'", "locum run --help", "agy --version", "which agy", "ls /bin/agy",
			"command -v agy locum", "cat plugins/agy/scripts/agy_delegate.py", "locum apply last", "git diff >/dev/null 2>&1", "sed -n 1p a",
			"git apply --check p", "cp a /tmp/b", `python3 -c 'print(open("a").read())'`, "perl -Mstrict -e 1", "git checkout -b x", "ls | tee",
		},
		{false, true}: {
			"echo x > a", "echo x >>/tmp/project/a", "cat > a <<E\nx\nE", "sed -i s/a/b/ a", "sed -Ei.bak s/a/b/ a", "perl -pi -e s/a/b/ a", "echo x | tee -a a",
			"mv a b", "cp /tmp/x a", "rm a", "git apply /tmp/p", "patch -p1 < /tmp/p", "git checkout -- a", "sh -c 'echo x > a'", "echo x &> $OUT",
			"python3 - <<E\nopen('a', 'w').write('x')\nE", `node -e 'fs.writeFileSync("a", "x")'`, "ls | xargs sed -i s/a/b/", "{ echo x; } > a",
			`find . -exec sed -i s/a/b/ {} \;`, "dd of=a", "gofmt -w .", "locum run --command 'sed -i s/a/b/ a' --apply", "echo 'unclosed > a",
			strings.Repeat("(", 100_000), "(cd /tmp && ls); echo > a", "x=$(cd /tmp; pwd); rm a", "sh -c 'cd /tmp'; rm a", "cd /tmp; cd -; rm a",
			"pushd /tmp; popd; rm a", "cd /tmp; rm ~/project/a", "rm .claude/agy/runs/../../../a",
		},
		{true, true}: {launch + " || echo x > a"},
	} {
		for _, line := range lines {
			if got := inspect(line, "/tmp/project"); [2]bool{got.delegates, got.edit != ""} != want {
				t.Errorf("%.100q: %+v", line, got)
			}
		}
	}
}

func quote(s string) string {
	data, _ := json.Marshal(s) // a string always encodes
	return string(data)
}

func uses(blocks ...string) string {
	return `{"message":{"content":[` + strings.Join(blocks, ",") + `]},"type":"assistant","timestamp":"2027-01-02T00:00:00Z"}` + "\n"
}

func tool(name, input string) string {
	return fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%[1]q,"input":%s}`, name, input)
}

func bash(line string) string { return tool("Bash", `{"command":`+quote(line)+`}`) }

func answer(id, content string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"content":%s,"type":"tool_result","tool_use_id":%q}]}}`+"\n", quote(content), id)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTranscripts(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my café")
	for name, status := range map[string]string{"patch": "patch_ready", "review": "success", "failed": "timeout", "old": "patch_ready"} {
		write(t, filepath.Join(dir, name, "result.json"), `{"agy_launched": true, "status": "`+status+`"}`)
	}
	write(t, dir+"/old/run-lease.json", `{"started_at": "2027-01-01T00:00:00.000000+00:00"}`)
	write(t, dir+"/validated/result.json", `{"agy_launched": false, "status": "success"}`)
	bundle := func(name string) string { return answer("Bash", "Bundle: "+dir+"/"+name+"\nRole: coder") }
	call, read := uses(bash(launch)), uses(tool("Read", `{"file_path":"/p/a"}`))
	const genuine, fallback = "real", "fallback_suspected"
	for name, c := range map[string]struct{ rows, subagent, class, problem, evidence string }{
		"delegated":      {call + bundle("patch"), "", genuine, "", "line 1: agy command via Bash"},
		"saved":          {"\ufeff" + strings.ReplaceAll("\n"+call+bundle("patch"), "\n", "\r\n"), "", genuine, "", "line 2: agy command via Bash"},
		"flat":           {`{"arguments":{"command":"agy -p x"}}` + "\n" + `{"bundle_path": ` + quote(dir+"/patch") + "}", "", genuine, "", "line 1: agy command via unknown"},
		"cut short":      {call + bundle("patch") + `{"a":"b`, "", genuine, "", "line 3: invalid json"},
		"in prose":       {call + bundle("patch") + bundle("patch. It passed"), "", genuine, "", ""},
		"long line":      {call + answer("Bash", strings.Repeat("x", window+60_000)+"Bundle: "+dir+"/patch\n"+strings.Repeat("x", window)), "", genuine, "", ""},
		"mcp":            {uses(tool("mcp__locum__delegate", "{}")) + answer("mcp__locum__delegate", `{"bundle":`+quote(dir+"/patch")+"}"), "", genuine, "", "via mcp__locum__delegate"},
		"other's json":   {call + bundle("patch") + answer("x", `{"bundle":"/dist/app.js"}`), "", genuine, "", ""},
		"later call":     {uses(bash(launch), tool("Edit", "{}")) + bundle("patch"), "", fallback, "changed files", "line 1: Claude file tool Edit"},
		"shell edit":     {call + bundle("patch") + uses(bash("echo > a")), "", fallback, "changed files", "line 3: Claude shell edit via Bash: > a"},
		"huge command":   {call + bundle("patch") + uses(bash(strings.Repeat("x", 2*window))), "", fallback, "changed files", "too long"},
		"read to brief":  {read + call + bundle("patch"), "", genuine, "", "line 1: Claude read tool Read"},
		"read to review": {call + bundle("review") + read, "", fallback, "read the project", "line 3: Claude read tool Read"},
		"read the answer": {call + bundle("review") + uses(tool("Read", `{"file_path":`+quote(dir+"/store/runs/r/answer.txt")+"}"),
			tool("Read", `{"file_path":"/h/.claude/projects/p/s/tool-results/1.txt"}`)), "", genuine, "", ""},
		"mention":        {uses(bash("echo "+launch)) + bundle("patch"), "", fallback, "no delegation", ""},
		"one missing":    {call + bundle("patch") + bundle("gone"), "", genuine, "gone: result.json cannot be read", ""},
		"one failed":     {call + bundle("patch") + bundle("failed"), "", genuine, "ended as timeout", ""},
		"validated":      {call + bundle("validated"), "", genuine, "no bundle shows", ""},
		"old bundle":     {call + bundle("old"), "", genuine, "no bundle shows", ""},
		"subagent":       {bundle("patch"), call, genuine, "", "line 1: agy command via Bash (in agent-1.jsonl)"},
		"subagent edits": {call + bundle("patch"), uses(tool("Write", "{}")), fallback, "changed files", "Write (in agent-1.jsonl)"},
		"empty":          {"", "", fallback, "no delegation", ""},
	} {
		path := filepath.Join(dir, name+".jsonl")
		write(t, path, c.rows)
		write(t, filepath.Join(dir, name, "subagents/agent-1.jsonl"), c.subagent)
		suite, err := Transcripts(t.Context(), run.New(config.Paths{Store: dir + "/store"}, nil), []string{path})
		if err != nil {
			t.Fatal(err)
		}
		r := suite.Audits[0]
		if suite.Passed != (c.problem == "") || r.Classification.Class != c.class ||
			!strings.Contains(strings.Join(r.Problems, "\n"), c.problem) || !strings.Contains(strings.Join(r.Classification.Evidence, "\n"), c.evidence) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestRecordedTranscript(t *testing.T) {
	f, err := readSession(t.Context(), "../../../../shared/captures/claude/transcript.jsonl", "")
	if os.IsNotExist(err) {
		t.Skip("no captures")
	}
	if err != nil || len(f.evidence) != 2 || !strings.HasSuffix(f.evidence[0], "read tool Read") || !strings.HasSuffix(f.evidence[1], "file tool Edit") {
		t.Errorf("%+v, %v", f, err)
	}
}

// The scanner accepts all that is JSON, decodes strings as the standard library does, and does not depend on how input arrives.
func FuzzTranscript(f *testing.F) {
	for _, seed := range []string{uses(bash("a=$(b) sh -c 'c > d' <<E\nE")), answer("x", "Bundle: /a"), `"\ud83d\ude00\u00e9\r\b\f\/"`, `[1,-2e3,null,{"a":[]}]`, "{\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole, split := &findings{counts: map[string]int{}}, &findings{counts: map[string]int{}}
		if whole.scan(t.Context(), strings.NewReader(input), "") != nil || split.scan(t.Context(), iotest.OneByteReader(strings.NewReader(input)), "") != nil {
			t.Fatal("a read failed")
		}
		if !slices.Equal(whole.evidence, split.evidence) || !slices.Equal(whole.bundles.list, split.bundles.list) {
			t.Errorf("%+v, but byte by byte %+v", whole, split)
		}
		if len(input) > maxDepth || strings.Contains(input, "\n") || !utf8.ValidString(input) || !json.Valid([]byte(input)) {
			return
		}
		var want string
		got, _ := newScanner(strings.NewReader(input), func([]byte, int) {}).str()
		if whole.counts["invalid json"] > 0 || (json.Unmarshal([]byte(input), &want) == nil && !strings.Contains(want, "\ufffd") && got != want) {
			t.Errorf("got %q, want %q; evidence %q", got, want, whole.evidence)
		}
	})
}

// A line that is read the quick way means what the parser takes it to mean.
func FuzzPlain(f *testing.F) {
	for _, seed := range []string{
		launch + " 2>&1 | tail -3", `cd /tmp && grep -rn "a\|b" . 2>/dev/null; rm 'x y'z`, "ls |\nrm a", "ls &&", "A=1 rm a", "time rm a", "! rm a",
		`sh -c "rm a" > /dev/null`, "ls;; rm a", "ls # ; rm a", `echo "\"; rm a; \""`, "sed -i s/a/b/ a\nls\n", "export A; rm a", "ls |& rm a",
		`for f in *; do rm "$TMPDIR/$f" $PWD/a\ b; done`, "if ls; then rm a; fi",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		quick, parsed := shell{project: "/p", dir: "/p"}, shell{project: "/p", dir: "/p"}
		_, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if parsed.script(line); err == nil && len(line) < maxOperators && !strings.Contains(parsed.edit, "too deep") && quick.plain(line) && quick.conduct != parsed.conduct {
			t.Errorf("%q: %+v, but parsed %+v", line, quick.conduct, parsed.conduct)
		}
	})
}
