package bench_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/locum/locum/e2e/rig"
)

const cartCode = `package shop

// Item is one line of a cart. Its price is in cents.
type Item struct {
	Name  string
	Price int
}

// Total is what the items cost, less a discount in percent.
func Total(items []Item, discount int) int {
	sum := 0
	for _, item := range items {
		sum += item.Price
	}
	return sum - discount
}
`

const cartTest = `package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := Total([]Item{{"tea", 499}}, 0); got != 499 {
		t.Errorf("Total = %d, want 499", got)
	}
}

func TestDiscount(t *testing.T) {
	if got := Total([]Item{{"pot", 2000}}, 10); got != 1800 {
		t.Errorf("Total = %d, want 1800", got)
	}
}
`

// shop returns a project with runs in every state. Their agent is the fake agy.
func shop(b *testing.B) *rig.World {
	w := rig.New(b, rig.Options{Tools: []string{"go", "agy"}, Env: map[string]string{"LOCUM_AGY_AUTH": "sign-in", "COLORTERM": "truecolor"}})
	w.Dir = filepath.Join(w.Root, "shop")
	w.Project = w.Dir
	w.Write("go.mod", "module shop\n\ngo 1.22\n")
	w.Git("init", "-q")
	w.Commit(map[string]string{"cart.go": cartCode, "cart_test.go": cartTest, "README.md": "# shop\n"})
	// The fake finds its script beside its own file, so it needs a copy.
	w.Sh("cd " + w.Bin + " && cp -L agy copy && mv copy agy")

	script := func(lines ...string) { w.Write(w.Bin+"/agy.scenario", strings.Join(lines, "\n")) }
	edit := func(path, content string, pairs ...string) string {
		return "write " + path + " " + strconv.Quote(strings.NewReplacer(pairs...).Replace(content))
	}
	background := func(task, awaited string) {
		id := w.Result("run", "--background", task).ID
		rig.Eventually(b, task, func() bool { return strings.Contains(w.Locum("logs", id).Stdout, awaited) })
	}
	const wrong = "\treturn sum - discount\n"

	script("tokens 4100", "say Total, in cart.go, is the only place that knows of prices.")
	w.Locum("run", "--read-only", "Where are prices added up?").Want(0)
	script("tokens 5200", "run cat cart.go", edit("cart.go", cartCode, wrong, "\treturn sum * discount / 100\n"), "say The discount is now a percentage.")
	w.Locum("run", "Fix the discount").Want(1)
	script("tokens 3400", edit("cart.go", cartCode, wrong, "\treturn sum - sum*discount/100\n"), "say It now takes the percentage off.")
	w.Locum("continue", "last").Want(0)
	script("tokens 6800", "say I will look at how totals are tested first.", "run cat cart_test.go",
		edit("cart.go", cartCode, wrong, "\treturn round(sum - sum*discount/100)\n}\n\n"+
			"// round goes to the nearest 5 cents, the smallest coin.\nfunc round(cents int) int {\n\tconst coin = 5\n\treturn (cents + coin/2) / coin * coin\n"),
		edit("cart_test.go", cartTest, "got != 499", "got != 500", "want 499", "want 500"), "run go vet ./...",
		`say "Totals are now rounded to 5 cents.\n\n- TestTotal expected 499, so I changed it to 500.\n- The discount was taken in cents, and is now in percent."`)
	w.Locum("run", "--name", "round-totals", "Round totals to the nearest 5 cents").Want(1, "needs_review")
	script("say I will add the field, and then a test for it.", edit("cart.go", cartCode, "\tPrice int\n", "\tPrice int\n\tCount int\n"),
		"run go test ./...", "hang")
	background("Add quantities to items", "go test")
	script("say The README has only a title.", edit("README.md", "# shop\n\nA cart, with discounts.\n"), "hang")
	background("Write the README", "editing")
	return w
}

// camera takes pictures of the screen in one window.
type camera struct {
	*rig.Terminal
	b       *testing.B
	theme   theme
	columns int
}

func openCamera(b *testing.B, w *rig.World, t theme, columns, lines int) camera {
	term := w.Terminal("read _; unset TMUX; TERM=xterm-256color locum ui")
	term.Tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(lines), ";", "set", "window-style", "bg="+t.background)
	term.Press("Enter")
	term.WaitFor("quit")
	return camera{Terminal: term, b: b, theme: t, columns: columns}
}

// save writes the window to a file, once it shows a text.
func (c camera) save(path, awaited string) {
	c.WaitFor(awaited)
	must(c.b, os.WriteFile(path, []byte(svgOf(c.Tmux("capture-pane", "-p", "-e", "-N"), c.columns, c.theme)), 0o644))
}

// comment opens the diff of the selected run, and comments on its first added line.
func (c camera) comment() {
	c.Press("5")
	c.WaitFor("Test edits")
	c.Press("]", "j", "j", "j", "j", "j", "j", "c")
	c.Type("Keep the old case too")
	c.Press("Enter")
}

// BenchmarkPictures redraws the pictures of the screen in docs.
// If LOCUM_BENCH_VIEWS names a folder, that gets a picture of every view instead, on a dark and a light terminal.
func BenchmarkPictures(b *testing.B) {
	w := shop(b)
	if dir := os.Getenv("LOCUM_BENCH_VIEWS"); dir != "" {
		everyView(openCamera(b, w, darkTheme(), 80, 24), dir)
		everyView(openCamera(b, w, lightTheme(), 130, 36), dir)
		return
	}
	docs := filepath.Join(rig.Checkout(), "docs")
	c := openCamera(b, w, darkTheme(), 116, 32)
	c.save(docs+"/ui.svg", "Needs you")
	c.Press("Enter")
	c.comment()
	c.save(docs+"/ui-diff.svg", "you: Keep")
}

func everyView(c camera, dir string) {
	count := 0
	after := func(awaited string, keys ...string) {
		if len(keys) > 0 {
			c.Press(keys...)
		}
		count++
		c.save(filepath.Join(dir, c.theme.name+"-"+strconv.Itoa(10+count)+".svg"), awaited)
	}
	after("Needs you")
	after("Keys", "?")
	after("Verdict", "q", "Enter")
	after("go vet", "2")
	after("now rounded", "3")
	after("TestTotal", "4")
	c.comment()
	after("you: Keep")
	after("[y/N]", "a")
	back := func() {
		c.Press("Escape")
		c.WaitFor("Needs you")
	}
	c.Press("n")
	back()
	after("Output of", "j", "j", "4")
	back()
	after("only a title", "j")
	after("A cart, with", "5")
	c.Press("s")
	c.Type("Say how to run the tests")
	after("Say how")
}
