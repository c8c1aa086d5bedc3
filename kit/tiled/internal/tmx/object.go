package tmx

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	gotiled "github.com/lafriks/go-tiled"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/tile"
)

// A Shape is the form of an [Object].
type Shape uint8

// The shapes. A rectangle, an ellipse or a capsule with no size is a Point.
const (
	Rectangle Shape = iota
	Ellipse
	Capsule
	Point
	Polygon
	Polyline
	Text
	Picture
)

var shapes = map[string]Shape{"ellipse": Ellipse, "capsule": Capsule, "point": Point, "polygon": Polygon, "polyline": Polyline, "text": Text}

// An Object has its own values over those of its template and of its tile.
type Object struct {
	Place
	ID          uint32 // It is 0 in a file from before Tiled 0.11.
	Name, Class string
	Shape       Shape
	// Rotation turns the object clockwise about its Position, in degrees.
	Position, Size mgl64.Vec2
	Rotation       float64
	Visible        bool
	Opacity        float32
	Properties     Properties

	Points       []mgl64.Vec2 // These count from the Position.
	Text         string
	Tile         *Tile
	FlipX, FlipY bool
}

// A template is an object whose attributes others start from.
type template struct {
	element *element
	object  *Object
}

// object reads an <object> of the map, or a tile's collision shape.
func (r *reader) object(e *element) (*Object, error) {
	base := &template{new(element), new(Object)}
	if source := e.attr("template"); source != "" {
		var err error
		if base, err = r.template(e, resolve(e.Place, source)); err != nil {
			return nil, err
		}
	}
	inherited := len(base.object.Text)
	for _, a := range base.element.Attr {
		inherited += len(a.Value)
	}
	if err := r.items.spend(e.Place, int64(inherited/bytesPerItem)); err != nil {
		return nil, err
	}
	o, err := r.objectOver(e, base, r.tile)
	if err != nil {
		return nil, err
	}
	if o.Tile != nil {
		o.Shape, o.Class, o.Properties = Picture, cmp.Or(o.Class, o.Tile.Class), o.Properties.Over(o.Tile.Properties)
		o.Size = mgl64.Vec2{cmp.Or(o.Size[0], o.Tile.Size()[0]), cmp.Or(o.Size[1], o.Tile.Size()[1])}
	} else if o.Shape <= Capsule && o.Size == (mgl64.Vec2{}) {
		o.Shape = Point
	}
	return o, r.charge(e.Place, o.Properties, len(o.Points)+len(o.Class)/bytesPerItem)
}

// objectOver reads an <object> over its template. The function finds the tiles of e's own file.
func (r *reader) objectOver(e *element, base *template, find func(tile.Cell) *Tile) (*Object, error) {
	// Of two attributes with one name, the decoder keeps the later.
	both := element{Place: e.Place, StartElement: xml.StartElement{Name: e.Name, Attr: slices.Concat(base.element.Attr, e.Attr)}}
	var a gotiled.Object
	if err := both.decode(&a); err != nil {
		return nil, err
	}
	if err := checkNumbers(e.Place, a.X, a.Y, a.Width, a.Height, a.Rotation, float64(a.Opacity)); err != nil {
		return nil, err
	}
	if a.Width < 0 || a.Height < 0 {
		return nil, e.Errorf("an object cannot have a width or a height below zero")
	}
	o := *base.object
	o.Place, o.ID, o.Name, o.Visible, o.Opacity = e.Place, a.ID, a.Name, a.Visible, scalar.Clamp(a.Opacity, 0, 1)
	o.Class = strings.TrimSpace(cmp.Or(e.attr("class"), e.attr("type"), o.Class))
	o.Position, o.Size, o.Rotation = mgl64.Vec2{a.X, a.Y}, mgl64.Vec2{a.Width, a.Height}, a.Rotation
	if cell := tile.Cell(a.GID &^ hexagonalTurn); e.attr("gid") != "" && cell.Tile() != 0 {
		if o.Tile, o.FlipX, o.FlipY = find(cell), cell&tile.FlipX != 0, cell&tile.FlipY != 0; o.Tile == nil {
			return nil, e.Errorf("the object has tile %d, which no tileset has", cell.Tile())
		} else if cell&tile.FlipDiagonal != 0 {
			return nil, e.Errorf("the diagonal flip of an object is not supported; give it a rotation")
		}
	}
	own, err := r.properties(e)
	if err != nil {
		return nil, err
	}
	o.Properties = own.Over(o.Properties)
	return &o, o.readShape(e)
}

func (o *Object) readShape(parent *element) error {
	for _, e := range parent.children {
		shape, known := shapes[e.tag()]
		if e.tag() == "properties" {
			continue
		} else if !known {
			return e.Errorf("the shape <%s> is not supported", literal.Shorten(e.tag(), 60))
		}
		if o.Shape, o.Points, o.Text = shape, nil, ""; shape == Text {
			o.Text = string(e.text)
		} else if shape == Polygon || shape == Polyline {
			if err := o.readPoints(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Object) readPoints(e *element) error {
	text := strings.ReplaceAll(strings.Join(strings.Fields(e.attr("points")), " "), ", ", ",")
	var points gotiled.Points
	if err := points.UnmarshalXMLAttr(xml.Attr{Value: text}); err != nil || len(points) == 0 {
		return e.Errorf("%s is not a list of points such as \"0,0 16,8\"", literal.Show(text))
	}
	for _, p := range points {
		if err := checkNumbers(e.Place, p.X, p.Y); err != nil {
			return err
		}
		o.Points = append(o.Points, mgl64.Vec2{p.X, p.Y})
	}
	return nil
}

// template returns the template in a file that e refers to.
func (r *reader) template(e *element, name string) (*template, error) {
	if t := r.templates[name]; t != nil {
		return t, nil
	}
	root, err := r.open(e, name, "template")
	if err != nil {
		return nil, err
	}
	t := &template{element: root.child("object")}
	if t.element == nil || t.element.attr("template") != "" {
		return nil, root.Errorf("a template needs an <object> that has no template itself")
	}
	set := placedTileset{tileset: new(tileset)}
	if e := root.child("tileset"); e != nil {
		if set, err = r.placeTileset(e); err != nil {
			return nil, err
		}
	}
	find := func(c tile.Cell) *Tile { return set.find(c.Tile() - set.first) }
	if t.object, err = r.objectOver(t.element, &template{new(element), new(Object)}, find); err != nil {
		return nil, err
	}
	t.element.Attr = slices.DeleteFunc(t.element.Attr, func(a xml.Attr) bool { return a.Name.Local == "id" })
	r.templates[name] = t
	return t, nil
}
