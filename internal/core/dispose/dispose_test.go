package dispose

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/internal/entity"
)

// Handles are cancelled long after their callbacks have gone, and across copies.
func TestCallbacksAgainstASlice(t *testing.T) {
	type waiting struct {
		name  int
		slot  uint32
		group *Group
	}
	var (
		c, saved        Callbacks
		want, savedWant []waiting
		ran             int
	)
	r, groups, handles := rand.New(rand.NewPCG(1, 1)), []*Group{{}, {}, nil}, []Handle{{}}
	for range 20_000 {
		slot := r.Uint32N(4) * 200
		i := slices.IndexFunc(want, func(w waiting) bool { return w.slot == slot })
		if c.Has(slot) != (i >= 0) || i >= 0 && !c.Used() {
			t.Fatalf("Has(%d) or Used is wrong among %v", slot, want)
		}
		switch n := r.IntN(100); {
		case n == 0:
			c.Clear()
			want = nil
		case n < 4:
			c.Shrink()
		case n < 6:
			saved.CopyFrom(&c)
			savedWant = slices.Clone(want)
		case n < 8:
			c.CopyFrom(&saved)
			want = slices.Clone(savedWant)
		case n < 10:
			c.CancelGroup(groups[n%2])
			want = slices.DeleteFunc(want, func(w waiting) bool { return w.group == groups[n%2] })
		case n < 30:
			name := max(len(handles)-1-r.IntN(30), 0)
			c.Cancel(handles[name])
			want = slices.DeleteFunc(want, func(w waiting) bool { return w.name == name })
		case n < 70:
			w := waiting{len(handles), slot, groups[n%3]}
			handles, want = append(handles, c.Add(slot, w.group, func(entity.ID) { ran = w.name })), append(want, w)
		case i >= 0:
			if c.Take(slot)(entity.ID{}); ran != want[i].name {
				t.Fatalf("callback %d ran, want %d", ran, want[i].name)
			}
			want = slices.Delete(want, i, i+1)
		case c.Take(slot) != nil:
			t.Fatal("an empty slot gave a callback")
		}
		if held := max(len(c.cells)-1, 0) - len(c.free); held != len(want) {
			t.Fatalf("%d cells are in use, want %d", held, len(want))
		}
	}
}
