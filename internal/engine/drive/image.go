package drive

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

	"github.com/locum/locum/internal/engine"
)

// Image is a picture, ready to be sent inside a message.
type Image struct {
	MediaType, Base64 string
}

// ReadImages reads the pictures at paths. It refuses other files, which some agents would quietly drop.
func ReadImages(paths []string) ([]Image, error) {
	var images []Image
	for _, path := range paths {
		image, err := readImage(path)
		if err != nil {
			return nil, fmt.Errorf("read image %q: %w", path, err)
		}
		images = append(images, image)
	}
	return images, nil
}

func readImage(path string) (Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return Image{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, engine.ImageLimit+1))
	if err != nil {
		return Image{}, err
	}
	if len(data) > engine.ImageLimit {
		return Image{}, fmt.Errorf("it is larger than %d MiB; scale it down", engine.ImageLimit>>20)
	}
	kind := http.DetectContentType(data)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return Image{}, errors.New("it is not a PNG, JPEG, GIF or WebP picture; convert it")
	}
	return Image{kind, base64.StdEncoding.EncodeToString(data)}, nil
}
