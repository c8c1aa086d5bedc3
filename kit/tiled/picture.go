package tiled

import (
	"errors"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/trig"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/kit/transform"
)

// paint gives an object its tile's picture, unless its prefab has one, and draws it
// as a part of its layer.
func (o *object) paint(c components, t *transform.Transform, at pose) error {
	batch, mesh, custom := prefabfile.Find[render.SpriteBatch](c), prefabfile.Find[render.MeshRenderer](c), prefabfile.Find[render.CustomDraw](c)
	if o.Tile != nil && mesh == nil && custom == nil && (batch == nil || len(batch.Sprites) == 0) {
		if frames := o.shownFrames(); slices.ContainsFunc(frames, func(f tmx.Frame) bool { return f.Tile.Image != frames[0].Tile.Image }) {
			return errors.New("an object whose animation has frames in several images is not supported; put them on one sheet, or the tile in a tile layer")
		}
		batch = prefabfile.Add[render.SpriteBatch](c)
		o.addPicture(c, batch, t, at)
	}
	drawn := batch != nil || mesh != nil || custom != nil
	if !drawn && o.Class == "" { // A prefab may draw through its children, or a type of the game's.
		return nil
	}
	o.join(prefabfile.Add[render.DrawGroup](c))
	// On a tile layer a YSort would sort each tile, and not the object.
	if o.layer.TopDown && prefabfile.Find[render.YSort](c) == nil && (drawn || prefabfile.Find[tile.Layer](c) == nil) {
		// Tiled sorts by the object's own position, which for a tile is normally at its foot,
		// and for a shape at its top.
		foot := o.Position.Add(o.layer.Offset)
		if o.Tile == nil {
			sin, cos := trig.HalfAngle(2 * o.Rotation)
			foot[1] += max(o.Size[0]*sin, 0) + max(o.Size[1]*cos, 0)
		}
		prefabfile.Add[render.YSort](c).Offset = o.level.point(foot)[1] - t.Position[1]
	}
	return nil
}

func (o *object) join(g *render.DrawGroup) {
	g.Hidden, g.Order = g.Hidden || !o.Visible || !o.layer.Visible, o.order
	g.Priority = int16(scalar.Clamp(int(g.Priority)+int(o.priority), math.MinInt16, math.MaxInt16))
	if opacity := o.Opacity * o.layer.Color[3]; opacity < 1 {
		g.Fade = 1 - float32((1-g.Fade)*opacity)
	}
	o.tint(&g.Color)
}

func (o *object) tint(color *mgl32.Vec4) {
	tint := o.layer.Color.Vec3().Vec4(1)
	if tint == (mgl32.Vec4{1, 1, 1, 1}) {
		return
	}
	if *color == (mgl32.Vec4{}) {
		*color = tint
		return
	}
	for i := range color {
		color[i] *= tint[i]
	}
}

func (o *object) addPicture(c components, batch *render.SpriteBatch, t *transform.Transform, at pose) {
	sprite := render.Sprite{
		Position: o.local(o.centre, t, at).Vec3(0), Region: regionOf(o.Tile),
		Size: per(o.level.size(o.size), mgl32.Vec2{mgl32.Abs(t.Scale[0]), mgl32.Abs(t.Scale[1])}),
	}
	batch.TexturePath = o.Tile.Image.Name
	if frames := o.shownFrames(); len(frames) > 0 && prefabfile.Find[anim.SpriteSheet](c) == nil {
		clip := anim.SpriteClip{Count: int32(len(frames)), Mode: anim.Loop}
		sheet := prefabfile.Add[anim.SpriteSheet](c)
		for _, f := range frames {
			sheet.Regions, clip.Durations = append(sheet.Regions, regionOf(f.Tile)), append(clip.Durations, f.Duration)
		}
		sheet.Clips, batch.TexturePath = []anim.SpriteClip{clip}, frames[0].Tile.Image.Name
		prefabfile.Add[anim.SpriteAnimator](c)
	}
	if prefabfile.Find[anim.SpriteSheet](c) != nil {
		sprite.Region = mgl32.Vec4{0, 0, 1, 1}
	}
	for axis, flipped := range [...]bool{o.FlipX, o.FlipY} {
		if flipped && !o.mirrors() {
			sprite.Region[axis], sprite.Region[axis+2] = sprite.Region[axis+2], sprite.Region[axis]
		}
	}
	batch.Sprites = []render.Sprite{sprite}
}

// shownFrames returns the frames of the object's tile that take any time.
func (o *object) shownFrames() []tmx.Frame {
	return slices.DeleteFunc(slices.Clone(o.Tile.Frames), func(f tmx.Frame) bool { return f.Duration == 0 })
}
