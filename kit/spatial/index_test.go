package spatial_test

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/kit/spatial/internal/clouds"
)

func TestPointsAreFoundFromBuildUntilClear(t *testing.T) {
	var x spatial.Index[mgl32.Vec2, string]
	expect := func(want ...string) {
		t.Helper()
		var got []string
		for _, n := range x.Nearest(nil, mgl32.Vec2{}, inf, 9, nil) {
			got = append(got, n.Value)
		}
		if within := slices.Collect(x.Within(mgl32.Vec2{}, inf)); !slices.Equal(got, want) || len(within) != len(want) {
			t.Errorf("Nearest found %v and Within %v, want %v", got, within, want)
		}
	}
	expect()
	x.Add(mgl32.Vec2{2, 0}, "a")
	expect()
	x.Build()
	x.Add(mgl32.Vec2{1, 0}, "b")
	expect("a")
	x.Build()
	expect("b", "a")
	x.Clear()
	expect()
	x.Build()
	expect()
}

func TestNearestAppends(t *testing.T) {
	var x spatial.Index[mgl32.Vec2, int]
	fill(&x, []mgl32.Vec2{{0, 0}, {5, 0}})
	got := x.Nearest(nil, mgl32.Vec2{4, 0}, inf, 1, nil)
	got = x.Nearest(got, mgl32.Vec2{nan, 0}, inf, 1, nil)
	got = x.Nearest(got, mgl32.Vec2{}, inf, 1, nil)
	if len(got) != 2 || got[0].Value != 1 || got[1].Value != 0 {
		t.Errorf("got %v", got)
	}
}

func TestWithinStopsAtBreak(t *testing.T) {
	var x spatial.Index[mgl32.Vec3, int]
	for _, cloud := range clouds.All {
		fill(&x, vectors[mgl32.Vec3](cloud.Points(rand.New(rand.NewPCG(1, 2)), 300)))
		for stop := 1; stop <= 300; stop++ {
			calls := 0
			x.Within(mgl32.Vec3{}, inf)(func(spatial.Neighbor[mgl32.Vec3, int]) bool { calls++; return calls < stop })
			if calls != stop {
				t.Fatalf("%s: %d calls, want %d", cloud.Name, calls, stop)
			}
		}
	}
}

// digest sums up the answers to some questions, in their order.
func digest(x *spatial.Index[mgl32.Vec3, int], questions []mgl32.Vec3) uint64 {
	h := fnv.New64a()
	for _, at := range questions {
		near := x.Nearest(nil, at, inf, 70, nil)
		for _, n := range slices.AppendSeq(near, x.Within(at, near[len(near)-1].Distance)) {
			fmt.Fprintln(h, n.Value, math.Float32bits(n.Distance))
		}
	}
	return h.Sum64()
}

// The constant changes with the layout of the grids, but not with the platform.
func TestOrderIsTheSameEverywhere(t *testing.T) {
	var x spatial.Index[mgl32.Vec3, int]
	var got uint64
	for _, cloud := range clouds.All {
		points := vectors[mgl32.Vec3](cloud.Points(rand.New(rand.NewPCG(5, 6)), 2000))
		fill(&x, points)
		sum := digest(&x, points[:5])
		got = got*31 + sum

		var fresh spatial.Index[mgl32.Vec3, int]
		fresh.Add(mgl32.Vec3{nan, 0, inf}, -1)
		for i, p := range points {
			fresh.Add(p, i)
		}
		if fresh.Build(); digest(&fresh, points[:5]) != sum {
			t.Errorf("%s: earlier use or a NaN changed the answers", cloud.Name)
		}
	}
	if want := uint64(0x32d275d0ab147079); got != want {
		t.Errorf("digest is %#x, want %#x", got, want)
	}
}

func TestGoroutinesMayAskAtOnce(t *testing.T) {
	var x spatial.Index[mgl32.Vec3, int]
	points := vectors[mgl32.Vec3](clouds.All[0].Points(rand.New(rand.NewPCG(1, 2)), 2000))
	fill(&x, points)
	want := digest(&x, points[:50])
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			if digest(&x, points[:50]) != want {
				t.Error("the answers differ")
			}
		})
	}
	workers.Wait()
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	t.Run("2D", steadyUseAllocatesNothing[mgl32.Vec2])
	t.Run("3D", steadyUseAllocatesNothing[mgl32.Vec3])
}

func steadyUseAllocatesNothing[V spatial.Vector](t *testing.T) {
	for _, cloud := range clouds.All {
		var x spatial.Index[V, int]
		var near []spatial.Neighbor[V, int]
		points := vectors[V](cloud.Points(rand.New(rand.NewPCG(1, 2)), 2000))
		sum := 0
		if allocs := testing.AllocsPerRun(3, func() {
			fill(&x, points)
			for self, at := range points[:5] {
				for n := range x.Within(at, 10) {
					sum += n.Value
				}
				near = x.Nearest(near[:0], at, inf, 8, func(i int) bool { return i != self })
				near = x.Nearest(near[:0], at, inf, 500, nil)
			}
		}); allocs != 0 {
			t.Errorf("%s: %v allocations", cloud.Name, allocs)
		}
	}
}
