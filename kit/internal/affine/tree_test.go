package affine

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

var awkward = []float32{
	0, float32(math.Copysign(0, -1)), 1, -1, 1e-16, 1e-22, 1e-42, 1e19, -3e38,
	float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()),
}

func randomLocal(r *rand.Rand) Local {
	odds := []int{1000, 10, 2}[r.IntN(3)]
	number := func() float32 {
		if r.IntN(odds) == 0 {
			return awkward[r.IntN(len(awkward))]
		}
		return float32(r.NormFloat64())
	}
	vector := func() mgl32.Vec3 {
		if r.IntN(8) == 0 {
			return mgl32.Vec3{awkward[r.IntN(2)], awkward[r.IntN(2)], 0}
		}
		return mgl32.Vec3{number(), number(), number()}
	}
	return Local{vector(), mgl32.Quat{W: number(), V: vector()}, vector()}
}

func bitsOf(m *Matrix) (bits [12]uint32) {
	for i := range bits {
		bits[i] = math.Float32bits(m[i/4][i%4])
	}
	return bits
}

// Where there is no assembly, this still checks that partial updates and new
// plans give what computing everything afresh does.
func TestKernelsGiveTheSameBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	live, parents := make([]Local, 3000), make([]uint32, 3000)
	var chosen, portable Tree
	n := 0
	for round := range 120 {
		for i := range live {
			if round == 0 || r.IntN(40) == 0 {
				live[i] = randomLocal(r)
			}
		}
		if round%3 == 0 {
			n = r.IntN(len(live))
			chosen.Plan(n)
			portable.Plan(n)
			for i := range n {
				if round == 0 || r.IntN(20) == 0 {
					parents[i] = r.Uint32N(uint32(i + 1))
				}
				chosen.Place(parents[i:i+1], live[i:], i > 0 && (round%2 == 0 || r.IntN(3) > 0))
				portable.Place(parents[i:i+1], live[i:], i > 0)
			}
		}
		chosen.Update()
		portable.update(updatePortable)

		want := append(make([]Matrix, 0, n+1), Identity)[:n+1]
		for i := range n {
			finite := want[i+1].Compose(&want[parents[i]], &live[i])
			for name, tree := range map[string]*Tree{"chosen": &chosen, "portable": &portable} {
				got, ok := tree.World(uint32(i + 1))
				if bitsOf(got) != bitsOf(&want[i+1]) || ok != finite || !got.Finite() {
					t.Fatalf("round %d, %s kernel, %+v:\ngot  %v %t\nwant %v %t", round, name, live[i], got, ok, want[i+1], finite)
				}
			}
		}
	}
}

func TestUpdateRebuildsOnlyWhatChanged(t *testing.T) {
	for _, kernel := range []func(*Tree, []run){updateRuns, updatePortable} {
		live := make([]Local, 5)
		live[4].Position[0] = float32(math.NaN())
		var tree Tree
		plan := func() {
			tree.Plan(len(live))
			for i, parent := range []uint32{0, 1, 2, 1, 0} {
				tree.Place([]uint32{parent}, live[i:], i > 0)
			}
		}
		plan()
		tree.update(kernel)
		live[1].Position[1] = 3
		plan()
		tree.update(kernel)
		if got := [5]bool(tree.moved[1:]); got != [5]bool{false, true, true, false, false} {
			t.Errorf("rebuilt %v, want only the changed node and its child", got)
		}
	}
}

func TestDecomposeRestoresTheMatrix(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	scales := []float32{1, 2, -1, -0.25, 0, 1e-12, 1e12}
	for range 5000 {
		l := Local{Rotation: mgl32.Quat{W: r.Float32() - 0.5, V: mgl32.Vec3{r.Float32() - 0.5, r.Float32() - 0.5, r.Float32() - 0.5}}}
		for i := range l.Scale {
			l.Scale[i] = scales[r.IntN(len(scales))]
		}
		var want, got Matrix
		want.Compose(&Identity, &l)
		var parts Local
		parts.Rotation, parts.Scale = want.Decompose()
		if !got.Compose(&Identity, &parts) || !got.Near(&want) {
			t.Fatalf("%+v came apart as %+v", l, parts)
		}
	}
}
