package tiled

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// findRoute finds the path that the object follows: the one that its route property
// refers to, or else its own.
func (o *object) findRoute() error {
	p := o.Properties.Find(routeProperty)
	if p == nil || p.Type != "object" || len(p.Objects) == 0 {
		if o.isPath() {
			o.route = o.placedObject
		}
		return nil
	}
	path := o.level.objects[p.Objects[0]]
	if path.Object == nil {
		return nil // All the references are checked later.
	} else if !path.isPath() {
		return p.Errorf("the route refers to object %d, which is neither a polyline nor a polygon", path.ID)
	}
	o.route = path
	return o.level.work.copyItems(o.Place, 2*len(path.Points))
}

func takesRoute(c components) bool {
	return prefabfile.Find[ai.Route](c) != nil || prefabfile.Find[ai.Steering](c) != nil
}

func takesSpline(c components) bool {
	return prefabfile.Find[anim.Spline](c) != nil || prefabfile.Find[anim.SplineFollower](c) != nil
}

func takesPath(c components) bool { return takesRoute(c) || takesSpline(c) }

// addRoutes gives the entity its path in the forms that its components use.
func (o *object) addRoutes(c components, t *transform.Transform) {
	if o.route.Object == nil {
		return
	}
	own := o.route.Object == o.Object
	if own && o.solid {
		return
	}
	points, closed := o.level.pathOf(o.route)
	if takesRoute(c) || !takesSpline(c) && (!own || o.Shape == tmx.Polyline) {
		route := prefabfile.Add[ai.Route](c)
		// The frame is the map's root, since the line may be the very entity that moves.
		route.Waypoints, route.RelativeTo = slices.Clone(points), registry.Entity(c.Ref(""))
		for i := len(points) - 2; i > 0 && !closed && !route.Once; i-- { // The way back is along the line too.
			route.Waypoints = append(route.Waypoints, points[i])
		}
	}
	if takesSpline(c) {
		// The points of a follower's own Spline are in its parent's space.
		if follower := prefabfile.Find[anim.SplineFollower](c); follower == nil || follower.Source != (registry.Entity{}) {
			inverse := t.Matrix().Inv()
			for i, p := range points {
				points[i] = mgl32.TransformCoordinate(p, inverse)
			}
		}
		*prefabfile.Add[anim.Spline](c) = anim.Spline{Points: points, Closed: closed}
	}
}

// pathOf returns the points of a polygon or a polyline in the map's space.
func (v *level) pathOf(o placedObject) (points []mgl32.Vec3, closed bool) {
	for _, p := range o.Points {
		points = append(points, v.point(o.onMap(p)).Vec3(0))
	}
	if last := len(points) - 1; last > 1 && points[0] == points[last] {
		return points[:last], true
	}
	return points, o.Shape == tmx.Polygon
}
