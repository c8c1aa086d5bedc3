package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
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
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		w := randomWorld(seed, r.IntN(allSparse+1), r.IntN(200))
		earlier, lib := w.Snapshot(nil), levelLibrary(1)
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
			case 3:
				must(lib.Spawn(w, "Level", prefab.Overrides{"Position.z": "1"}))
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

// A tally is saved by its methods, which follow a pointer.
type tally struct{ n *int }

var errNegative = errors.New("it is negative")

func (t tally) MarshalText() ([]byte, error) {
	if *t.n < 0 {
		return nil, errNegative
	}
	return strconv.AppendInt(nil, int64(*t.n), 10), nil
}

func (t *tally) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	t.n = &n
	return err
}

type (
	Pointing struct{ To *int }
	Listing  struct {
		Rows  [][]int
		ByKey map[string][]int
	}
	Sharing struct{ List []int }
	Nested  []Nested
)

func (s Sharing) Clone() Sharing { return s }

// everywhere puts values of a type in a component, a link and a resource.
func everywhere[T any](w *registry.World, name string, value func() T, opts ...registry.TypeOption) {
	must(registry.Register[T](w, name, opts...))
	relation := must(registry.RegisterRelation[T](w, name+"Link"))
	registry.SetResource(w, value())
	for range 20 {
		e := w.Create()
		registry.Add(w, e, value())
		ok(relation.Link(w.Create(), e, value()))
	}
}

func TestTheGameGoesOnWhileAFrozenIsWritten(t *testing.T) {
	for _, storage := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		w, n, list, byKey := newWorld(mixed), new(int), []int{0}, map[string][]int{}
		byKey["list"] = list
		everywhere(w, "Pointing", func() Pointing { return Pointing{n} }, append(storage, registry.Default(Pointing{n}))...)
		everywhere(w, "Tally", func() tally { return tally{n} }, storage...)
		everywhere(w, "Listing", func() Listing { return Listing{[][]int{list}, byKey} }, storage...)
		everywhere(w, "Sharing", func() Sharing { return Sharing{list} }, storage...)
		lib := prefab.NewLibrary()
		must(lib.Reload(map[string][]byte{"pointer": []byte("name = Pointer\ncomponent = Pointing\ncomponent = Position: 1 / 2 / 3")}))
		must(lib.Spawn(w, "Pointer"))

		var f *save.Frozen
		r := rand.New(rand.NewPCG(1, 1))
		for round := range 10 {
			f = save.Freeze(w, f)
			want, got := saved(w), make(chan []byte)
			go func() { got <- written(f) }()
			*n++
			list[0]++
			byKey[fmt.Sprint(round)] = list
			churn(w, r, nil, 50)
			must(w.RegisterRaw(fmt.Sprint("Raw", round), 1))
			must(registry.Register[Position](w, "Position", registry.Alias(fmt.Sprint("Place", round))))
			ok(save.Migrate(w, "Position", round+1, func(old Position, next *Position) error { *next = old; return nil }))
			if !bytes.Equal(<-got, want) || !bytes.Equal(written(f), want) {
				t.Fatalf("round %d: the bytes differ", round)
			}
		}
	}
}

func TestAReusedFrozenFollowsChangesToTypes(t *testing.T) {
	w, f := registry.NewWorld(), new(save.Frozen)
	e := w.Create()
	for i, change := range []func(){
		func() { registry.Add(w, e, Pointing{new(1)}) },
		func() { ok(registry.Define[Pointing](w, "Pointing")) },
		func() { registry.Remove[Pointing](w, e) },
		func() { ok(registry.Define[Pointing](w, "Pointing", registry.Sparse())) },
		func() { registry.Add(w, e, Pointing{new(2)}); registry.Add(w, e, registry.Disabled{}) },
		func() { ok(registry.Define[Burnt](w, "Disabled")); registry.Add(w, e, Burnt{}) },
		func() { save.Transient(w, registry.Type[Pointing](w).ID()) },
		func() { ok(registry.Define[tally](w, "Tally")); registry.Add(w, e, tally{new(-1)}) },
		func() { registry.Set(w, e, tally{new(1)}) },
		func() {
			cycle := make(Nested, 1)
			ok(registry.Define[Nested](w, "Nested"))
			registry.Add(w, e, cycle)
			cycle[0] = cycle
		},
		func() {
			ok(registry.Define[func()](w, "Func"))
			registry.Add(w, e, func() {})
		},
	} {
		change()
		var got, want bytes.Buffer
		wantErr, err := save.Write(&want, w), save.Freeze(w, f).Write(&got)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err != nil && !errors.Is(err, save.ErrUnsupported) || got.String() != want.String() {
			t.Errorf("change %d: got %d bytes and %v, want %d and %v", i, got.Len(), err, want.Len(), wantErr)
		}
	}
}

func TestAnEmptyFrozenFails(t *testing.T) {
	var f save.Frozen
	f.Omit(1)
	wantError(t, f.Write(io.Discard), nil, "empty")

	w := worldOf[tally]()
	save.Freeze(w, &f)
	registry.Add(w, w.Create(), tally{})
	func() {
		defer func() { _ = recover() }()
		save.Freeze(w, &f) // The marshalling method panics.
	}()
	wantError(t, f.Write(io.Discard), nil, "empty")
}

func TestOmitLeavesOutWhatDestroyWould(t *testing.T) {
	for seed := range uint64(100) {
		w := randomWorld(seed, int(seed)%(allSparse+1), 200)
		must(levelLibrary(1).Spawn(w, "Level"))
		burnt, frozen := registry.Type[Burnt](w).ID(), registry.Type[Frozen](w).ID()
		if seed%3 == 0 {
			save.Transient(w, burnt)
		}
		f := save.Freeze(w, nil)
		for _, id := range []registry.TypeID{burnt, frozen, burnt, 0, 999} {
			f.Omit(id)
		}
		file := written(f)
		if !bytes.Equal(written(save.Freeze(w, f)), saved(w)) {
			t.Fatalf("seed %d: Omit outlasted a Freeze", seed)
		}
		for _, e := range all(w) {
			if registry.Has[Burnt](w, e) || registry.Has[Frozen](w, e) {
				w.Destroy(e)
			}
		}
		wantSame(t, fmt.Sprint("seed ", seed), state(loaded(file, newWorld(mixed))), state(w))
	}
}

func TestOmitDoesNotCascadeOrFailForWhatItLeavesOut(t *testing.T) {
	w := worldOf[tally]()
	owns := must(registry.RegisterRelation[Owns](w, "Owns", registry.Cascade()))
	ghost, item := w.Create(), w.Create()
	registry.Add(w, ghost, tally{new(-1)})
	registry.Add(w, ghost, Burnt{}) // It has no name.
	registry.Add(w, item, tally{new(1)})
	ok(errors.Join(owns.Link(item, ghost, Owns{}), w.SetParent(item, ghost)))
	f := save.Freeze(w, nil)
	wantError(t, f.Write(io.Discard), save.ErrUnsupported)
	f.Omit(registry.Type[Burnt](w).ID())
	other := loaded(written(f), worldOf[tally]())
	wantSame(t, "what is left", fmt.Sprint(all(other), *registry.Get[tally](other, item).n), fmt.Sprint([]registry.Entity{item}, 1))
}

// Each load gives its World a new key, so that every player here brings another.
func TestHandingEntitiesOverLeavesNothingBehind(t *testing.T) {
	cycles := 20_000
	if testenv.Race {
		cycles = 2_000
	}
	var worlds [2]*registry.World
	for i := range worlds {
		worlds[i] = registry.NewWorld(registry.WithSeed(uint64(i)))
		must(registry.RegisterRelation[Owns](worlds[i], "Owns", registry.Cascade()))
		for range 50_000 {
			worlds[i].Create()
		}
	}
	var file bytes.Buffer
	heapAfter := func(n int) int64 {
		for i := range n {
			from, to := worlds[i%2], worlds[1-i%2]
			player := from.CreateNamed("player")
			ok(errors.Join(from.SetParent(from.Create(), player), registry.RelationOf[Owns](from).Link(from.Create(), player, Owns{})))
			owned := slices.Collect(save.Owned(from, player))
			ok(save.WriteEntities(&file, from, slices.Values(owned)))
			from.DestroyOnly(owned...)
			ok(save.Read(&file, to))
			to.DestroyOnly(owned...)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfter(8_000)
	if grown := heapAfter(cycles) - before; grown > 64<<10 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	runtime.KeepAlive(worlds)
}
