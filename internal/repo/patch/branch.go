package patch

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/repo/git"
	"github.com/locum/locum/internal/util/text"
)

const uncommittedMessage = `Uncommitted work at the time of the run

These changes were in the working tree when locum took its snapshot.
They are not the delegate's, whose commit follows.
`

// BranchOptions describe the branch that Branch makes.
type BranchOptions struct {
	Name, Message string
	// Base is the commit that the snapshot was taken on.
	Base string
	// Uncommitted turns Base's files into the snapshot: each New image is a file's raw bytes, nil for a deleted file.
	// If it changes anything once cleaned, it becomes a commit of its own under the patch's.
	// What lies in a submodule or a nested repository is left out.
	Uncommitted *Patch
	// TakenOut, if set, is laid on Uncommitted. It takes the patch itself out of work that holds it already.
	TakenOut *Patch
	// Approve, if set, is given the paths of the uncommitted work that the branch is to hold. Its error means no branch.
	Approve func(uncommitted []string) error
}

// CheckBranch says, before a run starts, why the repository at root cannot get a new branch of this name.
func CheckBranch(ctx context.Context, root, name string) error {
	_, err := git.Line(ctx, root, "check-ref-format", "refs/heads/"+name)
	if err != nil || name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/") {
		return fmt.Errorf("%q is not a valid branch name: use one like locum/fix-login", name)
	}
	branches, err := git.Line(ctx, root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/")
	// Branches are files, on file systems that may ignore letter case.
	wanted := strings.ToLower(name) + "/"
	for branch := range strings.SplitSeq(branches, "\n") {
		taken := strings.ToLower(branch) + "/"
		if branch == name {
			return fmt.Errorf("the branch %s already exists, and locum never moves one: choose another name", text.Name(name))
		}
		if strings.HasPrefix(wanted, taken) || strings.HasPrefix(taken, wanted) {
			return fmt.Errorf("git cannot keep a branch %s beside the branch %s: choose another name", text.Name(name), text.Name(branch))
		}
	}
	return err
}

// Branch commits the patch on a new branch of the repository at root, through its clean filters.
// It leaves HEAD, the index and the files alone, and returns the paths of the user's uncommitted work that it committed too.
func (p *Patch) Branch(ctx context.Context, root string, o BranchOptions) (disclosed []string, err error) {
	if err := p.landable(); err != nil {
		return nil, err
	}
	if err := CheckBranch(ctx, root, o.Name); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "locum-branch-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	c, err := newCommitter(ctx, root, scratch, o.Base)
	if err != nil {
		return nil, err
	}
	own, err := c.ownPart(ctx, p)
	if err != nil {
		return nil, err
	}

	disclosed, err = c.addUncommitted(ctx, o.Uncommitted, o.TakenOut)
	if err != nil {
		return nil, err
	}
	if o.Approve != nil {
		if err := o.Approve(disclosed); err != nil {
			return nil, err
		}
	}
	if len(disclosed) > 0 {
		if err := c.commit(ctx, uncommittedMessage); err != nil {
			return nil, err
		}
	}
	if err := c.add(ctx, own); err != nil {
		return nil, err
	}
	if err := c.commit(ctx, o.Message); err != nil {
		return nil, err
	}
	// The empty old value makes git refuse a branch that has appeared meanwhile.
	if _, err := c.git(ctx, "", "update-ref", "--no-deref", "-m", "locum: branch", "refs/heads/"+o.Name, c.head, ""); err != nil {
		return nil, err
	}
	return disclosed, nil
}

// addUncommitted lays the patches that are set on the index, in order, and returns the paths in which it then differs from the base.
func (c *committer) addUncommitted(ctx context.Context, patches ...*Patch) ([]string, error) {
	for _, p := range patches {
		if p == nil {
			continue
		}
		nested := func(change Change) bool { return c.nestedRepository(change.Path) != "" }
		own := &Patch{Dir: p.Dir, Changes: slices.DeleteFunc(slices.Clone(p.Changes), nested)}
		if err := c.add(ctx, own); err != nil {
			return nil, err
		}
	}
	paths, err := c.fields(ctx, nil, "diff-index", "--cached", "--name-only", "-z", c.head)
	if len(paths) == 0 {
		return nil, err
	}
	return paths, err
}

// UncommittedOn returns the paths of the user's uncommitted work that Branch put on the branch, which still ends in the patch's commit.
func UncommittedOn(ctx context.Context, root, branch string) ([]string, error) {
	under := "refs/heads/" + branch + "^"
	subject, err := git.Line(ctx, root, "log", "-1", "--no-show-signature", "--format=%s", under, "--")
	if err != nil || !strings.HasPrefix(uncommittedMessage, subject+"\n") {
		return nil, err
	}
	paths, err := git.Line(ctx, root, "diff-tree", "-r", "--no-commit-id", "--name-only", "-z", under)
	return strings.FieldsFunc(paths, func(r rune) bool { return r == 0 }), err
}
