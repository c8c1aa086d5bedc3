package tmx

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	gotiled "github.com/lafriks/go-tiled"

	"github.com/muster/muster/internal/literal"
)

// A Tileset is what its tiles share.
type Tileset struct {
	Properties Properties
	Offset     mgl64.Vec2
	// Alignment is the point of a tile object that its position gives, from 0, 0 at
	// its top left to 1, 1 at its bottom right.
	Alignment mgl64.Vec2
	// FitsGrid draws the tiles of a layer at the size of a cell. KeepsAspect keeps a
	// tile from being stretched out of shape.
	FitsGrid, KeepsAspect bool
}

// A Tile is a picture, and what its tileset says about it.
type Tile struct {
	Place
	Set *Tileset
	// Number is the tile's global id, or 0 if only a template uses its tileset.
	Number     uint32
	Class      string
	Properties Properties
	Image      *Image
	Region     image.Rectangle
	Frames     []Frame
	// Shapes are those from the collision editor, less its points.
	Shapes []*Object
}

// Size returns that of the tile's picture.
func (t *Tile) Size() mgl64.Vec2 { return mgl64.Vec2{float64(t.Region.Dx()), float64(t.Region.Dy())} }

// A Frame is one step of a tile's animation.
type Frame struct {
	Tile     *Tile
	Duration time.Duration
}

// A tileset holds its tiles by their ids, with nil for a gap.
type tileset struct {
	*Tileset
	tiles []*Tile
}

// A placedTileset is a tileset as one file numbers it.
type placedTileset struct {
	*tileset
	first uint32
}

var alignments = map[string]mgl64.Vec2{
	"topleft": {0, 0}, "top": {0.5, 0}, "topright": {1, 0},
	"left": {0, 0.5}, "center": {0.5, 0.5}, "right": {1, 0.5},
	"bottomleft": {0, 1}, "bottom": {0.5, 1}, "bottomright": {1, 1}, "unspecified": {0, 1},
}

// addTileset numbers the tiles of one of the map's tilesets. If an image has grown
// since the map was saved, the next tileset keeps its numbers.
func (r *reader) addTileset(e *element) error {
	set, err := r.placeTileset(e)
	if err != nil {
		return err
	}
	if len(set.tiles) == 0 {
		return nil
	} else if set.first <= r.lastFirst {
		return e.Errorf("the firstgid %d is not above that of the tileset before", set.first)
	}
	if int64(set.first)-1+int64(len(set.tiles)) > maxTiles {
		return e.Errorf("tiles are numbered past the limit of %d", maxTiles)
	}
	first := int(set.first) - 1
	for _, hidden := range r.m.Tiles[min(first, len(r.m.Tiles)):] {
		if hidden != nil {
			hidden.Number = 0
		}
	}
	r.m.Tiles = append(r.m.Tiles, make([]*Tile, max(first-len(r.m.Tiles), 0))...)
	r.m.Tiles, r.lastFirst = append(r.m.Tiles[:first], set.tiles...), set.first
	for i, t := range set.tiles {
		if t != nil && t.Number == 0 {
			t.Number = set.first + uint32(i)
		}
	}
	return r.numbered.spend(e.Place, int64(len(set.tiles)))
}

// placeTileset reads a <tileset> of a map or a template, from its own file if it has one.
func (r *reader) placeTileset(e *element) (placed placedTileset, err error) {
	var a gotiled.Tileset
	if err := e.decode(&a); err != nil {
		return placed, err
	}
	if placed.first = a.FirstGID; placed.first == 0 {
		return placed, e.Errorf("the tileset needs a firstgid above zero")
	}
	if a.Source == "" {
		placed.tileset, err = r.readTileset(e)
		return placed, err
	}
	name := resolve(e.Place, a.Source)
	if r.external[name] == nil {
		root, err := r.open(e, name, "tileset")
		if err != nil {
			return placed, err
		}
		if r.external[name], err = r.readTileset(root); err != nil {
			return placed, err
		}
	}
	placed.tileset = r.external[name]
	return placed, nil
}

func (r *reader) readTileset(e *element) (_ *tileset, err error) {
	var a gotiled.Tileset
	if err := e.decode(&a, "tileoffset"); err != nil {
		return nil, err
	}
	set := &tileset{Tileset: &Tileset{FitsGrid: a.TileRenderSize == "grid", KeepsAspect: a.FillMode == "preserve-aspect-fit"}}
	var known bool
	if set.Alignment, known = alignments[a.ObjectAlignment]; !known {
		return nil, e.Errorf("the object alignment %s is not supported", literal.Show(a.ObjectAlignment))
	}
	if a.TileOffset != nil {
		set.Offset = mgl64.Vec2{float64(a.TileOffset.X), float64(a.TileOffset.Y)}
	}
	if err := checkNumbers(e.Place, set.Offset[0], set.Offset[1], float64(a.TileWidth), float64(a.TileHeight), float64(a.Margin), float64(a.Spacing)); err != nil {
		return nil, err
	}
	if set.Properties, err = r.properties(e); err != nil {
		return nil, err
	}
	sheet, err := r.image(e.child("image"))
	if err == nil && sheet != nil {
		err = r.cut(set, e, &a, sheet)
	}
	if err != nil {
		return nil, err
	}
	return set, r.describeTiles(set, e)
}

// cut makes the tiles of a tileset that has one image.
func (r *reader) cut(set *tileset, e *element, a *gotiled.Tileset, sheet *Image) error {
	if a.TileWidth <= 0 || a.TileHeight <= 0 || a.Margin < 0 || a.Spacing < 0 {
		return e.Errorf("the tileset needs a tilewidth and a tileheight above zero, and no margin or spacing below it")
	}
	a.Columns = max(sheet.Size.X-a.Margin+a.Spacing, 0) / (a.TileWidth + a.Spacing)
	count := a.Columns * (max(sheet.Size.Y-a.Margin+a.Spacing, 0) / (a.TileHeight + a.Spacing))
	if err := r.tiles.spend(e.Place, int64(count)); err != nil {
		return err
	}
	for id := range count {
		set.tiles = append(set.tiles, &Tile{Place: e.Place, Set: set.Tileset, Image: sheet, Region: a.GetTileRect(uint32(id))})
	}
	return nil
}

// describeTiles reads a tileset's <tile> elements. Animations come last, since they
// may show later tiles.
func (r *reader) describeTiles(set *tileset, parent *element) error {
	animations := map[*Tile][]*gotiled.AnimationFrame{}
	for e := range parent.all("tile") {
		var a gotiled.TilesetTile
		if err := e.decode(&a, "animation"); err != nil {
			return err
		}
		if err := r.addPicture(set, e, &a); err != nil {
			return err
		}
		t := set.find(a.ID)
		if t == nil { // Tiled keeps what it knew of a tile that the image no longer has.
			continue
		}
		t.Place, t.Class, animations[t] = e.Place, a.Class, a.Animation
		if err := r.describeTile(t, e); err != nil {
			return err
		}
	}
	for _, t := range set.tiles {
		for _, f := range animations[t] {
			shown := set.find(f.TileID)
			if shown == nil {
				return t.Errorf("the animation shows tile %d, which the tileset lacks", f.TileID)
			}
			t.Frames = append(t.Frames, Frame{shown, time.Duration(f.Duration) * time.Millisecond})
		}
	}
	return nil
}

func (r *reader) describeTile(t *Tile, e *element) (err error) {
	if t.Properties, err = r.properties(e); err != nil {
		return err
	}
	for group := range e.all("objectgroup") {
		for e := range group.all("object") {
			if e.attr("gid") != "" || e.attr("template") != "" {
				return e.Errorf("a tile or a template cannot be a tile's collision shape")
			}
			shape, err := r.object(e)
			if err != nil {
				return err
			}
			if shape.Shape != Point {
				t.Shapes = append(t.Shapes, shape)
			}
		}
	}
	return nil
}

// addPicture makes a tile of a collection of images.
func (r *reader) addPicture(set *tileset, e *element, a *gotiled.TilesetTile) error {
	picture, err := r.image(e.child("image"))
	if err != nil || picture == nil {
		return err
	}
	corner := image.Pt(a.X, a.Y)
	region := image.Rectangle{corner, corner.Add(image.Pt(cmp.Or(a.Width, picture.Size.X), cmp.Or(a.Height, picture.Size.Y)))}
	if region.Empty() || !region.In(image.Rectangle{Max: picture.Size}) {
		return e.Errorf("the tile is not inside its image, which is %d by %d pixels", picture.Size.X, picture.Size.Y)
	}
	if more := int64(a.ID) + 1 - int64(len(set.tiles)); more > 0 {
		if err := r.tiles.spend(e.Place, more); err != nil {
			return err
		}
		set.tiles = slices.Grow(set.tiles, int(more))[:a.ID+1]
	}
	set.tiles[a.ID] = &Tile{Set: set.Tileset, Image: picture, Region: region}
	return nil
}

func (set *tileset) find(id uint32) *Tile {
	if int64(id) < int64(len(set.tiles)) {
		return set.tiles[id]
	}
	return nil
}
