package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/locum/locum/internal/util/dirs"
	"github.com/locum/locum/internal/util/text"
)

// Rewrite replaces a file's text with what edit makes of it, in one step. An absent file counts as empty, and is made with
// the given mode in a folder that exists. edit sees LF line ends and no byte order mark.
// The file keeps its line ends, its mark, its mode and any link to it. Calls for one folder take turns.
func Rewrite(path string, mode fs.FileMode, edit func(source string) (string, error)) error {
	path = dirs.Real(path)
	// The file is replaced, so a lock on it would not last.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock its folder: %w", err)
	}
	defer lock.Close()

	saved, err := text.ReadFile(path, Limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	source := strings.ReplaceAll(saved, "\r\n", "\n")
	edited, err := edit(source)
	if err != nil || edited == source {
		return err
	}
	if crlf := strings.Count(saved, "\r\n"); 2*crlf > strings.Count(saved, "\n") {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	if len(edited) > Limit {
		return fmt.Errorf("it would be longer than the limit of %d bytes", Limit)
	}
	if hasMark(path) {
		edited = mark + edited
	}
	return renameio.WriteFile(path, []byte(edited), mode, renameio.WithExistingPermissions())
}

// mark is UTF-8's byte order mark. A file in UTF-16 is written back as UTF-8 without one.
const mark = "\ufeff"

func hasMark(path string) bool {
	// A file that is not there has no mark.
	data, _ := os.ReadFile(path)
	return bytes.HasPrefix(data, []byte(mark))
}
