package tiled

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/trig"
	"github.com/muster/muster/kit/tiled/internal/convex"
	"github.com/muster/muster/kit/tiled/internal/tmx"
)

// times multiplies axis by axis. Here and below, a conversion around a product keeps
// a processor from fusing it with a sum, so that a map gives the same bits everywhere.
func times(a, b mgl64.Vec2) mgl64.Vec2 { return mgl64.Vec2{float64(a[0] * b[0]), float64(a[1] * b[1])} }

// turned turns a point from +X towards +Y, which in Tiled is clockwise.
func turned(p mgl64.Vec2, degrees float64) mgl64.Vec2 {
	sin, cos := trig.HalfAngle(2 * degrees)
	if math.Mod(degrees, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos)
	}
	return times(p, mgl64.Vec2{cos, cos}).Add(times(mgl64.Vec2{p[1], p[0]}, mgl64.Vec2{-sin, sin}))
}

// arcSteps is how many sides stand for a quarter of an ellipse.
const arcSteps = 4

// outline returns the corners of an object's shape, from its position and before its rotation.
func outline(o *tmx.Object) []mgl64.Vec2 {
	radius := o.Size.Mul(0.5)
	switch o.Shape {
	case tmx.Polygon, tmx.Polyline:
		return o.Points
	case tmx.Capsule:
		radius = mgl64.Vec2{1, 1}.Mul(min(radius[0], radius[1]))
	case tmx.Ellipse:
	default:
		return []mgl64.Vec2{{0, 0}, {o.Size[0], 0}, o.Size, {0, o.Size[1]}}
	}
	var points []mgl64.Vec2
	far := o.Size.Sub(radius)
	for quarter, centre := range [...]mgl64.Vec2{far, {radius[0], far[1]}, radius, {far[0], radius[1]}} {
		for step := range arcSteps + 1 {
			points = append(points, centre.Add(times(turned(mgl64.Vec2{1, 0}, 90*(float64(quarter)+float64(step)/arcSteps)), radius)))
		}
	}
	return points
}

// convexParts cuts an outline in pixels into the polygons of a tile, which has a top
// left corner and a size.
func (v *level) convexParts(o *tmx.Object, points []mgl64.Vec2, corner, size mgl64.Vec2) (polygons [][]mgl32.Vec2, _ error) {
	switch {
	case o.Shape == tmx.Polyline && (len(points) < 4 || points[0] != points[len(points)-1]):
		return nil, o.Errorf("a solid polyline is not supported; close it into a polygon")
	case o.Shape == tmx.Text:
		return nil, o.Errorf("solid text is not supported")
	}
	if err := v.work.cutPolygon(o.Place, len(points)); err != nil {
		return nil, err
	}
	parts, err := convex.Split(points)
	if err != nil {
		return nil, o.Errorf("this shape cannot be solid: %v", err)
	}
	for _, part := range parts {
		polygon := make([]mgl32.Vec2, len(part))
		for i, p := range part {
			polygon[i] = mgl32.Vec2{float32((p[0] - corner[0]) / size[0]), float32(1 - (p[1]-corner[1])/size[1])}
		}
		polygons = append(polygons, polygon)
	}
	return polygons, nil
}

// polygonsOf returns a tile's collision shapes, or nil if the whole tile is solid.
func (v *level) polygonsOf(t *tmx.Tile) ([][]mgl32.Vec2, error) {
	polygons, known := v.shapes[t]
	if known {
		return polygons, nil
	}
	for _, o := range t.Shapes {
		points := slices.Clone(outline(o))
		for i, p := range points {
			points[i] = o.Position.Add(turned(p, o.Rotation))
		}
		parts, err := v.convexParts(o, points, mgl64.Vec2{}, t.Size())
		if err != nil {
			return nil, err
		}
		polygons = append(polygons, parts...)
	}
	if len(polygons) == 1 && isWhole(polygons[0]) {
		polygons = nil
	}
	v.shapes[t] = polygons
	return polygons, nil
}

func isWhole(polygon []mgl32.Vec2) bool {
	return len(polygon) == 4 && !slices.ContainsFunc(polygon, func(p mgl32.Vec2) bool { return p[0] != 0 && p[0] != 1 || p[1] != 0 && p[1] != 1 })
}

// boundsOf returns the top left corner and the size of the box around some points.
func boundsOf(points []mgl64.Vec2) (corner, size mgl64.Vec2) {
	lo, hi := points[0], points[0]
	for _, p := range points {
		lo, hi = mgl64.Vec2{min(lo[0], p[0]), min(lo[1], p[1])}, mgl64.Vec2{max(hi[0], p[0]), max(hi[1], p[1])}
	}
	return lo, hi.Sub(lo)
}
