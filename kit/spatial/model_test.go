package spatial_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/kit/spatial/internal/clouds"
)

var (
	inf = float32(math.Inf(1))
	nan = float32(math.NaN())
)

// vectors returns the points in 3D, or their X and Y.
func vectors[V spatial.Vector](points [][3]float32) []V {
	list := make([]V, len(points))
	for i := range list {
		for a := range len(list[i]) {
			list[i][a] = points[i][a]
		}
	}
	return list
}

// fill gives each point its place in the list as its value.
func fill[V spatial.Vector](x *spatial.Index[V, int], points []V) {
	x.Clear()
	for i, p := range points {
		x.Add(p, i)
	}
	x.Build()
}

// byDistance is the model: every point that can be found from at, in the order
// that Nearest promises.
func byDistance[V spatial.Vector](points []V, at V) (all []spatial.Neighbor[V, int]) {
	for i, p := range points {
		sum := 0.0
		for a := range len(p) {
			d := float64(p[a]) - float64(at[a])
			sum += float64(d * d)
		}
		if sum <= math.MaxFloat64 {
			all = append(all, spatial.Neighbor[V, int]{Position: p, Value: i, Distance: float32(math.Sqrt(sum))})
		}
	}
	slices.SortFunc(all, nearer)
	return all
}

func nearer[V spatial.Vector](a, b spatial.Neighbor[V, int]) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Value-b.Value)
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func TestMatchesBruteForce(t *testing.T) {
	t.Run("2D", matchesBruteForce[mgl32.Vec2])
	t.Run("3D", matchesBruteForce[mgl32.Vec3])
}

func matchesBruteForce[V spatial.Vector](t *testing.T) {
	sizes := []int{3000, 0, 1, 2, 48, 49, 400}
	if testenv.Race {
		sizes = sizes[1:]
	}
	var x spatial.Index[V, int] // shared, so that anything stale shows
	for seed, cloud := range clouds.All {
		t.Run(cloud.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 1))
			for _, n := range sizes {
				points := vectors[V](cloud.Points(r, n))
				for range n / 100 {
					points[r.IntN(n)][r.IntN(len(points[0]))] = pick(r, nan, inf, -inf)
				}
				fill(&x, points)
				strangers := vectors[V](append(cloud.Points(r, 4), pick(r, clouds.All...).Points(r, 4)...))
				for range 24 {
					at := pick(r, strangers...)
					if n > 0 && r.IntN(2) == 0 {
						at = pick(r, points...)
					}
					checkQueries(t, r, &x, byDistance(points, at), at)
				}
			}
		})
	}
}

func checkQueries[V spatial.Vector](t *testing.T, r *rand.Rand, x *spatial.Index[V, int], all []spatial.Neighbor[V, int], at V) {
	t.Helper()
	radii := []float32{inf, pick(r, 0, float32(math.Copysign(0, -1)), -1, -inf, nan, 1e-40, 1, 1e25, math.MaxFloat32)}
	if len(all) > 0 {
		edge := all[r.IntN(min(len(all), pick(r, 10, 100, 3000)))].Distance
		radii = append(radii, edge, math.Nextafter32(edge, 0))
	}
	for _, radius := range radii {
		want := slices.DeleteFunc(slices.Clone(all), func(n spatial.Neighbor[V, int]) bool { return !(n.Distance <= radius) })
		if got := slices.SortedFunc(x.Within(at, radius), nearer); !slices.Equal(got, want) {
			t.Fatalf("Within(%v, %v) found %d of %d points, want %d", at, radius, len(got), len(all), len(want))
		}
		var keep func(int) bool
		if every := pick(r, 1, 1, 2, 50); every > 1 {
			asked := map[int]bool{}
			keep = func(i int) bool {
				if asked[i] {
					t.Fatalf("keep was asked twice about %d", i)
				}
				asked[i] = true
				return i%every == 0
			}
			want = slices.DeleteFunc(want, func(n spatial.Neighbor[V, int]) bool { return n.Value%every != 0 })
		}
		k := pick(r, -1, 0, 1, 1, 2, 8, 8, 32, 33, 64, 65, 200, math.MaxInt)
		want = want[:min(max(k, 0), len(want))]
		if got := x.Nearest(nil, at, radius, k, keep); !slices.Equal(got, want) {
			t.Fatalf("Nearest(%v, %v, %d) of %d points:\n got %v\nwant %v", at, radius, k, len(all), got, want)
		}
	}
}
