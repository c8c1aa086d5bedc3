package collide

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/vec"
)

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 1))} }

// vector is within ±size, and often on a coarse grid, so that parallel,
// coincident and flat cases come up.
func (d dice) vector(size float32) vec.V {
	one := func() float32 { return (2*d.Float32() - 1) * size }
	if d.IntN(4) == 0 {
		one = func() float32 { return float32(d.IntN(3)-1) * size / 2 }
	}
	return vec.V{X: one(), Y: one(), Z: one()}
}

func (d dice) direction() vec.V {
	for {
		if n, l := d.vector(1).Unit(); l > 0 {
			return n
		}
	}
}

func (d dice) shape() Shape {
	s := Shape{Center: d.vector(2), Kind: Round, Radius: 0.1 + d.Float32()}
	switch d.IntN(6) {
	case 4:
		x := d.direction()
		y := across(x, d.direction())
		return Shape{Center: s.Center, Kind: Oriented, Extent: d.vector(1.5).Abs().Add(vec.Splat(0.05)), Hull: &Hull{Axes: [3]vec.V{x, y, x.Cross(y)}}}
	case 5:
		var points []vec.V
		for corners, turn := 3+d.IntN(3), float64(1-2*d.IntN(2)); len(points) < corners; {
			sin, cos := math.Sincos(turn * (float64(len(points)) + 0.4*d.Float64()) * 2 * math.Pi / float64(corners))
			points = append(points, vec.V{X: float32(cos), Y: float32(sin)})
		}
		return Shape{Center: s.Center, Kind: Prism, Extent: vec.V{Z: 1}, Hull: &Hull{Points: points}}
	case 0:
		return Shape{Center: s.Center, Kind: Plane, Extent: d.direction()}
	case 1:
		return Shape{Center: s.Center, Kind: Box, Extent: d.vector(1.5).Abs().Add(vec.Splat(0.05))}
	case 2:
		s.Extent = d.vector(1.5)
	}
	return s
}

// distance is how far p is outside s; it is negative inside.
func distance(s *Shape, p vec.V) float32 {
	p = p.Sub(s.Center)
	switch s.Kind {
	case Plane:
		return p.Dot(s.Extent)
	case Prism:
		p.Z = 0
		least, left := float32(Far), 0
		for i, a := range s.Hull.Points {
			half := s.Hull.Points[(i+1)%len(s.Hull.Points)].Sub(a).Scale(0.5)
			from := p.Sub(a).Sub(half)
			if least = min(least, from.Sub(half.Scale(along(from, half))).Len()); half.Cross(from).Z > 0 {
				left++
			}
		}
		if left%len(s.Hull.Points) == 0 {
			return -least
		}
		return least
	case Box, Oriented:
		q := s.toLocal(p).Abs().Sub(s.Extent)
		return q.Max(vec.V{}).Len() + min(q.Largest(), 0)
	}
	return p.Sub(s.Extent.Scale(along(p, s.Extent))).Len() - s.Radius
}

// reach is the furthest that s extends along n.
func reach(s *Shape, n vec.V) float32 {
	if s.Kind == Prism {
		return s.Center.Dot(n) + s.Reach(n)
	}
	if s.Kind != Round {
		return s.Center.Dot(n) + s.Extent.Dot(s.toLocal(n).Abs())
	}
	return s.Center.Dot(n) + vec.Abs(s.Extent.Dot(n)) + s.Radius
}

func TestSeparateGivesTheShortestWayOut(t *testing.T) {
	d := newDice(1)
	touching := 0
	for range 20000 {
		a, b := d.shape(), d.shape()
		if b.Kind <= Prism {
			continue
		}
		// push is how far b must move along n to clear a.
		push := func(n vec.V) float32 {
			if a.Kind == Plane {
				return a.Center.Dot(a.Extent) + reach(&b, a.Extent.Scale(-1))
			}
			return reach(&a, n) + reach(&b, n.Scale(-1))
		}
		o := Separate(&a, &b, AllWays)
		if back := Separate(&b, &a, AllWays); vec.Abs(back.Width-o.Width) > 1e-4 {
			t.Fatalf("%+v, %+v: width %v one way and %v the other", a, b, o.Width, back.Width)
		}
		if o.Width > 0 {
			if !(vec.Abs(push(o.Normal)+o.Width) < 5e-3) {
				t.Fatalf("%+v, %+v: %+v does not lie between them", a, b, o)
			}
			for i := range 41 {
				p := b.Center.Add(b.toWorld(b.Extent).Scale(float32(i)/20 - 1))
				if distance(&a, p) < b.Radius-1e-4 {
					t.Fatalf("%+v, %+v: missed an overlap at %v", a, b, p)
				}
			}
			continue
		}
		touching++
		if vec.Abs(o.Normal.Len()-1) > 1e-5 || !(vec.Abs(push(o.Normal)+o.Width) < 5e-3) {
			t.Fatalf("%+v, %+v: got %+v, but parting them takes %v", a, b, o, push(o.Normal))
		}
		for range 30 {
			if n := d.direction(); push(n) < -o.Width-1e-3 {
				t.Fatalf("%+v, %+v: got %+v, but %v along %v is enough", a, b, o, push(n), n)
			}
		}
	}
	if touching < 3000 {
		t.Errorf("only %d pairs touched", touching)
	}
}

func TestCastAgreesWithMarching(t *testing.T) {
	d := newDice(2)
	hits := 0
	for range 20000 {
		s, r := d.shape(), Ray{Origin: d.vector(3), Dir: d.direction(), Length: 4}
		dist, normal, ok := r.Cast(&s)
		at := func(t float32) vec.V { return r.Origin.Add(r.Dir.Scale(t)) }
		if start := distance(&s, r.Origin); start < 1e-4 {
			if ok && start < -1e-4 {
				t.Fatalf("%+v hit %+v from inside", r, s)
			}
			continue
		}
		free := r.Length
		if ok {
			hits++
			free = dist
			if vec.Abs(distance(&s, at(dist))) > 1e-4 || vec.Abs(distance(&s, at(dist).Add(normal))-1) > 1e-3 {
				t.Fatalf("%+v on %+v: %v with normal %v is not on the surface", r, s, dist, normal)
			}
		}
		for step := float32(0); step < free; step += 0.05 {
			if distance(&s, at(step)) < -1e-4 {
				t.Fatalf("%+v is inside %+v at %v; Cast gave %v, %v", r, s, step, dist, ok)
			}
		}
	}
	if hits < 1000 {
		t.Errorf("only %d rays hit", hits)
	}
}

func TestTreeAgreesWithBruteForce(t *testing.T) {
	var tree Tree
	for seed, n := range []int{0, 1, 2, 5, 40, 300, 1500, 9, 1500} {
		d := newDice(uint64(seed))
		tree.Items = tree.Items[:0]
		for i := range n {
			s := Shape{Kind: Box, Center: d.vector(15), Extent: d.vector(1).Abs()}
			switch d.IntN(100) {
			case 0:
				s.Extent = s.Extent.Scale(1000)
			case 1:
				s.Center = s.Center.Scale(1e7)
			}
			f := Filter{Layer: 1 << d.IntN(3), Mask: d.Uint32N(8), Seeks: d.IntN(3) > 0}
			tree.Items = append(tree.Items, Item{Bounds: s.Bounds(), Filter: f, ID: int32(i)})
		}
		tree.Build()
		checkTree(t, &tree, d)
	}
}

func checkTree(t *testing.T, tree *Tree, d dice) {
	t.Helper()
	items := slices.SortedFunc(slices.Values(tree.Items), func(a, b Item) int { return cmp.Compare(a.ID, b.ID) })
	var got, want []int32
	same := func(what string) {
		t.Helper()
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("%s among %d items: found %d, want %d", what, len(items), len(got), len(want))
		}
		got, want = nil, nil
	}
	tree.Pairs(func(a, b int32) { got = append(got, min(a, b)<<16|max(a, b)) })
	for i, a := range items {
		if a.ID != int32(i) {
			t.Fatalf("item %d was lost", i)
		}
		for _, b := range items[i+1:] {
			if a.Overlaps(&b.Bounds) && a.Accepts(&b.Filter) {
				want = append(want, a.ID<<16|b.ID)
			}
		}
	}
	same("Pairs")
	for range 20 {
		probe := (&Shape{Kind: Box, Center: d.vector(15), Extent: d.vector(4).Abs()}).Bounds()
		tree.Near(&probe, 3, func(id int32) { got = append(got, id) })
		for _, it := range items {
			if it.Layer&3 != 0 && it.Overlaps(&probe) {
				want = append(want, it.ID)
			}
		}
		same("Near")

		r := Ray{Origin: d.vector(15), Dir: d.direction(), Length: 20}
		crosses := func(id int32) bool { _, _, ok := r.enter(&items[id].Bounds); return ok }
		tree.Along(&r, 3, func(id int32) {
			if crosses(id) {
				got = append(got, id)
			}
		})
		for _, it := range items {
			if it.Layer&3 != 0 && crosses(it.ID) {
				want = append(want, it.ID)
			}
		}
		same("Along")
	}
}

// A far outlier puts everything else in one cell of the first curve.
func TestAnOutlierDoesNotSpoilTheTree(t *testing.T) {
	d := newDice(3)
	var tree Tree
	for range 5000 {
		c := vec.V{X: d.Float32(), Y: d.Float32(), Z: d.Float32()}.Scale(100)
		tree.Items = append(tree.Items, Item{Bounds: Bounds{c, c}})
	}
	leafGirth := func() (sum float32) {
		tree.Build()
		for _, n := range tree.nodes {
			if n.count != 0 && n.Max.X <= 100 {
				sum += n.girth()
			}
		}
		return sum
	}
	before := leafGirth()
	d.Shuffle(len(tree.Items), func(i, j int) { tree.Items[i], tree.Items[j] = tree.Items[j], tree.Items[i] })
	tree.Items = append(tree.Items, Item{Bounds: Bounds{vec.Splat(1e8), vec.Splat(1e8)}})
	if after := leafGirth(); after > 1.1*before {
		t.Errorf("the leaves grew from %v to %v", before, after)
	}
}

func TestOrderDependsOnlyOnBounds(t *testing.T) {
	d := newDice(4)
	for _, n := range []int{3, 40, 3000} {
		var tree Tree
		for i := range n { // clumps far smaller than a cell of the curve
			c := vec.V{X: d.Float32(), Y: d.Float32(), Z: d.Float32() + 5000*float32(i/3%50)}
			tree.Items = append(tree.Items, Item{Bounds: Bounds{c, c}, ID: int32(i)})
		}
		tree.Build()
		built := slices.Clone(tree.Items)
		d.Shuffle(n, func(i, j int) { tree.Items[i], tree.Items[j] = tree.Items[j], tree.Items[i] })
		tree.Build()
		if !slices.Equal(tree.Items, built) {
			t.Errorf("the order of %d items depends on the order they came in", n)
		}
	}
}

func TestASweepStopsWhereMarchingSinksIn(t *testing.T) {
	d := newDice(5)
	const slop = 1e-3
	hits := 0
	for range 6000 {
		a, b, free := d.shape(), d.shape(), []Freedom{AllWays, {X: 1, Y: 1}}[d.IntN(2)]
		if b.Kind <= Prism {
			continue
		}
		start, move := Separate(&a, &b, free), d.vector(8).Mul(free)
		if start.Width <= 0 || start.Width == Far {
			continue
		}
		depthAt := func(time float32) float32 {
			moved := b.Moved(move.Scale(time))
			return -Separate(&a, moved, AllWays).Width
		}
		sweep, end := Sweep{&a, &b, free, slop}, float32(1)
		if hit, ok := sweep.Run(start, move); ok {
			hits++
			if end = hit.Time; depthAt(end) < -slop || hit.Normal.Mul(free) != hit.Normal {
				t.Fatalf("%+v, %+v by %v: %+v is %v short", a, b, move, hit, -depthAt(end))
			}
		}
		for i := range 51 {
			if depth := depthAt(end * float32(i) / 50); depth > 4*slop {
				t.Fatalf("%+v, %+v by %v in %v: %v deep before %v", a, b, move, free, depth, end)
			}
		}
	}
	if hits < 300 {
		t.Errorf("only %d sweeps hit", hits)
	}
}
