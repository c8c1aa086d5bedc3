package save_test

import (
	"bytes"
	"errors"
	"log/slog"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// convert saves a value under the name Thing, and loads it as another type.
func convert[New, Old any](old Old, opts ...registry.TypeOption) (v New, log string, err error) {
	file, e := savedAs(old)
	w := worldOf[New](opts...)
	var text strings.Builder
	if err = load(file, w, save.WithLogger(slog.New(slog.NewTextHandler(&text, nil)))); err == nil {
		v = *registry.Get[New](w, e)
	} else if w.Len() != 0 {
		panic("a failed load left entities")
	}
	return v, text.String(), err
}

func wantConverted[Old, New any](t *testing.T, old Old, want New, opts ...registry.TypeOption) (log string) {
	t.Helper()
	for _, opts := range [][]registry.TypeOption{opts, append(opts, registry.Sparse())} {
		got, text, err := convert[New](old, opts...)
		if log = text; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%T %+v became %+v, %v; want %+v", old, old, got, err, want)
		}
	}
	return log
}

func wantRefused[New, Old any](t *testing.T, old Old, words ...string) {
	t.Helper()
	_, _, err := convert[New](old)
	wantError(t, err, save.ErrIncompatible, append(words, "Thing")...)
}

type (
	hidden struct{ Shown int16 }
	target registry.Entity
	tree   struct{ Kids []tree }

	// Everything has a field of each kind that can be saved.
	Everything struct {
		B    bool
		I8   int8
		I16  int16
		I32  int32
		I64  int64
		I    int
		U8   uint8
		U16  uint16
		U32  uint32
		U64  uint64
		U    uint
		F32  float32
		F64  float64
		C    complex64
		S    string
		None [0]int
		Unit struct{}
		Grid [2][2]Padded
		Nil  []byte
		Zero []byte
		Tags []struct{}
		Set  map[float32]struct{}
		Deep map[string][]*tree
		When time.Time
		Addr netip.Addr
		Huge *big.Int
		Odd  onlyText
		Aim  target
		hidden
		registry.Entity
	}
)

type onlyText struct{ s string }

func (o onlyText) MarshalText() ([]byte, error) {
	if o.s == "unspeakable" {
		return nil, errors.New("no words for it")
	}
	return []byte(o.s), nil
}

func (o *onlyText) UnmarshalText(text []byte) error {
	if o.s = string(text); o.s == "gibberish" {
		return errors.New("cannot read it")
	}
	return nil
}

func everything(e registry.Entity) Everything {
	return Everything{
		B: true, I8: -8, I16: -16, I32: math.MinInt32, I64: math.MinInt64, I: -1,
		U8: 255, U16: 16, U32: math.MaxUint32, U64: math.MaxUint64, U: 1 << 31,
		F32: 0.1, F64: math.Inf(-1), C: 1 + 2i, S: "naïve\x00\xff",
		Grid: [2][2]Padded{{{true, 1, 2, 3}}, {1: {false, -4, 5, -6}}}, Zero: []byte{}, Tags: make([]struct{}, 3),
		Set:  map[float32]struct{}{1: {}, -2: {}, 3: {}},
		Deep: map[string][]*tree{"a": {nil, {Kids: []tree{{}, {Kids: []tree{}}}}}, "b": nil},
		When: time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC), Addr: netip.AddrFrom4([4]byte{192, 0, 2, 1}),
		Huge: new(big.Int).Lsh(big.NewInt(1), 100), Odd: onlyText{"odd"}, Aim: target(e), hidden: hidden{9}, Entity: e,
	}
}

func TestEveryKindOfValue(t *testing.T) {
	v := everything(newWorld(inTables).Create())
	if log := wantConverted(t, v, v); log != "" {
		t.Error(log)
	}
	wantConverted(t, Everything{}, Everything{}, registry.Default(v)) // a saved zero stays zero
	wantConverted(t, [0]int{}, [0]int{})
	const payload = 0x7fa00123
	if got, _, _ := convert[float32](math.Float32frombits(payload)); math.Float32bits(got) != payload {
		t.Errorf("a NaN came back as %x", math.Float32bits(got))
	}
}

func TestFieldsMatchByName(t *testing.T) {
	type inner struct{ A, Gone int8 }
	type old struct {
		X, Y, HP float32
		On       bool
		In       inner
	}
	type newInner struct{ Fresh, A int8 }
	type now struct {
		In     newInner
		Health float32 `save:"was=Hits,was=HP"`
		HP     int     // the old name, with a new meaning
		On     bool
		X      float32
		Items  []string
		Cache  int `save:"-"`
	}
	def := registry.Default(now{In: newInner{7, 7}, HP: 5, On: true, X: 9, Items: []string{"rope"}, Cache: 3})
	log := wantConverted(t, old{0, 2, 80, false, inner{1, 2}}, now{newInner{7, 1}, 80, 5, false, 0, []string{"rope"}, 3}, def)
	if strings.Count(log, "\n") != 2 || !strings.Contains(log, "type=Thing field=Y") || !strings.Contains(log, "field=In.Gone") {
		t.Errorf("warnings:\n%s", log)
	}
	wantConverted(t, now{Health: 1, HP: 2}, now{Health: 1, HP: 2})
	wantConverted(t, Position{1, 2, 3}, struct{ Z, Y, X float32 }{3, 2, 1})
	wantConverted(t, []inner{{1, 2}, {3, 4}}, []newInner{{0, 1}, {0, 3}})
	wantConverted(t, Frozen{}, Position{Y: 4}, registry.Default(Position{Y: 4}))
	wantConverted(t, Refs{Next: &Refs{}}, Frozen{})
}

func TestRenamesDoNotDependOnTheOrderOfFields(t *testing.T) {
	type old struct{ A, B int }
	type forwards struct {
		B int `save:"was=A"`
		C int `save:"was=B"`
	}
	type backwards struct {
		C int `save:"was=B"`
		B int `save:"was=A"`
	}
	log := wantConverted(t, old{1, 2}, forwards{B: 1, C: 2}) + wantConverted(t, old{1, 2}, backwards{B: 1, C: 2})
	if log != "" {
		t.Errorf("warnings:\n%s", log)
	}
	wantConverted(t, forwards{B: 1, C: 2}, backwards{B: 1, C: 2})
}

func TestOneSavedFieldCannotBecomeTwo(t *testing.T) {
	type split struct {
		Width  int `save:"was=Size"`
		Height int `save:"was=Size"`
	}
	wantRefused[split](t, struct{ Size int }{5}, "Size", "Width", "Height", "migration")
	wantConverted(t, struct{ Width, Size int }{4, 5}, split{4, 5})
}

func TestEntitiesDoNotShareADefault(t *testing.T) {
	type bag struct{ Items []string }
	old := worldOf[Frozen]()
	registry.NewBundle[struct{ Frozen }](old).SpawnN(2, struct{ Frozen }{})
	w := loaded(saved(old), worldOf[bag](registry.Default(bag{[]string{"rope"}})))
	registry.Get[bag](w, all(w)[0]).Items[0] = "changed"
	if registry.Get[bag](w, all(w)[1]).Items[0] != "rope" || registry.Type[bag](w).Default().Items[0] != "rope" {
		t.Fatal("the slice is shared")
	}
}

func TestNumbersConvertIfTheyFit(t *testing.T) {
	wantConverted(t, int8(-128), int64(-128))
	wantConverted(t, int64(-128), int8(-128))
	wantConverted(t, int64(255), uint8(255))
	wantConverted(t, uint64(math.MaxInt64), int64(math.MaxInt64))
	wantConverted(t, float32(0.1), float64(float32(0.1)))
	wantConverted(t, int64(math.MinInt64), float32(math.MinInt64))
	wantConverted(t, -3.0, int16(-3))
	wantConverted(t, math.Inf(1), float32(math.Inf(1)))
	wantConverted(t, [2]int8{1, 2}, [3]int32{1, 2, 9}, registry.Default([3]int32{9, 9, 9}))
	wantConverted(t, [2]int8{1, 2}, []int{1, 2})
	wantConverted(t, []int{1}, [2]uint8{1, 0})
	wantConverted(t, map[int8]float32{1: 2}, map[int]float64{1: 2})
	if log := wantConverted(t, 0.1, float32(0.1)); !strings.Contains(log, "rounded") {
		t.Errorf("no warning of rounding: %q", log)
	}

	wantRefused[int8](t, int64(-129), "-129", "int8")
	wantRefused[int8](t, uint8(128), "128")
	wantRefused[uint8](t, 256)
	wantRefused[uint64](t, int8(-1))
	wantRefused[int64](t, uint64(math.MaxUint64))
	wantRefused[float32](t, 1<<24+1)
	wantRefused[float64](t, uint64(math.MaxUint64))
	wantRefused[float32](t, 1e300)
	wantRefused[int](t, 1.5)
	wantRefused[int](t, math.NaN())
	wantRefused[uint64](t, float64(1<<64))
	wantRefused[[1]int](t, [2]int{}, "2 elements")
	wantRefused[struct{ A []struct{ B int8 } }](t, struct{ A []struct{ B int } }{[]struct{ B int }{{1}, {300}}}, "A[1].B", "of entity")
	wantRefused[struct{ A int }](t, struct{ A string }{}, "field A", "string", "migration")
	wantRefused[map[float32]int](t, map[float64]int{1: 1, 1 + 1e-12: 2}, "keys")
	wantRefused[onlyText](t, onlyText{"gibberish"}, "cannot read it")
}

func wantUnsaveable[T any](t *testing.T, v T, words ...string) {
	t.Helper()
	for _, w := range []*registry.World{worldOf[T](), worldOf[T](registry.Sparse())} {
		registry.Add(w, w.Create(), v)
		var out bytes.Buffer
		wantError(t, save.Write(&out, w), save.ErrUnsupported, append(words, "Thing")...)
		if out.Len() > 0 {
			t.Error("a failed Write wrote something")
		}
		_, err := save.Hash(w)
		wantError(t, err, save.ErrUnsupported, "Thing")
		w.Reset()
		registry.Add(w, w.Create(), registry.Name("fine once no entity has it"))
		saved(w)
	}
}

func TestWhatCannotBeSavedIsAnError(t *testing.T) {
	wantUnsaveable(t, struct{ OnHit func() }{}, "field OnHit", "func")
	wantUnsaveable(t, struct{ In []struct{ C chan int } }{}, "field In.C", "chan")
	wantUnsaveable(t, struct{ V map[string]any }{}, "field V", "interface")
	wantUnsaveable(t, struct{ secret int }{1}, "field secret", "unexported")
	wantUnsaveable(t, struct {
		time.Time // its methods would save it and lose the other field
		secret    int
	}{}, "field secret")
	wantUnsaveable(t, struct {
		A int `save:"omit"`
	}{}, "field A", "omit")
	wantUnsaveable(t, onlyText{"unspeakable"}, "no words for it", "of entity")
	ring := &Refs{}
	ring.Next = ring
	wantUnsaveable(t, *ring, "cycle")

	type tagged struct {
		Kept  int
		OnHit func()      `save:"-"`
		lock  *sync.Mutex `save:"-"`
		_     int
	}
	wantConverted(t, tagged{Kept: 1, OnHit: func() {}, lock: new(sync.Mutex)}, tagged{Kept: 1})
}

func writeError[T any](v T) error {
	w := worldOf[T]()
	registry.Add(w, w.Create(), v)
	return save.Write(new(bytes.Buffer), w)
}

func TestKeysThatWouldLoadAsOneAreNotWritten(t *testing.T) {
	type key struct {
		A    int
		Seen int `save:"-"`
	}
	wantError(t, writeError(map[key]int{{1, 1}: 1, {2, 1}: 1, {1, 2}: 2}), save.ErrUnsupported, "Thing", "two keys")
	wantConverted(t, map[key]int{{1, 1}: 1, {2, 1}: 2}, map[key]int{{A: 1}: 1, {A: 2}: 2})

	type distinct struct {
		Pointers map[*int]int
		NaNs     map[[1]float64]int
	}
	old := distinct{map[*int]int{new(int): 1, new(int): 2}, map[[1]float64]int{{math.NaN()}: 1, {math.NaN()}: 2}}
	if got, _, err := convert[distinct](old); err != nil || len(got.Pointers) != 2 || len(got.NaNs) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheErrorSaysWhyMarshallingMethodsDoNotCount(t *testing.T) {
	type stamped struct {
		time.Time
		count int
	}
	wantError(t, writeError(stamped{count: 1}), save.ErrUnsupported, "count", "embedded field")
}

func TestNestingUpToTheLimit(t *testing.T) {
	var chain Refs
	for range 200 {
		chain = Refs{Next: new(chain)}
	}
	wantConverted(t, chain, chain)
	wantUnsaveable(t, Refs{Next: &chain}, "200 deep")
}

func TestATypeNeedsANameUnlessTransient(t *testing.T) {
	type selected struct{ By func() }
	type sees struct{}
	w := randomWorld(1, mixed, 100)
	a, b := w.Create(), w.Create()
	want, hash := state(w), must(save.Hash(w))
	registry.SetResource(w, selected{})
	saved(w)

	registry.Add(w, a, selected{})
	wantError(t, save.Write(new(bytes.Buffer), w), save.ErrUnsupported, "selected", "no name")
	save.Transient(w, registry.Type[selected](w).ID())
	ok(registry.RelationOf[sees](w).Link(a, b, sees{}))
	wantError(t, save.Write(new(bytes.Buffer), w), save.ErrUnsupported, "sees", "no name")
	save.Transient(w, registry.RelationOf[sees](w).ID())

	wantSame(t, "state", state(loaded(saved(w), newWorld(mixed))), want)
	if loaded(savedPart(w, a, b), newWorld(mixed)).Len() != 2 || must(save.Hash(w)) != hash {
		t.Error("a transient type shows in a part or in the hash")
	}
}

func TestTypesMatchByNameOrAlias(t *testing.T) {
	file, e := savedAs(Position{X: 1})
	w := registry.NewWorld()
	wantError(t, load(file, w), save.ErrUnknownType, `"Thing"`)

	var log strings.Builder
	ok(load(file, w, save.SkipUnknown(), save.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))))
	if !w.Alive(e) || w.TypesOf(e) != nil || !strings.Contains(log.String(), "type=Thing") {
		t.Errorf("skipping gave types %v and the log %q", w.TypesOf(e), &log)
	}
	must(registry.Register[Position](w, "Place", registry.Alias("THING")))
	if ok(load(file, w, save.Replace())); registry.Get[Position](w, e).X != 1 {
		t.Error("the alias was not followed")
	}

	everyRole := randomWorld(2, mixed, 300)
	bare := registry.NewWorld()
	if ok(load(saved(everyRole), bare, save.SkipUnknown())); bare.Len() != everyRole.Len() {
		t.Error("skipping lost entities")
	}

	emptied := loaded(file, worldOf[Position]())
	registry.Remove[Position](emptied, e)
	ok(load(saved(emptied), registry.NewWorld())) // only an empty table mentions the type

	relation := registry.NewWorld()
	must(registry.RegisterRelation[Position](relation, "Thing"))
	wantError(t, load(file, relation), save.ErrIncompatible, "relation")

	raw := registry.NewWorld()
	must(raw.RegisterRaw("Thing", 4))
	file, _ = savedAs([3]byte{})
	wantError(t, load(file, raw), save.ErrIncompatible, "4 raw bytes")
}

func TestTwoSavedTypesCannotBecomeOne(t *testing.T) {
	w := newWorld(mixed)
	e := w.Create()
	registry.Add(w, e, Frozen{})
	registry.Add(w, e, Burnt{})
	merged := worldOf[Frozen](registry.Alias("Frozen"), registry.Alias("Burnt"))
	wantError(t, load(saved(w), merged), save.ErrIncompatible, "Frozen", "Burnt")
}

func TestMigrations(t *testing.T) {
	type v1 struct{ Percent int }
	type v2 struct{ Share float32 }
	type v3 struct{ Now, Most float32 }
	errNegative := errors.New("negative health")
	first := func(w *registry.World) error {
		return save.Migrate(w, "Thing", 1, func(old v1, next *v2) error {
			if next.Share = float32(old.Percent) / 100; old.Percent < 0 {
				return errNegative
			}
			return nil
		})
	}
	second := func(w *registry.World) error {
		return save.Migrate(w, "thing", 2, func(old v2, next *v3) error { next.Now = old.Share * next.Most; return nil })
	}
	release := func(w *registry.World, steps ...func(*registry.World) error) *registry.World {
		for _, step := range steps {
			ok(step(w))
		}
		return w
	}
	latest := func(steps ...func(*registry.World) error) *registry.World {
		return release(worldOf[v3](registry.Default(v3{Most: 200})), steps...)
	}
	file1, e := savedAs(v1{25})
	file2 := saved(loaded(file1, release(worldOf[v2](), first)))
	file3 := saved(loaded(file2, latest(first, second)))
	for i, file := range [][]byte{file1, file2, file3} {
		if got := *registry.Get[v3](loaded(file, latest(second, first, first)), e); got != (v3{50, 200}) {
			t.Errorf("version %d became %v", i+1, got)
		}
	}
	wantError(t, load(file3, release(worldOf[v2](), first)), save.ErrNewer, "version 3")
	wantError(t, load(file1, latest(second)), save.ErrIncompatible, "no migration from version 1")
	wantError(t, load(file1, latest(first)), save.ErrIncompatible, "v2", "v3")

	bad, _ := savedAs(v1{-1})
	w := latest(first, second)
	if wantError(t, load(bad, w), errNegative, e.String()); w.Len() != 0 {
		t.Error("a failed migration left entities")
	}
	nothing := func(v1, *v3) error { return nil }
	wantError(t, save.Migrate(w, "Thing", 1, nothing), registry.ErrExists)
	wantError(t, save.Migrate(w, "Thing", 0, nothing), nil, "from 1")
	wantError(t, save.Migrate(w, "Other", 1, nothing), save.ErrUnknownType)
}
