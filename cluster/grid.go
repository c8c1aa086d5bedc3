package cluster

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/view"
)

// A Grid cuts a plane into square zones, named "0-0", "1-0" and so on by column and row. Its
// corner is at the origin, and the outermost zones reach on without end.
type Grid struct {
	Columns, Rows int
	// Size is the side of a zone.
	Size float32
	// Prefix starts each name, so that a world can have several grids.
	Prefix string
	// Margin is how far an entity goes past a border before it is handed over, so that one which
	// walks along it does not go back and forth.
	Margin float32
	// Sight is how far a zone sees into its neighbours, and Rules what it sees of their entities.
	// With no Rules it sees nothing. Sight is at most Size, and more than Margin.
	Sight float32
	Rules []replicate.Rule
	// Positions yields each entity that has a place. If it is nil, those are the entities with a
	// Transform, at the X and Z of their world positions, or X and Y if XY is set.
	Positions func(*registry.World) iter.Seq2[registry.Entity, mgl32.Vec2]
	XY        bool
}

func (g Grid) name(column, row int) string { return fmt.Sprintf("%s%d-%d", g.Prefix, column, row) }

// Zones returns the names, row by row, for [Config.Zones].
func (g Grid) Zones() (names []string) {
	for row := range g.Rows {
		for column := range g.Columns {
			names = append(names, g.name(column, row))
		}
	}
	return names
}

func (g Grid) index(x float32, count int) int {
	if i := x / g.Size; i >= 1 { // A NaN is not.
		return int(min(i, float32(count-1)))
	}
	return 0
}

// ZoneAt returns the zone that has a point.
func (g Grid) ZoneAt(at mgl32.Vec2) string {
	return g.name(g.index(at[0], g.Columns), g.index(at[1], g.Rows))
}

// Bounds returns the corners of a zone's square, and whether it is one of the Grid's.
func (g Grid) Bounds(zone string) (low, high mgl32.Vec2, ok bool) {
	i := slices.Index(g.Zones(), zone)
	if i < 0 {
		return low, high, false
	}
	low = mgl32.Vec2{float32(i % g.Columns), float32(i / g.Columns)}
	return low.Mul(g.Size), low.Add(mgl32.Vec2{1, 1}).Mul(g.Size), true
}

// Install is for Setup. It has a zone hand over each entity that ends a frame outside its square, and
// show its neighbours those near theirs. An entity with a World.Owner goes only with that, and one
// that is [Pinned] stays. After a refusal, an entity stays for a second before it is sent again.
func (g Grid) Install(z *Zone) error {
	i := slices.Index(g.Zones(), z.name)
	switch {
	case z.world != nil:
		return failed("Grid.Install", errAfterSetup)
	case !(g.Size > 0 && g.Margin >= 0) || math.IsInf(float64(g.Size), 0):
		return failed("Grid.Install", fmt.Errorf("Grid.Size is %v and must be above 0, and Margin is %v and must not be below", g.Size, g.Margin))
	case len(g.Rules) > 0 && !(g.Sight > g.Margin && g.Sight <= g.Size):
		return failed("Grid.Install", fmt.Errorf("Grid.Sight is %v, and must be more than Margin and at most Size", g.Sight))
	case len(g.Rules) == 0 && g.Sight != 0:
		return failed("Grid.Install", errors.New("Grid.Sight needs Rules, which say what is seen"))
	case i < 0:
		return failed("Grid.Install", fmt.Errorf("%w: %q is not in the Grid", ErrNoZone, z.name))
	}
	for _, name := range g.Zones() {
		if err := z.worker.config.checkZone(name); err != nil {
			return failed("Grid.Install", err)
		}
	}
	s := newSquare(g, z, i%g.Columns, i/g.Columns)
	if len(g.Rules) > 0 {
		if err := z.SetBorders(s.neighbours(), s.visible, g.Rules...); err != nil {
			return err
		}
	}
	z.afterUpdate = append(z.afterUpdate, s.update)
	z.OnRefused(func(e registry.Entity, _ string, _ error) { s.resting[e] = time.Now().Add(restTime) })
	return nil
}

const restTime = time.Second

// A square is one zone's part of a Grid.
type square struct {
	Grid
	zone        *Zone
	column, row int
	low, high   mgl32.Vec2 // These are infinite where there is no neighbour.
	sides       [3][3]side // These are by column and row, with the zone itself in the middle.
	resting     map[registry.Entity]time.Time
}

type side struct {
	zone string // It is empty if there is none.
	near []registry.Entity
}

func newSquare(g Grid, z *Zone, column, row int) *square {
	s := &square{Grid: g, zone: z, column: column, row: row, resting: map[registry.Entity]time.Time{}}
	s.low, s.high, _ = g.Bounds(z.name)
	for axis, place := range [][2]int{{column, g.Columns}, {row, g.Rows}} {
		if place[0] == 0 {
			s.low[axis] = float32(math.Inf(-1))
		}
		if place[0] == place[1]-1 {
			s.high[axis] = float32(math.Inf(1))
		}
	}
	for x := max(column-1, 0); x <= min(column+1, g.Columns-1); x++ {
		for y := max(row-1, 0); y <= min(row+1, g.Rows-1); y++ {
			if x != column || y != row {
				s.sides[x-column+1][y-row+1].zone = g.name(x, y)
			}
		}
	}
	return s
}

func (s *square) eachSide(yield func(*side) bool) {
	for i := range 9 {
		if side := &s.sides[i/3][i%3]; side.zone != "" && !yield(side) {
			return
		}
	}
}

func (s *square) neighbours() (names []string) {
	for side := range s.eachSide {
		names = append(names, side.zone)
	}
	return names
}

func (s *square) visible(neighbour string) iter.Seq[registry.Entity] {
	for side := range s.eachSide {
		if side.zone == neighbour {
			return slices.Values(side.near)
		}
	}
	return nil
}

// reach returns the first and last of the sides, along an axis, from which a point is seen.
func (s *square) reach(at mgl32.Vec2, axis int) (first, last int) {
	if first, last = 1, 1; at[axis] < s.low[axis]+s.Sight {
		first = 0
	}
	if at[axis] > s.high[axis]-s.Sight {
		last = 2
	}
	return first, last
}

func (s *square) isOutside(at mgl32.Vec2, axis int) bool {
	return at[axis] < s.low[axis]-s.Margin || at[axis] >= s.high[axis]+s.Margin
}

func (s *square) update() {
	for side := range s.eachSide {
		side.near = side.near[:0]
	}
	for e, until := range s.resting {
		if time.Now().After(until) {
			delete(s.resting, e)
		}
	}
	positions := s.Positions
	if positions == nil {
		positions = s.transforms
	}
	for e, at := range positions(s.zone.world) {
		left, right := s.reach(at, 0)
		bottom, top := s.reach(at, 1)
		for x := left; x <= right; x++ {
			for y := bottom; y <= top; y++ {
				if side := &s.sides[x][y]; side.zone != "" && s.Sight > 0 {
					side.near = append(side.near, e)
				}
			}
		}
		if s.isOutside(at, 0) || s.isOutside(at, 1) {
			s.handOver(e, at)
		}
	}
}

func (s *square) handOver(e registry.Entity, at mgl32.Vec2) {
	z := s.zone
	if z.remote.Has(e) || z.pinned.Has(e) || z.IsLocal(z.world.Owner(e)) || !s.resting[e].IsZero() || z.handovers.isOrdered(e) {
		return
	}
	if err := z.Handover(e, s.ZoneAt(at)); errors.Is(err, registry.ErrFull) {
		z.handovers.refused(e, s.ZoneAt(at), err)
	}
}

func (s *square) transforms(w *registry.World) iter.Seq2[registry.Entity, mgl32.Vec2] {
	second := 2
	if s.XY {
		second = 1
	}
	return func(yield func(registry.Entity, mgl32.Vec2) bool) {
		poses := transform.Propagated(w)
		for e := range view.Of[transform.Transform](w).Entities() {
			if at, ok := poses.Position(e); ok && !yield(e, mgl32.Vec2{at[0], at[second]}) {
				return
			}
		}
	}
}
