package toolchain

import (
	"slices"
	"strings"
	"testing"
)

func TestALibraryKeepsOnlyWhatIsUsed(t *testing.T) {
	const script = `# dummy
export STRIPE=dummy GOFLAGS=-v
export RUSTFLAGS=-g
export FORMAT=
if true; then OTHER="dummy"; fi
PREFIX=needed
source ~/more.sh
use_other() { export A=dummy; echo $OTHER; }
helper() { echo "$PREFIX"; }
use_mine() { helper; }
`
	l := newLibrary(func(name string) bool { return strings.HasSuffix(name, "FLAGS") }, "use mine")
	l.add(script)
	kept, left := l.keepUsed(script)
	if want := []string{"STRIPE", "GOFLAGS", "OTHER", "use_other"}; !slices.Equal(left, want) || strings.Contains(kept, "dummy") {
		t.Errorf("it left out %q, and kept:\n%s", left, kept)
	}
	for _, want := range []string{"RUSTFLAGS=-g\n", "FORMAT=\n", "PREFIX=needed\n", "source ~/more.sh\n", "helper() {", "use_mine() {"} {
		if !strings.Contains(kept, want) {
			t.Errorf("%q is not in:\n%s", want, kept)
		}
	}
}
