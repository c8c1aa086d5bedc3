package changelog

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/muster/muster/internal/entity"
)

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestLogAgainstAFullHistory(t *testing.T) {
	type event struct {
		slot  uint32
		tick  uint64
		added bool
	}
	var events []event
	r, l, spare, tick, places := rand.New(rand.NewPCG(1, 1)), new(Log), new(Log), uint64(1), make([]uint64, 3)
	for range 10_000 {
		slot := r.Uint32N(12) * 50
		its := func(e event) bool { return e.slot == slot }
		switch n := r.IntN(500); {
		case n == 0:
			l.Clear()
			events = nil
		case n < 10:
			l.Shrink()
		case n < 20:
			spare.CopyFrom(l)
			l, spare = spare, l
		case n < 40:
			l.Merge(slices.Sorted(slices.Values(places)))
		case n < 140:
			reader := r.IntN(1 + r.IntN(3))
			for _, after := range []uint64{0, places[reader]} {
				var added, changed []uint32
				for _, e := range events {
					if e.tick > after && !slices.Contains(changed, e.slot) {
						if changed = append(changed, e.slot); e.added {
							added = append(added, e.slot)
						}
					}
				}
				equal(t, l.Added(nil, after, tick), added)
				equal(t, l.Changed(nil, after, tick), changed)
			}
			places[reader] = tick
			tick++
		case !slices.ContainsFunc(events, its):
			l.Add(slot, tick)
			events = append(events, event{slot, tick, true})
		case n < 180:
			mark := l.Mark()
			l.Drop(slot)
			if events = slices.DeleteFunc(events, its); l.Holds(slot, mark) || len(events) > 0 && !l.Holds(events[0].slot, mark) {
				t.Fatal("Holds is wrong after a drop")
			}
		default:
			l.Change(slot, tick)
			events = append(events, event{slot, tick, false})
		}
	}
}

func TestALogFollowsTheEntitiesNotTheChanges(t *testing.T) {
	var l Log
	for slot := range uint32(3) {
		l.Add(slot+1, 1)
	}
	for tick := uint64(2); tick < 10_000; tick++ {
		l.Change(1, tick)
		l.Change(2, tick)
		l.Drop(3)
		l.Add(3, tick)
		l.Change(1, tick)
		if equal(t, l.Changed(nil, tick-1, tick), []uint32{1, 2, 3}); l.NeedsMerge() {
			l.Merge([]uint64{tick})
		}
	}
	if equal(t, l.Changed(nil, 0, 10_000), []uint32{1, 2, 3}); cap(l.added)+cap(l.changed) > 300 {
		t.Errorf("the lists have grown to %d and %d entries", cap(l.added), cap(l.changed))
	}
}

func TestRemovalsListEachIDOnceAndForget(t *testing.T) {
	var (
		r, twin Removals
		set     IDSet
	)
	id := func(n uint64) entity.ID { return entity.MakeID(1, n) }
	for tick := uint64(1); tick < 2000; tick++ {
		r.Add(id(tick), tick)
		r.Add(id(0), tick)
		r.Add(id(tick), tick)
		if tick < 5 {
			continue
		}
		if r.Forget(tick - 3); tick == 1000 {
			r.Shrink()
		}
		twin.CopyFrom(&r)
		for _, list := range []*Removals{&r, &twin} {
			list.Collect(&set, 0, tick-1)
			equal(t, set.IDs, []entity.ID{id(tick - 2), id(0), id(tick - 1)})
			if n := list.Count(tick-2, tick); n != 6 || cap(list.entries) > 64 {
				t.Fatalf("Count is %d, with room for %d", n, cap(list.entries))
			}
		}
	}
}

func blockOf[T any](slots []uint32, values []T) Block {
	return Block{slots, reflect.ValueOf(values).UnsafePointer()}
}

// playShadow moves, hides and writes rows, and sometimes leaves a comparison uncommitted.
func playShadow[T any](t *testing.T, encode func(int) T) {
	r, s, spare := rand.New(rand.NewPCG(1, 2)), NewShadow(reflect.TypeFor[T]()), NewShadow(reflect.TypeFor[T]())
	slots, values, seen, cut := make([]uint32, 300), map[uint32]int{}, map[uint32]int{}, 130
	for i := range slots {
		slots[i] = uint32(i + 1)
	}
	for round := range 400 {
		for range r.IntN(5) {
			switch i, j := r.IntN(300), r.IntN(300); r.IntN(8) {
			case 0:
				slots[i], slots[j] = slots[j], slots[i]
			case 1:
				cut = i
			case 2:
				slots[i] = uint32(j % 2 * (1000 + 300*round + i))
			default:
				values[slots[i]] = j % 3
			}
		}
		var want []uint32
		column, now := make([]T, len(slots)), map[uint32]int{}
		for i, slot := range slots {
			column[i], now[slot] = encode(values[slot]), values[slot]
			if old, ok := seen[slot]; slot != 0 && (!ok || old != values[slot]) {
				want = append(want, slot)
				delete(seen, slot)
			}
		}
		equal(t, s.Compare([]Block{blockOf(slots[:cut], column), blockOf(slots[cut:], column[cut:])}), want)
		if r.IntN(4) > 0 {
			s.Commit()
			seen = maps.Clone(now)
		}
		switch r.IntN(8) {
		case 0:
			s.Shrink()
		case 1:
			spare.CopyFrom(s)
			s, spare = spare, s
		}
	}
}

func TestShadowAgainstAMap(t *testing.T) {
	type padded struct {
		A byte
		B int32
	}
	playShadow(t, func(n int) [2]int64 { return [2]int64{1: int64(n)} })
	playShadow(t, func(n int) [3]float32 { return [3]float32{2: float32(n)} })
	playShadow(t, func(n int) [3]byte { return [3]byte{2: byte(n)} })
	playShadow(t, func(n int) padded { return padded{B: int32(n)} })
	playShadow(t, func(n int) string { return string([]byte{'a', byte(n)}) })
	playShadow(t, func(n int) []int { return []int{n} })
}

type brittle struct{ N []int }

func (b brittle) Clone() brittle {
	if b.N[0] < 0 {
		panic("negative")
	}
	return brittle{slices.Clone(b.N)}
}

func TestAPanicInCloneLosesNoChange(t *testing.T) {
	s, v := NewShadow(reflect.TypeFor[brittle]()), []brittle{{[]int{1}}, {[]int{2}}, {[]int{3}}, {[]int{4}}}
	s.Compare([]Block{blockOf([]uint32{1, 2, 3, 4}, v)})
	s.Commit()
	v[0].N[0], v[1].N[0], v[2], v[3] = 10, -1, v[3], v[2]
	v[3].N[0] = 30
	moved := []Block{blockOf([]uint32{1, 2, 4, 3}, v)}
	func() {
		defer func() { equal(t, []any{recover()}, []any{"negative"}) }()
		s.Compare(moved)
	}()
	v[1].N[0] = 20
	equal(t, s.Compare(moved), []uint32{1, 2, 3})
	s.Commit()
	equal(t, s.Compare(moved), nil)
}
