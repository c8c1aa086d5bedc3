package grid

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/spatial/internal/clouds"
)

func TestSquaredLimitIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	radii := []float32{0, float32(math.Copysign(0, -1)), 0x1p-149, 0x1p-126, 1, math.MaxFloat32}
	for range 100_000 {
		radii = append(radii, math.Float32frombits(r.Uint32N(0x7f800000)))
	}
	for _, radius := range radii {
		limit := squaredLimit(radius)
		if distance(limit) > radius || distance(math.Nextafter(limit, math.Inf(1))) <= radius || square(reach(radius)) < limit {
			t.Fatalf("squaredLimit(%v) = %v", radius, limit)
		}
	}
}

// passes returns how many times Build sorted a point of node i or below it.
func (t *Tree) passes(i uint32) int {
	n := &t.nodes[i]
	sum := int(t.starts[n.first+n.cells()] - t.starts[n.first])
	for c := n.first; !n.flat && c < n.first+n.cells(); c++ {
		if t.starts[c+1]-t.starts[c] > maxScan {
			sum += t.passes(t.nested[c])
		}
	}
	return sum
}

// Work is counted, since a test cannot rely on the clock.
func TestWorkAndMemoryStayNearLinear(t *testing.T) {
	n := 50_000
	if testenv.Race {
		n = 5000
	}
	for _, cloud := range clouds.All {
		t.Run(cloud.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(3, 4))
			var points []Point
			for i, at := range cloud.Points(r, n) {
				points = append(points, Point{at, uint32(i)})
			}
			var tree Tree
			tree.Build(points)
			passes := tree.passes(0)
			if passes > 12*n || len(tree.starts) > 3*n || len(tree.nodes) > n/16 {
				t.Errorf("%d points took %d passes, %d cells and %d grids", n, passes, len(tree.starts), len(tree.nodes))
			}
			const queries = 200
			offered := 0
			var best [8]Rank
			for range queries {
				tree.Nearest(best[:], points[r.IntN(n)].At, math.MaxFloat32, func(uint32) bool { offered++; return true })
			}
			if offered > 60*queries {
				t.Errorf("finding the nearest 8 listed %d points on average", offered/queries)
			}
			t.Logf("%.1f passes and %.2f cells a point", float64(passes)/float64(n), float64(len(tree.starts))/float64(n))
		})
	}
}
