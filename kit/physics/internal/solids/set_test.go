package solids

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
)

func TestASetFindsWhatAListWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	point := func() vec.V { return vec.V{X: 20 * r.Float32(), Y: 20 * r.Float32()} }
	var (
		set  Set
		ids  []int32
		list []Solid
	)
	for round := range 400 {
		for range r.IntN(1 + 100/(1+round%50)) {
			if i := r.IntN(2*len(ids) + 5); i < len(ids) {
				set.Remove(ids[i])
				ids, list = slices.Delete(ids, i, i+1), slices.Delete(list, i, i+1)
				continue
			}
			s := Solid{Shape: collide.Shape{Kind: collide.Box, Center: point(), Extent: vec.Splat(1)}, Traits: Traits{Layer: 1, Mask: 1}}
			ids, list = append(ids, set.Add(&s)), append(list, s)
		}
		set.Build(false)
		room := collide.Span(point(), point(), 0)
		seeker := collide.Tree{Items: []collide.Item{{Bounds: room, Filter: collide.Filter{Layer: 1, Mask: 1, Seeks: true}}}}
		seeker.Build()
		var want, near, matched []vec.V
		for i := range list {
			if b := list[i].Bounds(); b.Overlaps(&room) {
				want = append(want, list[i].Center)
			}
		}
		set.Near(&room, 1, func(s *Solid) { near = append(near, s.Center) })
		set.Match(&seeker, func(_ int32, s *Solid) { matched = append(matched, s.Center) })
		for _, found := range [][]vec.V{want, near, matched} {
			slices.SortFunc(found, ComparePoints)
		}
		if set.Len() != len(list) || !slices.Equal(near, want) || !slices.Equal(matched, want) {
			t.Fatalf("round %d: of %d solids, %d are near and %d match; want %d of %d", round, set.Len(), len(near), len(matched), len(want), len(list))
		}
	}
}
