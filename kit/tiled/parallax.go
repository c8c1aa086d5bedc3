package tiled

import (
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
)

func scrolls(l *tmx.Layer) bool { return l.Parallax != mgl64.Vec2{1, 1} }

// scroll gives an entity the parallax of its layer. That moves only the picture, so
// nothing may collide.
func (v *level) scroll(c components, l *tmx.Layer) error {
	if !scrolls(l) {
		return nil
	}
	if hasAny(c, func(*physics.Collider) bool { return true }) || hasAny(c, hasSolidTiles) {
		return errors.New("a Collider or a solid TileLayer, also on a prefab's child, is not supported in a layer with a parallax factor; use a prefab without one, or another layer")
	}
	*prefabfile.Add[render.Parallax](c) = render.Parallax{
		Factor: mgl32.Vec2{float32(l.Parallax[0]), float32(l.Parallax[1])}, Origin: v.point(v.m.ParallaxOrigin),
	}
	return nil
}

func hasSolidTiles(l *tile.Layer) bool {
	return slices.ContainsFunc(l.Tiles, func(t tile.Tile) bool { return t.Solid })
}

// hasAny reports whether the entity or a descendant has a T that passes a test.
func hasAny[T any](c components, test func(*T) bool) bool {
	for value := range c.Below(core.KeyFor[T]()) {
		if test(value.(*T)) {
			return true
		}
	}
	own := prefabfile.Find[T](c)
	return own != nil && test(own)
}
