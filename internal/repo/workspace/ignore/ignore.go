// Package ignore asks git whether paths are ignored under recorded rules.
// git sees only a scratch tree that holds those rules, never the project or the workspace.
package ignore

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/repo/workspace/fsys"
	"github.com/locum/locum/internal/repo/workspace/gitcopy"
)

// File is the name of the file that holds a folder's rules.
const File = ".gitignore"

// Folder is a folder of one repository, with the rules that apply in it. It belongs to one Judge.
type Folder struct {
	// Up is nil at the repository's top.
	Up *Folder
	// Path is relative to the repository's top.
	Path string
	// Rules is the content of its .gitignore.
	Rules string
	laid  bool
}

// Question is a name in a folder.
type Question struct {
	Name     string
	IsFolder bool
}

// Judge answers for one repository, starting git when first asked. It is safe for concurrent use.
type Judge struct {
	Repo *gitcopy.Repo
	// Scratch is a folder to work in.
	Scratch string

	mu   sync.Mutex
	work string
	git  *git.Session
}

// Ignored answers each question about the folder.
func (j *Judge) Ignored(ctx context.Context, f *Folder, questions []Question) ([]bool, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.git == nil {
		if err := j.start(ctx); err != nil {
			return nil, err
		}
	}
	if err := j.lay(f); err != nil {
		return nil, err
	}
	var paths []byte
	for _, q := range questions {
		path := fsys.Join(f.Path, q.Name)
		if q.IsFolder { // git looks, to match rules that end in a slash
			if err := j.mkdir(path); err != nil {
				return nil, err
			}
		}
		paths = append(paths, "./"+path+"\x00"...) // "./" keeps a leading colon from being read as magic
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { _, _ = j.git.In.Write(paths) }) // a failure shows as a missing answer
	answers := make([]bool, len(questions))
	for i := range 4 * len(answers) { // source, line, pattern, path
		field, err := j.git.Out.ReadString(0)
		if err != nil {
			return nil, j.git.Fail(err)
		}
		if i%4 == 2 {
			answers[i/4] = field != "\x00" && !strings.HasPrefix(field, "!")
		}
	}
	return answers, nil
}

func (j *Judge) start(ctx context.Context) (err error) {
	if j.work, err = os.MkdirTemp(j.Scratch, "rules"); err != nil {
		return err
	}
	excludes := filepath.Join(j.work, ".git") // the one name that no question has
	if err := os.WriteFile(excludes, []byte(j.Repo.Excludes), 0o600); err != nil {
		return err
	}
	command := j.Repo.Git("--work-tree=.", "-c", "core.excludesFile="+excludes,
		"-c", "core.ignoreCase="+strconv.FormatBool(j.Repo.IgnoreCase),
		"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
	command.Dir = j.work
	j.git, err = command.Start(ctx)
	return err
}

// lay writes the rules of f and of the folders above it.
func (j *Judge) lay(f *Folder) error {
	if f == nil || f.laid {
		return nil
	}
	f.laid = true
	if err := errors.Join(j.lay(f.Up), j.mkdir(f.Path)); err != nil || f.Rules == "" {
		return err
	}
	return os.WriteFile(filepath.Join(j.work, f.Path, File), []byte(f.Rules), 0o600)
}

// mkdir makes a folder if it can be there: its name may be taken by a file of rules, or be too long to hold any.
func (j *Judge) mkdir(path string) error {
	err := os.Mkdir(filepath.Join(j.work, path), 0o700)
	if errors.Is(err, os.ErrExist) || fsys.Gone(err) || fsys.TooLong(err) {
		return nil
	}
	return err
}

// Close ends git and removes the scratch tree.
func (j *Judge) Close() {
	if j.git != nil {
		_ = j.git.Close() // it exits 1 when nothing was ignored
	}
	_ = os.RemoveAll(j.work) // the next mirror clears what is left
}
