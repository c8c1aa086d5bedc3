package tmx

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/kit/tile"
)

// hexagonalTurn is a flag that means nothing on an orthogonal map, and that Tiled ignores there.
const hexagonalTurn = 1 << 28

// layerChunks are the cells of a layer, not yet decoded. A layer of a finite map has one chunk.
type layerChunks struct {
	layer  *Layer
	data   *element
	chunks []chunk
	bounds image.Rectangle
}

type chunk struct {
	*element
	bounds image.Rectangle
}

// findChunks counts a layer's cells against the limit. No layer is decoded until all
// have been counted.
func (r *reader) findChunks(l *Layer, e *element) error {
	c := layerChunks{layer: l, data: e.child("data")}
	if c.data == nil {
		return e.Errorf("the layer %s has no <data>", literal.Show(l.Name))
	}
	parts := []*element{e}
	if r.infinite && len(c.data.gids) == 0 && len(bytes.TrimSpace(c.data.text)) == 0 || c.data.child("chunk") != nil {
		parts = slices.Collect(c.data.all("chunk"))
	}
	var stated int64
	for _, part := range parts {
		var a struct {
			X      int32 `xml:"x,attr"`
			Y      int32 `xml:"y,attr"`
			Width  int32 `xml:"width,attr"`
			Height int32 `xml:"height,attr"`
		}
		if part == e {
			a.Width, a.Height = int32(r.m.Bounds.Dx()), int32(r.m.Bounds.Dy())
		}
		if err := part.decode(&a); err != nil {
			return err
		}
		if err := checkNumbers(part.Place, float64(a.X), float64(a.Y), float64(a.Width), float64(a.Height)); err != nil {
			return err
		}
		if a.Width <= 0 || a.Height <= 0 {
			return part.Errorf("<%s> needs a width and a height above zero", part.tag())
		}
		if part == e {
			part = c.data
		}
		bounds := image.Rect(int(a.X), int(a.Y), int(a.X+a.Width), int(a.Y+a.Height))
		c.chunks, c.bounds, stated = append(c.chunks, chunk{part, bounds}), c.bounds.Union(bounds), min(stated+area(bounds), maxCells+1)
	}
	r.chunks = append(r.chunks, c)
	return r.cells.spend(e.Place, max(stated, area(c.bounds)))
}

func area(r image.Rectangle) int64 { return int64(r.Dx()) * int64(r.Dy()) }

// expandCells gives each tile layer its cells. Those of an infinite map all get the
// bounds of the whole map, so that a column means the same in each.
func (r *reader) expandCells() error {
	for _, c := range r.chunks {
		l := c.layer
		l.Bounds, l.Cells = c.bounds, make([]tile.Cell, area(c.bounds))
		for _, part := range c.chunks {
			if err := r.fill(l, c.data, part); err != nil {
				return part.Errorf("layer %s: %v", literal.Show(l.Name), err)
			}
		}
		if r.infinite {
			r.m.Bounds = r.m.Bounds.Union(inUse(l))
		}
	}
	if !r.infinite {
		return nil
	}
	r.cells.spent = 0
	for _, c := range r.chunks {
		if err := r.cells.spend(c.layer.Place, area(r.m.Bounds)); err != nil {
			return err
		}
	}
	for _, c := range r.chunks {
		reframe(c.layer, r.m.Bounds)
	}
	return nil
}

func index(bounds image.Rectangle, x, y int) int {
	return (y-bounds.Min.Y)*bounds.Dx() + x - bounds.Min.X
}

func (r *reader) fill(l *Layer, data *element, part chunk) error {
	want := int(area(part.bounds))
	gids, err := decodeGIDs(part.element, data.attr("encoding"), data.attr("compression"), want)
	switch {
	case err != nil:
		return err
	case len(gids) > want:
		return fmt.Errorf("the data holds more than its %d cells", want)
	case len(gids) < want:
		return fmt.Errorf("the data holds only %d of its %d cells", len(gids), want)
	}
	for y := part.bounds.Min.Y; y < part.bounds.Max.Y; y++ {
		row := l.Cells[index(l.Bounds, part.bounds.Min.X, y):][:part.bounds.Dx()]
		for x := range row {
			cell := tile.Cell(gids[x] &^ hexagonalTurn)
			if cell.Tile() == 0 {
				continue
			}
			if row[x] = cell; r.tile(cell) == nil {
				return fmt.Errorf("the cell at %d, %d has tile %d, which no tileset has", part.bounds.Min.X+x, y, cell.Tile())
			}
		}
		gids = gids[len(row):]
	}
	return nil
}

// tile returns the map's tile that a cell numbers, or nil.
func (r *reader) tile(c tile.Cell) *Tile {
	if i := int(c.Tile()) - 1; i >= 0 && i < len(r.m.Tiles) {
		return r.m.Tiles[i]
	}
	return nil
}

// decodeGIDs returns the numbers in some data. It stops at the first one too many.
func decodeGIDs(e *element, encoding, compression string, want int) ([]uint32, error) {
	switch {
	case encoding == "base64":
		return decodeBase64(e.text, compression, want)
	case compression != "":
		return nil, fmt.Errorf("the compression %s needs the encoding base64", literal.Show(compression))
	case encoding == "csv":
		return decodeCSV(string(e.text), want)
	case encoding == "":
		return e.gids, nil
	}
	return nil, fmt.Errorf("the encoding %s is not supported", literal.Show(encoding))
}

func decodeCSV(text string, want int) (gids []uint32, _ error) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		gid, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%s is not a tile's number", literal.Show(field))
		}
		if gids = append(gids, uint32(gid)); len(gids) > want {
			break
		}
	}
	return gids, nil
}

func decodeBase64(text []byte, compression string, want int) (_ []uint32, err error) {
	in := base64.NewDecoder(base64.StdEncoding, bytes.NewReader(bytes.Join(bytes.Fields(text), nil)))
	switch compression {
	case "":
	case "zlib":
		in, err = zlib.NewReader(in)
	case "gzip":
		in, err = gzip.NewReader(in)
	default:
		return nil, fmt.Errorf("the compression %s is not supported; set the map's Tile Layer Format to CSV, zlib or gzip", literal.Show(compression))
	}
	var raw []byte
	if err == nil {
		raw, err = io.ReadAll(io.LimitReader(in, 4*int64(want)+4))
	}
	if err != nil || len(raw)%4 != 0 {
		return nil, fmt.Errorf("the data is damaged: %w", cmp.Or(err, io.ErrUnexpectedEOF))
	}
	gids := make([]uint32, len(raw)/4)
	for i := range gids {
		gids[i] = binary.LittleEndian.Uint32(raw[4*i:])
	}
	return gids, nil
}

// inUse returns the bounds of the cells that are not empty.
func inUse(l *Layer) (used image.Rectangle) {
	for i, c := range l.Cells {
		if c != 0 {
			p := l.Bounds.Min.Add(image.Pt(i%l.Bounds.Dx(), i/l.Bounds.Dx()))
			used = used.Union(image.Rectangle{p, p.Add(image.Pt(1, 1))})
		}
	}
	return used
}

// reframe gives a layer other bounds, which hold all its cells in use.
func reframe(l *Layer, bounds image.Rectangle) {
	cells, both := make([]tile.Cell, area(bounds)), bounds.Intersect(l.Bounds)
	for y := both.Min.Y; y < both.Max.Y; y++ {
		copy(cells[index(bounds, both.Min.X, y):], l.Cells[index(l.Bounds, both.Min.X, y):][:both.Dx()])
	}
	l.Bounds, l.Cells = bounds, cells
}
