package tiled

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// WriteImages writes each image as a PNG file, under its name in the folder dir, and
// makes folders as needed. It is for art made by code, which Tiled can only show from
// a file. If a name leads outside dir or an image cannot be encoded, it writes nothing.
func WriteImages(dir string, images map[string]image.Image) error {
	names := slices.Sorted(maps.Keys(images))
	files := make([]bytes.Buffer, len(names))
	for i, name := range names {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("tiled: WriteImages: %q is not a path inside the folder", name)
		}
		if images[name] == nil {
			return fmt.Errorf("tiled: WriteImages: the image %q is nil", name)
		}
		if err := png.Encode(&files[i], images[name]); err != nil {
			return fmt.Errorf("tiled: WriteImages: %q: %w", name, err)
		}
	}
	for i, name := range names {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil {
			err = os.WriteFile(path, files[i].Bytes(), 0o644)
		}
		if err != nil {
			return fmt.Errorf("tiled: WriteImages: %w", err)
		}
	}
	return nil
}
