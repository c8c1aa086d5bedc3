package tmx

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif" // Tiled reads these formats, and a game can register others.
	_ "image/jpeg"
	_ "image/png"
	"io/fs"

	gotiled "github.com/lafriks/go-tiled"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
)

// An Image is a picture file.
type Image struct {
	// Name is the Filename, followed by the transparent colour if there is one.
	Name, Filename string
	Size           image.Point
	transparent    *color.NRGBA
}

// image reads an <image>, and returns nil if there is none. The size in the file
// counts, as it does in Tiled, since the stated one may be out of date.
func (r *reader) image(e *element) (*Image, error) {
	if e == nil {
		return nil, nil
	}
	var a gotiled.Image
	if err := e.decode(&a); err != nil {
		return nil, err
	}
	if e.child("data") != nil {
		return nil, e.Errorf("embedded images are not supported; keep the image in a file")
	} else if a.Source == "" {
		return nil, nil
	}
	im := &Image{Filename: resolve(e.Place, a.Source), Size: image.Pt(a.Width, a.Height)}
	if len(im.Filename) > maxFilename {
		return nil, e.Errorf("the image's path is longer than the limit of %d bytes", maxFilename)
	}
	if im.Name = im.Filename; a.Trans != nil {
		red, green, blue, _ := a.Trans.RGBA()
		im.Name, im.transparent = im.Name+a.Trans.String(), &color.NRGBA{uint8(red), uint8(green), uint8(blue), 0xff}
	}
	if known := r.images[im.Name]; known != nil {
		return known, nil
	}
	switch size, err := sizeOf(r.fsys, im.Filename); {
	case err == nil:
		im.Size = size
	case a.Width <= 0 || a.Height <= 0:
		return nil, e.Errorf("the image %v; and its size is not stated", explain(im.Filename, err))
	default: // A server needs no pictures, and a game may make them in code.
		r.m.Warnings = append(r.m.Warnings, prefabfile.Problem{
			Offset: r.m.Offset, Msg: literal.Printable("the image " + explain(im.Filename, err).Error()), Warning: true, Harmless: true,
		})
	}
	if err := checkSize(im.Size); err != nil {
		return nil, e.Errorf("the image %s: %v", im.Filename, err)
	}
	r.images[im.Name], r.m.Images = im, append(r.m.Images, im)
	return im, nil
}

func sizeOf(fsys fs.FS, name string) (image.Point, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return image.Point{}, err
	}
	defer func() { _ = f.Close() }()
	config, _, err := image.DecodeConfig(f)
	return image.Pt(config.Width, config.Height), err
}

func checkSize(size image.Point) error {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxImageSide {
		return fmt.Errorf("it is %d by %d pixels, and the limit is 1 to %d a side", size.X, size.Y, maxImageSide)
	}
	return nil
}

// Decode reads the pixels, and clears those of the transparent colour.
func (im *Image) Decode(fsys fs.FS) (image.Image, error) {
	pixels, err := decodeFile(fsys, im.Filename)
	if err != nil {
		return nil, fmt.Errorf("the image %w", explain(im.Filename, err))
	}
	if im.transparent == nil {
		return pixels, nil
	}
	keyed := image.NewNRGBA(pixels.Bounds())
	draw.Draw(keyed, keyed.Rect, pixels, keyed.Rect.Min, draw.Src)
	for p := keyed.Pix; len(p) >= 4; p = p[4:] {
		if (color.NRGBA{p[0], p[1], p[2], p[3]}) == *im.transparent {
			clear(p[:4])
		}
	}
	return keyed, nil
}

func decodeFile(fsys fs.FS, name string) (image.Image, error) {
	size, err := sizeOf(fsys, name)
	if err != nil {
		return nil, err
	}
	if err := checkSize(size); err != nil {
		return nil, err
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	pixels, _, err := image.Decode(f)
	return pixels, err
}
