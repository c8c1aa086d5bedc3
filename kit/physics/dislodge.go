package physics

import (
	"slices"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
)

var alongAxes = []vec.V{{Y: 1}, {X: 1}, {X: -1}, {Z: 1}, {Z: -1}, {Y: -1}}

func (c *candidate) lodges() bool { return c.deep() && c.other.Body == 0 && !c.porous }

// buries reports whether the middle of the actor's solid is in the obstacle, or on it.
func (c *candidate) buries(a *actor) bool {
	return collide.Separate(&c.other.Shape, &collide.Shape{Kind: collide.Round, Center: c.own.Center}, a.free).Width <= c.slop
}

// bars reports whether a shift takes the middle of the actor's solid into the obstacle.
func (c *candidate) bars(shift vec.V) bool {
	ray := collide.Ray{Origin: c.own.Center}
	ray.Dir, ray.Length = shift.Unit()
	_, _, hit := ray.Cast(&c.other.Shape)
	return hit
}

// overlapAt returns the gap once the actor is shifted, if it is then deep in the scenery.
func (c *candidate) overlapAt(a *actor, shift vec.V) (collide.Gap, bool) {
	if c.other.Body != 0 || c.porous {
		return collide.Gap{}, false
	}
	own := c.own.Moved(shift)
	g := collide.Separate(&c.other.Shape, own, a.free)
	return g, g.Width < -c.slop
}

// dislodge gives an actor that begins deep in the scenery a base outside it. The way
// is the shortest out of all that it is in, so never from one tile into the next.
func (l *lane) dislodge(i int32) {
	a := &l.actors[i]
	first := slices.IndexFunc(l.near(a), func(c candidate) bool { return c.lodges() })
	if a.lodged = first >= 0; !a.lodged {
		return
	}
	exits := l.near(a)[first].other.AppendFaces(append(make([]vec.V, 0, 16), alongAxes...))
	// One whose middle is still outside is only squeezed. It stays if there is no way out nearby.
	limit, buried := float32(collide.Far), slices.ContainsFunc(l.near(a), func(c candidate) bool { return c.lodges() && c.buries(a) })
	if !buried {
		limit = 2 * l.near(a)[first].own.HalfSize().Largest()
	}
	best, length := vec.V{}, limit
	consider := func(shift vec.V, ok bool) {
		if ok && shift.Len() < length-a.size/500 {
			best, length = shift, shift.Len()
		}
	}
	open := func(shift vec.V, ok bool) (vec.V, bool) {
		if !ok || shift.Len() >= length {
			return shift, false
		}
		hit, _ := l.firstHit(a, shift, func(c *candidate) bool { return c.deep() || c.other.Body != 0 })
		return shift, hit == nil && (buried || !slices.ContainsFunc(l.near(a), func(c candidate) bool { return c.lodges() && c.bars(shift) }))
	}
	consider(open(l.squeezeOut(a)))
	for _, exit := range exits {
		consider(open(l.marchOut(a, exit, 1, length)))
	}
	if buried && length == limit {
		for _, exit := range exits {
			consider(l.marchOut(a, exit, 8, length))
		}
	}
	l.restless = true
	if length == limit {
		return
	}
	for k := range l.near(a) {
		if c := &l.near(a)[k]; c.lodges() && !l.tellsOf(a, c) {
			way, _ := best.Unit()
			l.hold(i, c, collide.Gap{Normal: way, Width: -length}, false).idle = true
		}
	}
	a.base = best
	l.measure(a)
}

// tellsOf reports whether an actor already has a contact with a candidate's entity.
func (l *lane) tellsOf(a *actor, c *candidate) bool {
	for k := a.first; k != 0; k = l.contacts[k-1].next {
		if known := &l.contacts[k-1]; known.own == c.own && known.other.Entity == c.other.Entity {
			return true
		}
	}
	return false
}

// squeezeOut leaves the deepest overlap again and again, which suits a corner.
func (l *lane) squeezeOut(a *actor) (shift vec.V, ok bool) {
	for range 8 {
		var deepest collide.Gap
		for k := range l.near(a) {
			if g, in := l.near(a)[k].overlapAt(a, shift); in && g.Width < deepest.Width {
				deepest = g
			}
		}
		if deepest.Width == 0 {
			return shift, true
		}
		if shift = shift.Sub(deepest.Normal.Scale(deepest.Width)); !shift.Usable() {
			break
		}
		l.cover(a, shift)
	}
	return shift, false
}

// marchOut goes one way until the actor is past all that it overlaps. It does so at most
// strides times, and gives up beyond limit.
func (l *lane) marchOut(a *actor, exit vec.V, strides int, limit float32) (shift vec.V, ok bool) {
	exit, length := exit.Mul(a.free).Unit()
	for stride := 0; length > 0.99; stride++ {
		var needed float32
		for k := range l.near(a) {
			c := &l.near(a)[k]
			if _, in := c.overlapAt(a, shift); in {
				own := c.own.Moved(shift)
				needed = max(needed, collide.Clearance(&c.other.Shape, own, exit))
			}
		}
		if needed == 0 {
			return shift, true
		}
		if shift = shift.Add(exit.Scale(needed)); stride == strides || !(shift.Len() < min(limit, vec.Limit)) {
			break
		}
		l.cover(a, shift)
	}
	return shift, false
}
