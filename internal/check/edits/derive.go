package edits

import (
	"context"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/repo/patch"
)

// version is what a derived patch leaves at a path. The zero value is no file.
type version struct {
	// image is one of the whole patch's images. Where isNew is set, it gives only the mode.
	image *patch.Image
	isNew bool
	text  string
}

// rewritten returns a version with the mode of an image, and other content.
func rewritten(like *patch.Image, text string) version {
	return version{image: like, isNew: true, text: text}
}

func (v version) is(image *patch.Image) bool { return !v.isNew && v.image == image }

// derive writes into dir the patch that leads from the base to the picked version of every file.
func (s *separator) derive(ctx context.Context, dir string, pick func(*file) version) (*patch.Patch, error) {
	builder, err := patch.NewBuilder(dir)
	if err != nil {
		return nil, fmt.Errorf("start a patch: %w", err)
	}
	var changes []patch.Change
	for _, f := range s.files {
		if pick(f).is(f.Old) {
			continue
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		change := patch.Change{Path: f.Path}
		change.Old, err = s.store(builder, version{image: f.Old})
		if err != nil {
			return nil, err
		}
		change.New, err = s.store(builder, pick(f))
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return builder.Finish(ctx, changes)
}

func (s *separator) store(builder *patch.Builder, v version) (*patch.Image, error) {
	if v.image == nil {
		return nil, nil
	}
	if v.isNew {
		return builder.Store(v.image.Mode, strings.NewReader(v.text))
	}
	content, err := s.Patch.Open(v.image)
	if err != nil {
		return nil, fmt.Errorf("read the patch: %w", err)
	}
	defer content.Close()
	return builder.Store(v.image.Mode, content)
}
