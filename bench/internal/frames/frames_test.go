package frames

import (
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestBothFormsReachTheSameState(t *testing.T) {
	for _, f := range All {
		t.Run(f.Name, func(t *testing.T) {
			for _, n := range []int{f.MinSize, f.Size(256)} {
				muster, plain := f.Muster(n), f.Plain(n)
				var previous uint64
				const stride = 7
				for frame := 0; frame < 2*f.WarmUp; frame += stride {
					got, want := muster.Checksum(), plain.Checksum()
					if got != want {
						t.Fatalf("size %d, frame %d: the checksum is %x, and %x on plain slices", n, frame, got, want)
					}
					if got == previous {
						t.Fatalf("size %d, frame %d: nothing changed", n, frame)
					}
					previous = got
					for range stride {
						muster.Step()
						plain.Step()
					}
				}
			}
		})
	}
}

func TestWarmUpLeavesASteadyMixedWorld(t *testing.T) {
	for _, f := range All {
		t.Run(f.Name, func(t *testing.T) {
			g := f.Muster(f.Size(1000))
			w := g.(interface{ World() *registry.World }).World()
			first := slices.Collect(view.Excluding(w).Entities())
			f.Warm(g)
			survivors := 0
			for _, e := range first {
				if w.Alive(e) {
					survivors++
				}
			}
			// The seven systems create and destroy nothing.
			if f.Name != "seven systems" && survivors > len(first)/5 {
				t.Errorf("%d of the first %d entities outlive the warm-up", survivors, len(first))
			}
			warm := w.Len()
			f.Warm(g)
			if later := w.Len(); later < warm*9/10 || later > warm*11/10 {
				t.Errorf("the population goes from %d to %d", warm, later)
			}
			t.Logf("%d entities at first, of which %d survive; then %d and %d", len(first), survivors, warm, w.Len())
		})
	}
}
