package egress

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/internal/util/keyhelper"
)

// helped is a gateway whose key comes from a shell line, in which $n counts the runs. Its provider takes key-2 alone.
type helped struct {
	*Gateway
	url, placeholder string
}

func newHelped(t *testing.T, line string) helped {
	g := &Gateway{}
	t.Cleanup(g.Close)
	name := g.Helper(keyhelper.Command{
		Setting: "the setting",
		Argv:    keyhelper.Shell(`echo >> "$RUNS"; n=$(grep -c '' "$RUNS"); ` + line),
		Env:     []string{"RUNS=" + filepath.Join(t.TempDir(), "runs")},
		Timeout: time.Minute,
	})
	port := serve(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		if r.Header.Get("X-Api-Key") != "key-2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.Header.Get("X-Api-Key"), " sent ", size)
	})
	moved, err := g.Move("http://127.0.0.1:"+port, name)
	must(t, err)
	return helped{Gateway: g, url: moved, placeholder: g.Placeholder(name)}
}

// post returns the status and the text of the answer to a body of that size.
func (h helped) post(t *testing.T, size int) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, h.url, strings.NewReader(strings.Repeat("x", size)))
	must(t, err)
	request.Header.Set("X-Api-Key", h.placeholder)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	return fmt.Sprint(response.StatusCode, " ", string(answer))
}

func TestARefusedKeyIsReplacedAndTheRequestRepeated(t *testing.T) {
	h := newHelped(t, "echo key-$n")
	for range 2 {
		if got := h.post(t, 5); got != "200 key-2 sent 5" {
			t.Error(got)
		}
	}
	must(t, h.HelperFailure())
}

func TestARefusalStandsIfTheHelperHasNoOtherKey(t *testing.T) {
	if got := newHelped(t, "echo key-1").post(t, 5); got != "401 key-1 sent 5" {
		t.Error(got)
	}
}

func TestAVeryLargeRequestArrivesWholeAndIsNotRepeated(t *testing.T) {
	const size = maxRepeatable + 100
	if got := newHelped(t, "echo key-$n").post(t, size); got != fmt.Sprint("401 key-1 sent ", size) {
		t.Error(got)
	}
}

func TestWhatAFailedHelperSaidStaysOutside(t *testing.T) {
	h := newHelped(t, "echo the vault is locked >&2; false")
	if got := h.post(t, 5); !strings.HasPrefix(got, "400 ") || strings.Contains(got, "vault") {
		t.Error(got)
	}
	if err := h.HelperFailure(); err == nil || !strings.Contains(err.Error(), "the vault is locked") {
		t.Error(err)
	}
}
