package save_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

func written(f *save.Frozen) []byte {
	var b bytes.Buffer
	ok(f.Write(&b))
	return b.Bytes()
}

func TestFrozenWritesWhatWriteWouldHave(t *testing.T) {
	var f *save.Frozen // Each World gets the Frozen of the one before.
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		w := randomWorld(seed, r.IntN(allSparse+1), r.IntN(200))
		earlier := w.Snapshot(nil)
		check := func() {
			f = save.Freeze(w, f)
			want := saved(w)
			churn(w, r, all(w), r.IntN(40))
			for range 2 {
				if !bytes.Equal(written(f), want) {
					t.Fatalf("seed %d: the bytes differ", seed)
				}
			}
		}
		for range 8 {
			switch check(); r.IntN(8) {
			case 0:
				w.Shrink()
			case 1:
				ok(w.Restore(earlier))
			case 2:
				w.Reset()
			default:
				for range view.Excluding(w).Entities() {
					if churn(w, r, all(w), r.IntN(60)); r.IntN(8) == 0 {
						w.Shrink()
					}
					if check(); r.IntN(2) == 0 {
						break
					}
				}
			}
		}
	}
}
