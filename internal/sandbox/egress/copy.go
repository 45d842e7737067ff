package egress

import (
	"errors"
	"io"
	"sync"
)

// Each piece of a download wakes its reader, so large pieces are faster.
// Splicing would hold two large pipes for each connection, and the kernel rations those among all of a user's programs.
// Only a few connections at once get a large buffer, since an install opens dozens.
const (
	copyBufferSize  = 128 << 10
	largeBufferSize = 512 << 10
	maxLargeBuffers = 4
)

var (
	copyBuffers  = &bufferPool{sync.Pool{New: func() any { return new([copyBufferSize]byte) }}}
	largeBuffers = sync.Pool{New: func() any { return new([largeBufferSize]byte) }}
	// largeInUse holds one value for each large buffer that is out of its pool.
	largeInUse = make(chan struct{}, maxLargeBuffers)
)

// copyAtOnce writes each piece as soon as it has read it, until from ends.
func copyAtOnce(to io.Writer, from io.Reader) error {
	buffer := copyBuffers.Get()
	defer copyBuffers.Put(buffer)
	for {
		size, err := copyPiece(to, from, buffer)
		if err == nil && size == len(buffer) {
			err = copyBurst(to, from)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// copyBurst copies with a large buffer, if one is free, for as long as the pieces would fill a usual one.
func copyBurst(to io.Writer, from io.Reader) error {
	select {
	case largeInUse <- struct{}{}:
		defer func() { <-largeInUse }()
	default:
		return nil
	}
	buffer := largeBuffers.Get().(*[largeBufferSize]byte)
	defer largeBuffers.Put(buffer)
	for {
		size, err := copyPiece(to, from, buffer[:])
		if err != nil || size < copyBufferSize {
			return err
		}
	}
}

// copyPiece writes what one read gives, and returns its size.
func copyPiece(to io.Writer, from io.Reader, buffer []byte) (int, error) {
	size, readErr := from.Read(buffer)
	if size == 0 {
		return 0, readErr
	}
	if _, err := to.Write(buffer[:size]); err != nil {
		return 0, err
	}
	return size, readErr
}

// bufferPool implements httputil.BufferPool.
type bufferPool struct{ pool sync.Pool }

func (b *bufferPool) Get() []byte { return b.pool.Get().(*[copyBufferSize]byte)[:] }

func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[copyBufferSize]byte)(buffer)) }
