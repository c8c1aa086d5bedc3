// Package convex cuts polygons into convex parts.
package convex

import (
	"errors"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// The reasons for which [Split] fails.
var (
	ErrFlat    = errors.New("the polygon has no area")
	ErrCrosses = errors.New("the polygon crosses itself")
)

// Split returns convex polygons that together cover a polygon exactly, and do not
// overlap. The outline may touch itself, as around a hole, but not cross itself.
func Split(outline []mgl64.Vec2) ([][]mgl64.Vec2, error) {
	points := simplified(outline)
	if crosses(points) {
		return nil, ErrCrosses
	}
	whole := areaOf(points)
	if len(points) < 3 || whole == 0 {
		return nil, ErrFlat
	}
	if whole < 0 {
		slices.Reverse(points)
	}
	var parts [][]mgl64.Vec2
	var covered float64
	for len(points) >= 3 {
		first, count := findPart(points)
		if count == 0 {
			return nil, ErrCrosses
		}
		points = slices.Concat(points[first:], points[:first])
		parts, covered = append(parts, slices.Clone(points[:count])), covered+areaOf(points[:count])
		points = simplified(slices.Delete(points, 1, count-1))
	}
	// An outline can also cross itself at one of its own corners, and go round twice.
	if whole = math.Abs(whole); math.Abs(covered-whole) > whole*1e-6 || overlap(parts, whole*1e-9) {
		return nil, ErrCrosses
	}
	return parts, nil
}

// overlap reports whether two anticlockwise convex parts have no edge between them.
func overlap(parts [][]mgl64.Vec2, slack float64) bool {
	separates := func(own, other []mgl64.Vec2) bool {
		for i, a := range own {
			if !slices.ContainsFunc(other, func(p mgl64.Vec2) bool { return turn(a, own[(i+1)%len(own)], p) > slack }) {
				return true
			}
		}
		return false
	}
	for i, a := range parts {
		if slices.ContainsFunc(parts[:i], func(b []mgl64.Vec2) bool { return !separates(a, b) && !separates(b, a) }) {
			return true
		}
	}
	return false
}

// areaOf returns a polygon's area, which is negative if its points run clockwise.
func areaOf(points []mgl64.Vec2) (area float64) {
	for i := 2; i < len(points); i++ {
		area += turn(points[0], points[i-1], points[i]) / 2
	}
	return area
}

// turn is positive if the way from a through b to c bends to the left. The
// conversions keep a processor from fusing the products, which would change the bits.
func turn(a, b, c mgl64.Vec2) float64 {
	return float64((b[0]-a[0])*(c[1]-a[1])) - float64((b[1]-a[1])*(c[0]-a[0]))
}

// simplified returns the corners of an outline, without the points on straight lines.
func simplified(outline []mgl64.Vec2) (corners []mgl64.Vec2) {
	for _, p := range outline {
		for n := len(corners); n >= 2 && turn(corners[n-2], corners[n-1], p) == 0; n-- {
			corners = corners[:n-1]
		}
		if len(corners) == 0 || corners[len(corners)-1] != p {
			corners = append(corners, p)
		}
	}
	for n := len(corners); n >= 3; n = len(corners) {
		switch {
		case turn(corners[n-2], corners[n-1], corners[0]) == 0:
			corners = corners[:n-1]
		case turn(corners[n-1], corners[0], corners[1]) == 0:
			corners = corners[1:]
		default:
			return corners
		}
	}
	return corners
}

func crosses(points []mgl64.Vec2) bool {
	for i, a := range points {
		b := points[(i+1)%len(points)]
		for j := i + 2; j < len(points); j++ {
			c, d := points[j], points[(j+1)%len(points)]
			if turn(a, b, c)*turn(a, b, d) < 0 && turn(c, d, a)*turn(c, d, b) < 0 {
				return true
			}
		}
	}
	return false
}

// findPart returns a run of corners of an anticlockwise polygon that can be cut off
// as one convex part. It starts from an ear, and takes in the corners that follow.
func findPart(points []mgl64.Vec2) (first, count int) {
	at := func(i int) mgl64.Vec2 { return points[i%len(points)] }
	for first := range points {
		count := 2
		for ; count < len(points); count++ {
			a, b, c := at(first), at(first+count-1), at(first+count)
			if turn(at(first+count-2), b, c) <= 0 || turn(c, a, at(first+1)) <= 0 || !isEmpty(a, b, c, points) {
				break
			}
		}
		if count > 2 {
			return first, count
		}
	}
	return 0, 0
}

// isEmpty reports whether none of the points is in or on a triangle, but at its corners.
func isEmpty(a, b, c mgl64.Vec2, points []mgl64.Vec2) bool {
	return turn(a, b, c) > 0 && !slices.ContainsFunc(points, func(p mgl64.Vec2) bool {
		return turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && p != a && p != b && p != c
	})
}
