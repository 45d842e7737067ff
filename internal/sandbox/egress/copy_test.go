package egress

import (
	"bytes"
	"crypto/rand"
	"io"
	"sync"
	"testing"
)

func TestCopiesStayWholeWhenLargeBuffersRunOut(t *testing.T) {
	var copies sync.WaitGroup
	for i := range 3 * maxLargeBuffers {
		sent := make([]byte, 2*largeBufferSize+i*copyBufferSize/2)
		_, _ = rand.Read(sent) // It never fails.
		copies.Go(func() {
			// A short piece in the middle ends a burst.
			from := io.MultiReader(bytes.NewReader(sent[:copyBufferSize+1]), bytes.NewReader(sent[copyBufferSize+1:]))
			var got bytes.Buffer
			if err := copyAtOnce(&got, from); err != nil || !bytes.Equal(got.Bytes(), sent) {
				t.Errorf("got %d bytes of %d, and %v", got.Len(), len(sent), err)
			}
		})
	}
	copies.Wait()
}
