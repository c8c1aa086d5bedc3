package tmx

import (
	"cmp"
	"image"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	gotiled "github.com/lafriks/go-tiled"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/tile"
)

// A Kind says what a [Layer] holds.
type Kind uint8

// The kinds of layer.
const (
	TileLayer Kind = iota
	ObjectLayer
	ImageLayer
)

var kinds = map[string]Kind{"layer": TileLayer, "objectgroup": ObjectLayer, "imagelayer": ImageLayer}

// A Layer has its own values combined with those of the groups around it.
type Layer struct {
	Place
	Kind        Kind
	ID          uint32 // It is 0 in a file from before Tiled 1.2.
	Name, Class string
	Offset      mgl64.Vec2
	Parallax    mgl64.Vec2
	Color       mgl32.Vec4 // This is the tint, with the opacity in its alpha.
	Visible     bool
	Properties  Properties

	// A tile layer has its Cells row by row, and each is empty or numbers a tile.
	Bounds image.Rectangle
	Cells  []tile.Cell

	// An object layer is drawn in the order of its Objects, or else TopDown.
	Objects []*Object
	TopDown bool

	// An image layer may lack an Image.
	Image  *Image
	Repeat [2]bool
}

// readLayers reads the layers in a map or a group.
func (r *reader) readLayers(parent *element, around *Layer) error {
	for _, e := range parent.children {
		kind, isLayer := kinds[e.tag()]
		if !isLayer && e.tag() != "group" {
			continue
		}
		l, err := r.layer(e, around)
		switch {
		case err != nil:
		case !isLayer:
			err = r.readLayers(e, l)
		case kind == TileLayer:
			err = r.findChunks(l, e)
		case kind == ObjectLayer:
			err = r.readObjects(l, e)
		default:
			l.Image, err = r.image(e.child("image"))
		}
		if err != nil {
			return err
		}
		if isLayer {
			l.Kind, r.m.Layers = kind, append(r.m.Layers, l)
		}
	}
	return nil
}

// layer reads what all the kinds of layer have.
func (r *reader) layer(e *element, around *Layer) (*Layer, error) {
	var a gotiled.ImageLayer // It has the attributes of the others too.
	var more struct {
		Tint *gotiled.HexColor `xml:"tintcolor,attr"`
	}
	if err := cmp.Or(r.layers.spend(e.Place, 1), e.decode(&a), e.decode(&more)); err != nil {
		return nil, err
	}
	if a.Mode != "normal" {
		return nil, e.Errorf("the blend mode %s of layer %s is not supported", literal.Show(a.Mode), literal.Show(a.Name))
	}
	offset := mgl64.Vec2{a.OffsetX, a.OffsetY}
	if _, given := e.lookUp("offsetx"); !given && e.tag() == "imagelayer" { // Before Tiled 0.15 it had these.
		offset = offset.Add(mgl64.Vec2{float64(a.X), float64(a.Y)})
	} else if a.X != 0 || a.Y != 0 {
		return nil, e.Errorf("the x and y of layer %s are not supported; give it an offset", literal.Show(a.Name))
	}
	l := &Layer{
		Place: e.Place, ID: a.ID, Name: a.Name, Class: a.Class, Visible: around.Visible && a.Visible,
		Offset: around.Offset.Add(offset), Repeat: [2]bool{a.RepeatX, a.RepeatY},
		Parallax: mgl64.Vec2{around.Parallax[0] * float64(a.ParallaxX), around.Parallax[1] * float64(a.ParallaxY)},
	}
	for i, part := range colorOf(more.Tint, white) {
		l.Color[i] = around.Color[i] * part
	}
	l.Color[3] *= scalar.Clamp(a.Opacity, 0, 1)
	if err := checkNumbers(e.Place, l.Offset[0], l.Offset[1], l.Parallax[0], l.Parallax[1], float64(a.Opacity)); err != nil {
		return nil, err
	}
	own, err := r.properties(e)
	if err != nil {
		return nil, err
	}
	l.Properties = own.Over(around.Properties)
	return l, r.charge(e.Place, l.Properties, 0)
}

func (r *reader) readObjects(l *Layer, parent *element) error {
	l.TopDown = parent.attr("draworder") != "index"
	for e := range parent.all("object") {
		if err := r.objects.spend(e.Place, 1); err != nil {
			return err
		}
		o, err := r.object(e)
		if err != nil {
			return err
		}
		if o.ID != 0 && r.objectIDs[o.ID] {
			return e.Errorf("two objects have the id %d", o.ID)
		}
		r.objectIDs[o.ID], l.Objects = true, append(l.Objects, o)
	}
	return nil
}

// charge counts what an object or a layer has, some of which many may have inherited.
func (r *reader) charge(at Place, properties Properties, points int) error {
	n := int64(points)
	for _, p := range properties {
		n += 1 + int64(len(p.Value))/bytesPerItem
	}
	return r.items.spend(at, n)
}
