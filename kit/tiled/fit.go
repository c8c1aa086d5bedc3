package tiled

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/kit/transform"
)

// fit gives an entity the size of a rectangle, an ellipse, a capsule or a tile, and
// returns where it goes. Its collider, sprites and mesh keep their proportions.
func (o *object) fit(c components, t *transform.Transform) (pose, error) {
	at := pose{origin: o.centre}
	collider, batch := prefabfile.Find[physics.Collider](c), prefabfile.Find[render.SpriteBatch](c)
	switch {
	case o.Shape == tmx.Point || o.Shape == tmx.Text:
		return at, nil
	case o.ground != nil:
		o.addGround(c)
		return pose{origin: o.groundCorner}, nil
	case o.Tile != nil && o.Class != "":
		return at, o.fitToTile(c, t)
	case collider != nil && collider.Shape == physics.Plane:
		return at, errors.New("a Plane has no size; place it with a point")
	}
	scale := mgl32.Vec2{mgl32.Abs(t.Scale[0]), mgl32.Abs(t.Scale[1])}
	want := o.level.size(o.size)
	_, size := extentOf(collider, batch)
	stretch(c, t, per(per(want, scale), size))
	centre, _ := extentOf(collider, batch)
	offset := mgl64.Vec2{float64(centre[0] * t.Scale[0]), float64(-centre[1] * t.Scale[1])}
	at.origin = at.origin.Sub(times(offset, mgl64.Vec2{o.level.scale, o.level.scale}))
	if collider != nil {
		at.quarterTurn = o.reshape(collider, t, want)
	}
	if at.quarterTurn {
		turnContents(t, collider, batch)
	}
	return at, nil
}

// fitToTile takes a prefab to be made for its tile at the tile's own size. The collider
// goes where the tile's collision shape is, if that is a single box.
func (o *object) fitToTile(c components, t *transform.Transform) error {
	whole, collider, shapes := o.Tile.Size(), prefabfile.Find[physics.Collider](c), o.Tile.Shapes
	box, single := tmx.Object{Size: whole}, len(shapes) == 1 && shapes[0].Shape <= tmx.Capsule && shapes[0].Rotation == 0
	if single {
		box = *shapes[0]
	} else if collider != nil {
		box.Size = mgl64.Vec2{}
	}
	if collider == nil && o.solid && len(shapes) > 0 && (!single || box.Shape != tmx.Rectangle) {
		return errors.New("collision shapes other than one upright rectangle are not supported for a solid tile object with a class; give the prefab a Collider, or clear the class")
	}
	if box.Size != (mgl64.Vec2{}) && (collider != nil || o.solid) {
		collider = prefabfile.Add[physics.Collider](c)
		scale := mgl32.Vec2{mgl32.Abs(t.Scale[0]), mgl32.Abs(t.Scale[1])}
		resize(collider, per(o.level.size(box.Size), scale))
		collider.Offset = per(o.level.point(box.Position.Add(box.Size.Sub(whole).Mul(0.5))), scale).Vec3(collider.Offset[2])
	}
	stretch(c, t, per(o.level.size(o.size), o.level.size(whole)))
	return nil
}

// extentOf returns the box that stands for a prefab: that of its collider, or else
// of its sprites, or else of a built-in mesh.
func extentOf(collider *physics.Collider, batch *render.SpriteBatch) (centre, size mgl32.Vec2) {
	switch {
	case collider != nil && collider.Shape == physics.Sphere:
		return collider.Offset.Vec2(), mgl32.Vec2{2, 2}.Mul(collider.Radius)
	case collider != nil && collider.Shape == physics.Capsule:
		return collider.Offset.Vec2(), mgl32.Vec2{2 * collider.Radius, 2*collider.Radius + collider.Height}
	case collider != nil:
		return collider.Offset.Vec2(), collider.HalfExtents.Vec2().Mul(2)
	case batch == nil || len(batch.Sprites) == 0:
		return mgl32.Vec2{}, mgl32.Vec2{1, 1}
	}
	lo := batch.Sprites[0].Position.Vec2()
	hi := lo
	for _, s := range batch.Sprites {
		for axis := range 2 {
			half := mgl32.Abs(s.Size[axis]) / 2
			lo[axis], hi[axis] = min(lo[axis], s.Position[axis]-half), max(hi[axis], s.Position[axis]+half)
		}
	}
	return lo.Add(hi).Mul(0.5), hi.Sub(lo)
}

// stretch makes an entity larger. It changes the scale only for a mesh, which has no
// size of its own, so that a game is free to mirror the others.
func stretch(c components, t *transform.Transform, factor mgl32.Vec2) {
	if factor == (mgl32.Vec2{1, 1}) {
		return
	}
	grow := func(v []float32) { v[0], v[1] = v[0]*factor[0], v[1]*factor[1] }
	if prefabfile.Find[render.MeshRenderer](c) != nil {
		grow(t.Scale[:])
		return
	}
	if batch := prefabfile.Find[render.SpriteBatch](c); batch != nil {
		for i := range batch.Sprites {
			grow(batch.Sprites[i].Position[:])
			grow(batch.Sprites[i].Size[:])
		}
	}
	if collider := prefabfile.Find[physics.Collider](c); collider != nil {
		_, size := extentOf(collider, nil)
		grow(size[:])
		grow(collider.Offset[:])
		resize(collider, size)
	}
}

// resize makes a collider the largest of its shape that fits in a box.
func resize(collider *physics.Collider, size mgl32.Vec2) {
	switch radius := min(size[0], size[1]) / 2; collider.Shape {
	case physics.Sphere:
		collider.Radius = radius
	case physics.Capsule:
		collider.Radius, collider.Height = radius, size[1]-2*radius
	default:
		collider.HalfExtents = size.Mul(0.5).Vec3(collider.HalfExtents[2])
	}
}

// reshape gives a collider the object's shape and a size in the map's units. It reports
// whether the entity has to lie on its side, since a capsule runs along Y.
func (o *object) reshape(collider *physics.Collider, t *transform.Transform, size mgl32.Vec2) (quarterTurn bool) {
	x, y, z := mgl32.Abs(t.Scale[0]), mgl32.Abs(t.Scale[1]), mgl32.Abs(t.Scale[2])
	if round := o.Shape == tmx.Ellipse || o.Shape == tmx.Capsule; round && size[0] == size[1] {
		collider.Shape = physics.Sphere
	} else if round {
		collider.Shape, quarterTurn = physics.Capsule, size[0] > size[1]
	}
	if quarterTurn {
		size, x, y = mgl32.Vec2{size[1], size[0]}, y, x
	}
	// Each shape grows with the entity's scale in a way of its own.
	switch resize(collider, size); collider.Shape {
	case physics.Sphere:
		collider.Radius /= max(x, y, z)
	case physics.Capsule:
		own := per(mgl32.Vec2{collider.Radius, collider.Height}, mgl32.Vec2{max(x, z), y})
		collider.Radius, collider.Height = own[0], own[1]
	default:
		resize(collider, per(size, mgl32.Vec2{x, y}))
	}
	return quarterTurn
}

// turnContents keeps sprites and a mesh as they look while their entity turns a quarter clockwise.
func turnContents(t *transform.Transform, collider *physics.Collider, batch *render.SpriteBatch) {
	back := func(v *mgl32.Vec3) { v[0], v[1] = 0-v[1], v[0] }
	t.Scale[0], t.Scale[1] = t.Scale[1], t.Scale[0]
	back(&collider.Offset)
	half := &collider.HalfExtents // These count if a property has made the shape a box.
	half[0], half[1] = half[1], half[0]
	for i := 0; batch != nil && i < len(batch.Sprites); i++ {
		back(&batch.Sprites[i].Position)
		batch.Sprites[i].Angle += 90
	}
}
