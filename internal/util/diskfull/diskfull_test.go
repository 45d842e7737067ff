package diskfull_test

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/locum/locum/internal/util/diskfull"
)

func TestOnlyAFullDiskGetsTheRemedyAndOnlyOnce(t *testing.T) {
	for cause, want := range map[error]int{syscall.ENOSPC: 1, syscall.EDQUOT: 1, syscall.EACCES: 0} {
		inner := diskfull.Explain(fmt.Errorf("write: %w", cause))
		outer := diskfull.Explain(fmt.Errorf("copy the project: %w", inner))
		if got := strings.Count(outer.Error(), "locum gc"); got != want || !errors.Is(outer, cause) {
			t.Errorf("%v became %q", cause, outer)
		}
	}
	if err := diskfull.Explain(nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}
