package tiled

import (
	"cmp"
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/trig"
	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
)

// A placedObject is an object with its layer.
type placedObject struct {
	*tmx.Object
	layer *tmx.Layer
}

// onMap returns the pixel of a point that counts from the object's position and turns with it.
func (o placedObject) onMap(p mgl64.Vec2) mgl64.Vec2 {
	return o.layer.Offset.Add(o.Position).Add(turned(p, o.Rotation))
}

func (o placedObject) isPath() bool { return o.Shape == tmx.Polygon || o.Shape == tmx.Polyline }

// An object describes the entity for one of Tiled's. It does not change once it is made.
type object struct {
	placedObject
	level    *level
	priority int16
	order    int32 // It is below zero, and so under whatever the game spawns.
	filter   filter
	size     mgl64.Vec2 // This is that of the shape, or of the picture.
	centre   mgl64.Vec2 // It counts from the object's position.
	route    placedObject

	solid, oneWay bool
	// ground is a layer of one cell, for a solid shape that no Collider has. Its
	// cell's top left is at groundCorner, which counts from the object's position.
	ground       *tile.Layer
	groundCorner mgl64.Vec2
	groundErr    error // This is why the shape cannot be solid.
}

func (v *level) addObjects(l *tmx.Layer, priority int16) error {
	around, err := layerSolidity(l)
	if err != nil {
		return err
	}
	filter, err := filterOf(l)
	if err != nil {
		return err
	}
	v.warnOfLostOverrides(l)
	for i, from := range l.Objects {
		o := &object{placedObject: placedObject{from, l}, level: v, priority: priority, order: int32(i - len(l.Objects)), filter: filter}
		o.measure()
		if err := cmp.Or(o.checkText(), o.findRoute(), o.findGround(around)); err != nil {
			return err
		}
		if err := v.addChild(tmx.ObjectKey(o.ID), o.Name, description{o.Place, o.Class, o.adds(), o.Properties, o.finish}); err != nil {
			return err
		}
	}
	return nil
}

func (o *object) measure() {
	switch {
	case o.Tile != nil:
		var offset mgl64.Vec2
		o.size, offset = fitted(o.Tile, o.Size)
		o.centre = times(mgl64.Vec2{0.5, 0.5}.Sub(o.Tile.Set.Alignment), o.Size).Add(offset)
	case o.Shape != tmx.Point && !o.isPath():
		o.size, o.centre = o.Size, o.Size.Mul(0.5)
	}
}

func (o *object) checkText() error {
	if o.Shape == tmx.Text && o.Class == "" && o.Visible && o.layer.Visible {
		return o.Errorf("drawing text is not supported; hide the object, or give it the class of a prefab that draws it")
	}
	return nil
}

// ownSolidity returns the answers that go before those of the object's layer. With no
// class that leaves out its tile's, which come after, as they do in a tile layer.
func (o *object) ownSolidity() (solidity, error) {
	if o.Tile == nil || o.Class != "" {
		return solidityOf(o.Properties)
	}
	var own tmx.Properties
	for _, name := range [...]string{solidProperty, oneWayProperty} {
		if p, ofTile := o.Properties.Find(name), o.Tile.Properties.Find(name); p != nil && (ofTile == nil || ofTile.Place != p.Place) {
			own = append(own, *p)
		}
	}
	return solidityOf(own)
}

// findGround works out what is solid. For an object with a class that is up to its prefab.
func (o *object) findGround(around solidity) error {
	own, err := o.ownSolidity()
	if err != nil {
		return err
	}
	if own.isSolid(false) && scrolls(o.layer) {
		return o.Errorf("the object cannot be solid, since its layer has a parallax factor")
	}
	s := own.over(around)
	if o.Class != "" {
		s = own
	}
	o.solid, o.oneWay = s.isSolid(false) && o.Shape != tmx.Point && o.Shape != tmx.Text, s.oneWay == yes
	t, size := tile.Tile{Solid: true, OneWay: o.oneWay}, o.size
	switch {
	case o.Tile != nil:
		if err := o.level.work.copyItems(o.Place, len(o.Tile.Frames)); err != nil || o.Class != "" {
			return err
		}
		t, o.solid, o.groundCorner = tile.Tile{}, false, o.centre.Sub(size.Mul(0.5))
		if err := o.level.makeSolid(&t, o.Tile, s); err != nil || !t.Solid {
			return err
		}
		if o.solid, o.oneWay = t.Polygons == nil, t.OneWay; o.solid {
			return nil
		}
	case o.isPath() && (o.solid || o.Class != "" && o.Shape == tmx.Polygon):
		o.groundCorner, size = boundsOf(o.Points)
		if t.Polygons, o.groundErr = o.level.convexParts(o.Object, o.Points, o.groundCorner, size); o.solid && o.groundErr != nil {
			return o.groundErr
		}
	default:
		return nil
	}
	o.ground = &tile.Layer{Columns: 1, Cells: []tile.Cell{1}, Tiles: []tile.Tile{t}, CellSize: o.level.size(size)}
	return o.level.work.copyTiles(o.Place, o.ground.Tiles)
}

// adds returns the components that the object is sure to have, so that its properties
// can set their fields.
func (o *object) adds() (keys []core.Key) {
	switch {
	case o.ground != nil && (o.solid || o.Class == ""):
		keys = append(keys, core.KeyFor[tile.Layer]())
	case o.solid && (o.Tile == nil || o.Class == ""):
		keys = append(keys, core.KeyFor[physics.Collider]())
	case o.isPath() && o.Class == "":
		keys = append(keys, core.KeyFor[ai.Route](), core.KeyFor[anim.Spline]())
	}
	if o.Tile != nil && o.Class == "" {
		keys = append(keys, core.KeyFor[render.SpriteBatch]())
	}
	return keys
}

// A pose is where an entity goes, in its object's own space.
type pose struct {
	origin      mgl64.Vec2
	quarterTurn bool
}

// finish shapes the components that the object has from its class and its properties.
func (o *object) finish(c components) error {
	t := prefabfile.Add[transform.Transform](c)
	if t.Scale == (mgl32.Vec3{}) {
		t.Scale = mgl32.Vec3{1, 1, 1}
	}
	var at pose
	var err error
	if o.isPath() {
		at, err = o.shapePath(c)
	} else {
		at, err = o.fit(c, t)
	}
	if err != nil {
		return err
	}
	o.place(c, t, at)
	o.describe(c, t, at)
	o.addRoutes(c, t)
	if o.Class == "" {
		o.filter.apply(c)
	}
	return cmp.Or(o.level.scroll(c, o.layer), o.paint(c, t, at))
}

// shapePath makes a polygon solid if the object or its prefab asks for that.
func (o *object) shapePath(c components) (pose, error) {
	collider, body := prefabfile.Find[physics.Collider](c), prefabfile.Find[physics.RigidBody](c)
	switch {
	case o.solid:
	case collider == nil || takesPath(c):
		return pose{origin: o.Points[0]}, nil
	case o.Shape == tmx.Polyline:
		return pose{}, errors.New("a polyline cannot be the shape of a Collider; draw a polygon or a rectangle, or give the prefab a Route to follow")
	case o.groundErr != nil:
		return pose{}, errors.New(messageOf(o.groundErr))
	}
	if collider != nil && collider.IsTrigger || body != nil && body.Type != physics.Static {
		return pose{}, errors.New("a polygon is not supported as the shape of a zone or of a body that moves; draw a rectangle or an ellipse")
	}
	layer := o.addGround(c)
	if collider != nil {
		layer.Layer, layer.Mask = collider.Layer, collider.Mask
		layer.Tiles[0].OneWay = o.oneWay || collider.OneWay
		c.Remove(core.KeyFor[physics.Collider]())
	}
	return pose{origin: o.groundCorner}, nil
}

func (o *object) addGround(c components) *tile.Layer {
	layer := prefabfile.Add[tile.Layer](c)
	layer.Columns, layer.Cells, layer.Tiles, layer.Visible = 1, []tile.Cell{1}, []tile.Tile{o.ground.Tiles[0]}, false
	layer.CellSize = per(o.ground.CellSize, prefabfile.Add[transform.Transform](c).Scale.Vec2())
	if o.FlipX {
		layer.Cells[0] |= tile.FlipX
	}
	if o.FlipY {
		layer.Cells[0] |= tile.FlipY
	}
	return layer
}

// mirrors reports whether flips go into the entity's scale. A solid tile's are in its cell and its sprite.
func (o *object) mirrors() bool { return o.ground == nil }

func (o *object) place(c components, t *transform.Transform, at pose) {
	t.Position = o.level.point(o.onMap(at.origin)).Vec3(t.Position[2])
	degrees := o.Rotation
	if at.quarterTurn {
		degrees += 90
	}
	if degrees != 0 {
		sin, cos := trig.HalfAngle(-degrees)
		if t.Rotation == (mgl32.Quat{}) {
			t.Rotation = mgl32.QuatIdent()
		}
		t.Rotation = mgl32.Quat{W: float32(cos), V: mgl32.Vec3{0, 0, float32(sin)}}.Mul(t.Rotation)
	}
	for axis, flipped := range [...]bool{o.FlipX, o.FlipY} {
		if flipped && o.mirrors() {
			t.Scale[axis] = -t.Scale[axis]
		}
	}
	if collider := prefabfile.Find[physics.Collider](c); collider != nil {
		if collider.OneWay = collider.OneWay || o.oneWay; collider.Shape == physics.Box && math.Mod(degrees, 90) != 0 && !o.isPath() {
			collider.Shape = physics.OrientedBox
		}
	}
}

// local returns a point of the object's own space in that of its entity.
func (o *object) local(p mgl64.Vec2, t *transform.Transform, at pose) mgl32.Vec2 {
	return per(o.level.point(p.Sub(at.origin)), t.Scale.Vec2())
}

func (o *object) describe(c components, t *transform.Transform, at pose) {
	info := Object{ID: o.ID, Class: o.Class, Text: o.Text}
	if o.size != (mgl64.Vec2{}) {
		info.Size = o.level.size(o.Size)
	}
	for _, p := range o.Points {
		info.Points = append(info.Points, o.local(p, t, at))
	}
	*prefabfile.Add[Object](c) = info
}

// per divides axis by axis, and leaves alone an axis whose divisor is zero.
func per(a, b mgl32.Vec2) mgl32.Vec2 {
	return mgl32.Vec2{a[0] / cmp.Or(b[0], 1), a[1] / cmp.Or(b[1], 1)}
}

// messageOf returns an error's text without its place.
func messageOf(err error) string {
	if placed, ok := errors.AsType[*prefab.Error](err); ok {
		return placed.Msg
	}
	return err.Error()
}
