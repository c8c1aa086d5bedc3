package system

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/muster/muster/registry"
)

func TestConflictingSystemsFormOneLine(t *testing.T) {
	const n = 500
	w := registry.NewWorld()
	s, both := NewScheduler(w, WithWorkers(4)), []registry.TypeID{registry.Type[int](w).ID(), registry.Type[bool](w).ID()}
	var ran, all []int
	failing, planned := -1, errors.New("planned")
	for i := range n {
		all = append(all, i)
		if err := s.Add(Spec{Name: strconv.Itoa(i), Reads: both[:i%2], Writes: both[i%2:], Run: func(*Frame) error {
			if ran = append(ran, i); i == failing {
				return planned
			}
			return nil
		}}); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Update(0); err != nil || !slices.Equal(ran, all) {
		t.Fatalf("Update gave %v, and ran %v", err, ran)
	}
	ran, failing = nil, 200
	if err := s.Update(0); !errors.Is(err, planned) || !slices.Equal(ran, all[:201]) {
		t.Fatalf("Update gave %v, and ran %v", err, ran)
	}
	edges := 0
	for _, m := range s.phases[Spec{}.Phase.rank()].stages[0].(*group).members {
		edges += len(m.followers)
	}
	if edges < n-1 || edges > 2*n {
		t.Errorf("%d systems have %d edges", n, edges)
	}
}

func TestACancelledCallbackLeavesItsEntitysChain(t *testing.T) {
	w := registry.NewWorld()
	s, c, door := NewScheduler(w), new(callbacks[int]), w.Create()
	for range 1000 {
		c.add(s, w.Create(), 0)
	}
	c.add(s, door, 1)
	for range 900 {
		c.add(s, door, 2)()
	}
	if ch := c.bySlot.Get(c.list[1000].slot); ch.first.f != 1 || ch.first != ch.last || ch.first.next != nil {
		t.Error("SendTo would walk over cancelled subscriptions")
	}
}
