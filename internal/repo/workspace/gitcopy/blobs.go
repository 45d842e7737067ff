package gitcopy

import (
	"bufio"
	"cmp"
	"compress/zlib"
	"context"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitindex"
)

func blobHeader(size int64) []byte {
	return append(strconv.AppendInt([]byte("blob "), size, 10), 0)
}

// NewBlobHash returns a hash that gives a blob's name once size bytes are written to it.
func (r *Repo) NewBlobHash(size int64) hash.Hash {
	h := gitindex.NewHash(r.HashSize)
	h.Write(blobHeader(size))
	return h
}

func (r *Repo) loosePath(name string) string {
	return filepath.Join(r.dir, "objects", name[:2], name[2:])
}

func (r *Repo) listSaved() {
	r.saved = map[string]bool{}
	objects := filepath.Join(r.dir, "objects")
	for _, folder := range list(objects) {
		if len(folder) != 2 {
			continue
		}
		for _, file := range list(filepath.Join(objects, folder)) {
			r.saved[folder+file] = false
		}
	}
}

// Need marks a blob as one that the user's repository may lack, and reports whether the caller must now Save it.
func (r *Repo) Need(oid string) bool {
	name := hex.EncodeToString([]byte(oid))
	r.mu.Lock()
	defer r.mu.Unlock()
	_, have := r.saved[name]
	r.saved[name] = true
	return !have
}

// compressors are pooled because each holds about a megabyte.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return w
}}

// Save stores a blob as a loose object.
func (r *Repo) Save(oid string, size int64, content io.Reader) error {
	path := r.loosePath(hex.EncodeToString([]byte(oid)))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(f, 16<<10)
	var z *zlib.Writer
	if size > 4<<20 { // large files are mostly compressed already, and trying is slow
		z, _ = zlib.NewWriterLevel(out, zlib.NoCompression)
	} else {
		z, _ = compressors.Get().(*zlib.Writer)
		defer compressors.Put(z)
		z.Reset(out)
	}
	_, _ = z.Write(blobHeader(size)) // Close reports it
	_, err = fsys.Pour(z, content)
	if err := cmp.Or(err, z.Close(), out.Flush(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Sweep deletes the saved objects that Need was not told of since Read.
func (r *Repo) Sweep() error {
	for name, needed := range r.saved {
		if needed {
			continue
		}
		path := r.loosePath(name)
		if err := os.Remove(path); err != nil && !fsys.Gone(err) {
			return err
		}
		_ = os.Remove(filepath.Dir(path)) // only when empty
	}
	r.saved = nil
	return nil
}

// Blobs reads blobs through one git at a time. It is safe for concurrent use.
type Blobs struct {
	mu   sync.Mutex
	repo *Repo
	git  *git.Session
}

// Read hands a blob's content to use, which must read all of it or fail.
func (b *Blobs) Read(ctx context.Context, r *Repo, oid string, use func(io.Reader) error) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.repo != r {
		b.Close()
		// The limits keep git's memory flat however large the packs and blobs are.
		b.git, err = r.Git("-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=32m",
			"-c", "core.deltaBaseCacheLimit=16m", "-c", "core.bigFileThreshold=4m", "cat-file", "--batch").Start(ctx)
		if err != nil {
			return err
		}
		b.repo = r
	}
	_, _ = fmt.Fprintf(b.git.In, "%x\n", oid) // a failure shows as a missing answer
	header, err := b.git.Out.ReadString('\n')
	if err != nil {
		return b.git.Fail(err)
	}
	_, digits, _ := strings.Cut(strings.TrimSpace(header), " blob ")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return fmt.Errorf("object %x is missing from the repository: see what `git fsck` says", oid)
	}
	if err := use(io.LimitReader(b.git.Out, size)); err != nil {
		b.Close()
		return err
	}
	if _, err := b.git.Out.Discard(1); err != nil { // the closing line end; without it the content was cut short
		return b.git.Fail(err)
	}
	return nil
}

// Close ends git. It must not overlap with Read.
func (b *Blobs) Close() {
	if b.git != nil {
		_ = b.git.Close() // every answer has been checked
	}
	b.git, b.repo = nil, nil
}
