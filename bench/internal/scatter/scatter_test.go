package scatter

import (
	"testing"

	"github.com/muster/muster/registry"
)

// differences counts the entities whose values in the World are not those on the slices.
func differences(f *field) (n int) {
	for i, e := range f.ids {
		b := registry.Get[Boost](f.w, e)
		if *registry.Get[Position](f.w, e) != f.pos[i] || b != nil && *b != f.boosts.values[f.boosts.index[i]] {
			n++
		}
	}
	return n
}

func TestBothFormsOfEachLoopDoTheSame(t *testing.T) {
	for _, l := range all {
		f := newField(500)
		l.setup(f)
		if l.muster(f); differences(f) == 0 {
			t.Errorf("%s: the loop changes nothing", l.name)
		}
		if l.plain(f); differences(f) != 0 {
			t.Errorf("%s: %d entities differ from the plain slices", l.name, differences(f))
		}
	}
}
