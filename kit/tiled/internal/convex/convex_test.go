package convex

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

// inside counts the edges that a ray to the right crosses.
func inside(polygon []mgl64.Vec2, p mgl64.Vec2) (in bool) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if (a[1] > p[1]) != (b[1] > p[1]) && p[0] < a[0]+(p[1]-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
			in = !in
		}
	}
	return in
}

func checkParts(t *testing.T, random *rand.Rand, outline []mgl64.Vec2, parts [][]mgl64.Vec2) {
	t.Helper()
	for _, part := range parts {
		for i := range part {
			if turn(part[i], part[(i+1)%len(part)], part[(i+2)%len(part)]) <= 0 {
				t.Fatalf("%v of %v is not convex", part, outline)
			}
		}
	}
	for range 100 {
		p := mgl64.Vec2{random.Float64()*20 - 10, random.Float64()*20 - 10}
		holding := slices.DeleteFunc(slices.Clone(parts), func(part []mgl64.Vec2) bool { return !inside(part, p) })
		if len(holding) > 1 || (len(holding) == 1) != inside(outline, p) {
			t.Fatalf("%v is in %d of the parts %v of %v", p, len(holding), parts, outline)
		}
	}
}

func TestStarsAreCoveredExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		outline := make([]mgl64.Vec2, 3+random.IntN(30))
		for i := range outline {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(outline)))
			outline[i] = mgl64.Vec2{cos, sin}.Mul(1 + 9*random.Float64())
		}
		if random.IntN(2) == 0 {
			slices.Reverse(outline)
		}
		parts, err := Split(outline)
		if err != nil {
			t.Fatal(err, outline)
		}
		checkParts(t, random, outline, parts)
	}
}

// Points on a coarse grid often repeat, line up and touch.
func TestScribblesAreRightOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		outline := make([]mgl64.Vec2, 3+random.IntN(7))
		for i := range outline {
			outline[i] = mgl64.Vec2{float64(random.IntN(5)*5 - 10), float64(random.IntN(5)*5 - 10)}
		}
		if parts, err := Split(outline); err == nil {
			checkParts(t, random, outline, parts)
		}
	}
}

func TestHoleAndMistakes(t *testing.T) {
	ring := []mgl64.Vec2{{-9, -9}, {9, -9}, {9, 9}, {-9, 9}, {-9, -9}, {-3, -3}, {-3, 3}, {3, 3}, {3, -3}, {-3, -3}}
	parts, err := Split(ring)
	if err != nil {
		t.Fatal(err)
	}
	checkParts(t, rand.New(rand.NewPCG(5, 6)), ring, parts)
	if _, err := Split([]mgl64.Vec2{{0, 0}, {1, 1}, {2, 2}}); !errors.Is(err, ErrFlat) {
		t.Errorf("a line gives %v", err)
	}
	if _, err := Split([]mgl64.Vec2{{0, 0}, {2, 2}, {2, 0}, {0, 2}}); !errors.Is(err, ErrCrosses) {
		t.Errorf("a bow tie gives %v", err)
	}
}
