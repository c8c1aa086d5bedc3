package view_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	wet     struct{ N int }
	stunned struct{}
)

// statuses plays loops over the few entities that have either of two sparse
// types, while those pass from one to the other, die, and leave their slots to others.
type statuses struct {
	t    *testing.T
	r    *rand.Rand
	w    *registry.World
	all  []registry.Entity
	owed []map[registry.Entity]bool // Each open loop must yet visit these.
}

func (s *statuses) matches(e registry.Entity) bool {
	return registry.Has[number](s.w, e) && (registry.Has[wet](s.w, e) || registry.Has[stunned](s.w, e))
}

func (s *statuses) change(e registry.Entity) {
	switch w := s.w; s.r.IntN(9) {
	case 0, 1:
		w.Destroy(e)
		born := w.Create()
		registry.Add(w, born, number{})
		registry.Add(w, born, wet{})
		s.all = append(s.all, born)
	case 2:
		registry.Set(w, e, wet{})
		registry.Discard[stunned](w, e)
	case 3:
		registry.Set(w, e, stunned{})
		registry.Discard[wet](w, e)
	case 4:
		registry.Set(w, e, stunned{})
	case 5:
		registry.Discard[wet](w, e)
	case 6:
		registry.Set(w, e, weight{})
	case 7:
		registry.Discard[number](w, e)
	default:
		w.Destroy(e)
	}
	for _, owed := range s.owed {
		if !s.matches(e) {
			delete(owed, e)
		}
	}
}

func (s *statuses) loop(changes int) {
	v := view.Of[number](s.w, view.AnyOf(view.With[wet](), view.With[stunned]()))
	owed, allowed, members := map[registry.Entity]bool{}, map[registry.Entity]bool{}, []registry.Entity{}
	for _, e := range s.all {
		if allowed[e] = true; s.matches(e) {
			owed[e], members = true, append(members, e)
		}
	}
	if v.Count() != len(owed) {
		s.t.Fatalf("Count = %d, want %d", v.Count(), len(owed))
	}
	s.owed = append(s.owed, owed)
	visit := func(e registry.Entity, p *number) {
		if !allowed[e] || !s.matches(e) || p != registry.Get[number](s.w, e) {
			s.t.Fatalf("%v is new, was visited twice, does not match or has a wrong address", e)
		}
		delete(allowed, e)
		delete(owed, e)
	}
	act := func(e registry.Entity) {
		if s.r.IntN(10) < changes {
			s.change([]registry.Entity{e, members[s.r.IntN(len(members))]}[s.r.IntN(2)])
		}
		if len(s.owed) < 3 && s.r.IntN(len(members)) == 0 {
			s.loop(changes)
		}
	}
	if s.r.IntN(2) == 0 {
		for e, p := range v.All() {
			visit(e, p)
			act(e)
		}
	} else {
		for c := range v.Chunks() {
			for i := range c.Len() {
				visit(c.Entity(i), &c.Get()[i])
			}
			act(c.Entity(0))
		}
	}
	if s.owed = s.owed[:len(s.owed)-1]; len(owed) > 0 {
		s.t.Fatalf("%d entities matched throughout and were not visited", len(owed))
	}
}

func TestAnyOfRareSparseTypesWhileTheyChange(t *testing.T) {
	for seed := range uint64(60) {
		s := &statuses{t: t, r: rand.New(rand.NewPCG(seed, 1)), w: registry.NewWorld(registry.WithSeed(1))}
		wets, err := registry.Register[wet](s.w, "Wet", registry.Sparse())
		if err != nil {
			t.Fatal(err)
		}
		stuns, err := registry.Register[stunned](s.w, "Stunned", registry.Sparse())
		if err != nil {
			t.Fatal(err)
		}
		for range 50 << (seed % 7) {
			e := s.w.Create()
			registry.Add(s.w, e, number{})
			if s.all = append(s.all, e); s.r.IntN(8) == 0 {
				wets.Add(e, wet{})
			}
			if s.r.IntN(8) == 0 {
				stuns.Add(e, stunned{})
			}
		}
		for _, changes := range []int{0, 1, 8} {
			s.loop(changes)
		}
	}
}

// fewAmongMany returns a World of 20,000 entities, of which the listed ones are
// wet and the one after each of those is stunned.
func fewAmongMany(t *testing.T, places ...int) (view.View[number], []registry.Entity) {
	w := registry.NewWorld()
	wets, err1 := registry.Register[wet](w, "Wet", registry.Sparse())
	stuns, err2 := registry.Register[stunned](w, "Stunned", registry.Sparse())
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	all := make([]registry.Entity, 20000)
	for i := range all {
		all[i] = w.Create()
		registry.Add(w, all[i], number{})
	}
	var members []registry.Entity
	for _, i := range places {
		wets.Add(all[i], wet{})
		stuns.Add(all[i+1], stunned{})
		members = append(members, all[i], all[i+1])
	}
	return view.Of[number](w, view.AnyOf(view.With[wet](), view.With[stunned]())), members
}

func TestAnyOfVeryRareTypesAgainAndAgain(t *testing.T) {
	v, members := fewAmongMany(t, 7, 9000, 19000)
	for range 3 {
		got := slices.Collect(v.Entities())
		if len(got) != len(members) || slices.ContainsFunc(members, func(e registry.Entity) bool { return !slices.Contains(got, e) }) {
			t.Fatalf("got %v, want %v", got, members)
		}
		if _, _, err := v.Single(); !errors.Is(err, view.ErrMany) {
			t.Fatalf("Single gave %v", err)
		}
	}
}

func TestAnyOfGivesNeighboursInOneChunk(t *testing.T) {
	v, members := fewAmongMany(t, 100, 101, 102, 103)
	var sizes []int
	for c := range v.Chunks() {
		if sizes = append(sizes, c.Len()); c.Entity(c.Len()-1) != members[len(members)-1] {
			t.Error("the chunk does not end with the last member")
		}
	}
	if !slices.Equal(sizes, []int{5}) {
		t.Errorf("the chunks have %v rows", sizes)
	}
}
