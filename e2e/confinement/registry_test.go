package confinement_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"
	"testing/fstest"
)

// registry serves packages that the test makes, as every toolchain's registry at once, and counts their downloads.
type registry struct {
	t   *testing.T
	url string

	mu        sync.Mutex
	pages     map[string]string
	downloads map[string]int
}

func newRegistry(t *testing.T) *registry {
	t.Helper()
	r := &registry{t: t, pages: map[string]string{}, downloads: map[string]int{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *registry) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	page, ok := r.pages[req.URL.Path]
	if !ok {
		http.NotFound(w, req)
		return
	}
	r.downloads[req.URL.Path]++
	w.Header().Set("Cache-Control", "max-age=86400")
	w.Header().Set("ETag", `"1"`)
	_, _ = w.Write([]byte(page))
}

func (r *registry) serve(pages files) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, page := range pages {
		r.pages[name] = page
	}
}

func (r *registry) count(archive string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.downloads[archive]
}

// downloadedOnce requires that only the user's own download fetched the archive.
func (r *registry) downloadedOnce(archive string) {
	r.t.Helper()
	if n := r.count(archive); n != 1 {
		r.t.Errorf("%s was downloaded %d times", archive, n)
	}
}

// The methods below publish version 1.0.0 of a package whose one value is 1, and return its archive's path.

func (r *registry) npm(name string) string {
	archive := fmt.Sprintf("/%s/-/%[1]s-1.0.0.tgz", name)
	data := r.tarball("package", files{"package.json": `{"name":"` + name + `","version":"1.0.0"}`, "index.js": "module.exports = 1\n"})
	sum := sha512.Sum512([]byte(data))
	r.serve(files{archive: data, "/" + name: fmt.Sprintf(
		`{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":%[1]q,"version":"1.0.0","dist":{"tarball":%q,"integrity":"sha512-%s"}}}}`,
		name, r.url+archive, base64.StdEncoding.EncodeToString(sum[:]))})
	return archive
}

func (r *registry) module(name string) string {
	prefix, mod := "/"+name+"/@v/", "module "+name+"\n"
	r.serve(files{
		prefix + "list": "v1.0.0\n", prefix + "v1.0.0.info": `{"Version":"v1.0.0"}`, prefix + "v1.0.0.mod": mod,
		prefix + "v1.0.0.zip": r.zip(name+"@v1.0.0", files{"go.mod": mod, "one.go": "package " + path.Base(name) + "\n\nconst One = 1\n"}),
	})
	return prefix + "v1.0.0.zip"
}

// crate takes a name of three letters.
func (r *registry) crate(name string) string {
	archive := "/crates/" + name + "/1.0.0/download"
	data := r.tarball(name+"-1.0.0", files{"Cargo.toml": manifest(name), "src/lib.rs": "pub const ONE: i32 = 1;\n"})
	r.serve(files{
		archive: data, "/config.json": `{"dl":"` + r.url + `/crates"}`,
		"/3/" + name[:1] + "/" + name: fmt.Sprintf(`{"name":%q,"vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, name, sha256.Sum256([]byte(data))),
	})
	return archive
}

func manifest(name string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"1.0.0\"\nedition = \"2021\"\n"
}

// wheel adds code to the package's module.
func (r *registry) wheel(name, code string) string {
	archive, info := "/"+name+"-1.0.0-py3-none-any.whl", name+"-1.0.0.dist-info/"
	data := r.zip("", files{
		name + ".py": "ONE = 1\n" + code, info + "RECORD": "",
		info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0.0\n",
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	})
	r.serve(files{archive: data, "/simple/" + name + "/": fmt.Sprintf(`<!DOCTYPE html><a href="%s#sha256=%x">%s</a>`, archive, sha256.Sum256([]byte(data)), archive[1:])})
	return archive
}

func (r *registry) tarball(dir string, content files) string {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	w := tar.NewWriter(compressor)
	r.must(w.AddFS(folder(dir, content)), w.Close(), compressor.Close())
	return out.String()
}

// zip leaves out entries for folders, which Go's modules may not have.
func (r *registry) zip(dir string, content files) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, text := range content {
		file, err := w.Create(path.Join(dir, name))
		r.must(err)
		_, err = file.Write([]byte(text))
		r.must(err)
	}
	r.must(w.Close())
	return out.String()
}

func folder(dir string, content files) fs.FS {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[path.Join(dir, name)] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		tree[path.Dir(path.Join(dir, name))] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
	}
	return tree
}

func (r *registry) must(errs ...error) {
	r.t.Helper()
	for _, err := range errs {
		if err != nil {
			r.t.Fatal(err)
		}
	}
}
