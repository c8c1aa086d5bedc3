package replicate_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// pair connects a server that has the component S to a mirror that has M under the same name.
func pair[S, M any](t testing.TB, opts ...replicate.RuleOption) (*game, registry.Entity) {
	t.Helper()
	world, mirrored := registry.NewWorld(), registry.NewWorld()
	must(t, registry.Define[S](world, "Thing"), registry.Define[M](mirrored, "Thing"))
	g := join(t, world, mirrored, []replicate.Rule{replicate.Component[S](opts...)}, []replicate.Rule{replicate.Component[M]()})
	return g, world.Create()
}

// carries checks that each of some values arrives after the one before it.
func carries[T any](t *testing.T, values ...T) {
	t.Helper()
	g, e := pair[T, T](t)
	for _, v := range append(values, values[0]) {
		registry.Set(g.world, e, v)
		g.run(1)
		if got := registry.Get[T](g.mirrored, e); got == nil || !reflect.DeepEqual(*got, v) {
			t.Errorf("sent %.200s, and got %.200s", fmt.Sprint(v), fmt.Sprint(got))
		}
	}
}

type tree struct {
	Name     string
	Branches []tree
	Next     *tree
}

func TestAnyTypeThatASaveHolds(t *testing.T) {
	type numbers struct {
		A int8
		B uint16
		C int32
		D uint64
		E int
		F float64
		G complex64
		H bool
		I struct{}
		J [0]int
	}
	carries(t, numbers{}, numbers{A: -128, B: 65535, C: math.MinInt32, D: math.MaxUint64, E: math.MinInt, F: math.Inf(-1), G: 1i, H: true},
		numbers{A: 127, C: math.MaxInt32, D: 1 << 63, E: math.MaxInt, F: math.SmallestNonzeroFloat64})
	carries(t, "", "Ada", "Adam", "Madam", strings.Repeat("long", 1000), "\xff")
	carries(t, []int32(nil), []int32{}, []int32{1, 2, 3})
	carries(t, map[string][]bool(nil), map[string][]bool{"a": {true}, "b": nil})
	carries(t, tree{}, tree{"a", []tree{{Name: "b"}}, &tree{Next: &tree{}}})
	carries(t, time.Time{}, time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC))
	carries(t, netip.Addr{}, netip.MustParseAddr("2001:db8::1"))
	carries(t, [200]float32{}, [200]float32{0: 1, 63: 2, 64: 3, 199: 4})
	carries(t, [5000]uint8{}, [5000]uint8{4000: 1})
	carries(t, [40][40]int16{}, [40][40]int16{39: {39: -1}})
	carries(t, [2]struct{ A, B string }{}, [2]struct{ A, B string }{{"a", ""}, {"", "d"}})
	carries(t, struct{}{})
}

func TestManyTypes(t *testing.T) {
	// Each array length is another type, and there are more than fit in one word of flags.
	worlds := [2]*registry.World{registry.NewWorld(), registry.NewWorld()}
	var list []replicate.Rule
	addNine[[1]int8](t, worlds, &list)
	addNine[[2]int8](t, worlds, &list)
	addNine[[3]int8](t, worlds, &list)
	addNine[[4]int8](t, worlds, &list)
	addNine[[5]int8](t, worlds, &list)
	addNine[[6]int8](t, worlds, &list)
	addNine[[7]int8](t, worlds, &list)
	addNine[[8]int8](t, worlds, &list)
	g := join(t, worlds[0], worlds[1], list, list)
	e, dice, types := g.world.Create(), rand.New(rand.NewPCG(1, 1)), g.world.Types()
	registry.Add(g.world, e, [9][8]int8{})
	for range 300 {
		id := types[len(types)-72+dice.IntN(71)]
		if !g.world.DiscardValue(e, id) {
			must(t, g.world.SetValue(e, id, zeroOf[g.world.TypeName(id)]))
		}
		g.run(1)
		wantEqual(t, "the types", fmt.Sprint(g.mirrored.TypesOf(e)), fmt.Sprint(g.world.TypesOf(e)))
	}
}

var zeroOf = map[string]any{}

func addNine[T any](t *testing.T, worlds [2]*registry.World, list *[]replicate.Rule) {
	for _, add := range []func(*testing.T, [2]*registry.World) replicate.Rule{
		addType[[1]T], addType[[2]T], addType[[3]T], addType[[4]T], addType[[5]T], addType[[6]T], addType[[7]T], addType[[8]T], addType[[9]T],
	} {
		*list = append(*list, add(t, worlds))
	}
}

func addType[T any](t *testing.T, worlds [2]*registry.World) replicate.Rule {
	var zero T
	name := fmt.Sprintf("T%d_%d", reflect.TypeFor[T]().Len(), reflect.TypeFor[T]().Elem().Len())
	zeroOf[name] = zero
	must(t, registry.Define[T](worlds[0], name), registry.Define[T](worlds[1], name))
	return replicate.Component[T]()
}

func TestFieldsMatchByName(t *testing.T) {
	type served struct {
		Dropped, Old int32
		Wider        uint8
		Same         string
	}
	type shown struct {
		Same  string
		New   int32 `save:"was=Old"`
		Wider float64
		Added int
		Cache int `save:"-"`
	}
	var warnings bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&warnings, nil)))
	world, mirrored := registry.NewWorld(), registry.NewWorld()
	must(t, registry.Define[served](world, "Old"), registry.Define[shown](mirrored, "New", registry.Alias("old"), registry.Default(shown{Added: 9})))
	g := join(t, world, mirrored, []replicate.Rule{replicate.Component[served]()}, []replicate.Rule{replicate.Component[shown]()})
	e, log := world.Create(), hookLog[shown](mirrored)
	registry.Add(world, e, served{1, 2, 3, "four"})
	g.run(1)
	wantLog(t, log, "add{four 2 3 9 0}")
	wantEqual(t, "warnings of the dropped field", strings.Count(warnings.String(), "field=Dropped"), 1)

	registry.Get[shown](mirrored, e).Cache = 5
	registry.Get[served](world, e).Dropped++
	g.run(1)
	wantLog(t, log)
	registry.Get[served](world, e).Old++
	g.run(1)
	wantLog(t, log, "set{four 3 3 9 5}")
}

func TestWhatCannotMatch(t *testing.T) {
	g, _ := pair[struct{ HP string }, struct{ HP int }](t)
	wantError(t, g.mirror.Receive(g.packets()[0]), replicate.ErrIncompatible, "Thing", "HP", "string")
	wantError(t, g.mirror.Receive(g.packets()[0]), replicate.ErrIncompatible, "Thing")

	g = join(t, newWorld(t), newWorld(t), rules(), rules()[1:])
	wantError(t, g.mirror.Receive(g.packets()[0]), replicate.ErrIncompatible, `component "Position"`)

	g, e := pair[struct{ HP int }, struct{ HP int8 }](t)
	registry.Add(g.world, e, struct{ HP int }{100})
	g.run(1)
	registry.Set(g.world, e, struct{ HP int }{1000})
	other := g.world.Create()
	registry.Add(g.world, other, struct{ HP int }{1})
	wantError(t, g.mirror.Receive(g.packets()[0]), replicate.ErrIncompatible, "HP", "1000 does not fit")
	wantEqual(t, "the mirror", fmt.Sprint(g.mirrored.Len(), *registry.Get[struct{ HP int8 }](g.mirrored, e)), "1 {100}")

	// A server may send less than a mirror could take.
	g = join(t, newWorld(t), newWorld(t), rules()[:1], rules()[:8])
	e = g.spawn(1)
	g.run(2)
	g.wantMirrored(e)
}

func TestBadRules(t *testing.T) {
	type private struct{ n int }
	w := newWorld(t)
	must(t, registry.Define[private](w, "Private", registry.Default(private{n: 1})))
	for words, rule := range map[string]replicate.Rule{
		"with registry.Register or":   replicate.Component[Local](),
		"registry.RegisterRelation":   replicate.Relation[Position](),
		"registry.RegisterResource":   replicate.Resource[Local](),
		"field n: it is unexported":   replicate.Component[private](),
		`did you mean "X"`:            replicate.Component[Position](replicate.Step("x", 1)),
		"0 is not from":               replicate.Component[Position](replicate.Step("X", 0)),
		"NaN is not from":             replicate.Component[Position](replicate.Step("X", math.NaN())),
		"step of 0.5":                 replicate.Component[Health](replicate.Step("HP", 0.5)),
		"slices":                      replicate.Component[Bag](replicate.Step("Items", 2)),
		`"HP" has no float`:           replicate.Component[Health](replicate.Smooth("HP")),
		"not positive":                replicate.Component[Position](replicate.Teleport("X", 0)),
		"OwnerOnly is not an option":  replicate.Resource[Score](replicate.OwnerOnly()),
		"Unreliable is not an option": replicate.Component[Tag](replicate.Unreliable()),
		"both OwnerOnly and":          replicate.Component[Secret](replicate.PredictedByAll()),
		"name is empty":               replicate.Input[Move](""),
		"is both":                     replicate.Input[Spark]("Move"),
		"Limits.PacketSize is 5":      replicate.Limits{PacketSize: 5},
		"is nil":                      nil,
	} {
		_, err := replicate.NewServer(w, rules(rule)...)
		wantError(t, err, nil, words)
		_, err = replicate.NewMirror(w, rules(rule)...)
		wantError(t, err, nil, words)
	}
}

func TestRoundingNeverAddsUp(t *testing.T) {
	type body struct {
		At    [2]float32
		Far   float64
		Turn  mgl32.Quat
		Timer time.Duration
		Count uint8
	}
	g, e := pair[body, body](t, replicate.Step("", 0.01), replicate.Step("Turn", 0.001), replicate.Step("Timer", 1e6))
	g.up.delay = 3
	registry.Add(g.world, e, body{Far: 1e9})
	dice, truth := rand.New(rand.NewPCG(1, 1)), registry.Get[body](g.world, e)
	for range 5000 {
		truth.At[0] += 0.004
		truth.At[1] -= dice.Float32() / 4
		truth.Far += 0.003
		truth.Timer -= 333 * time.Microsecond
		truth.Count++
		truth.Turn = mgl32.QuatRotate(dice.Float32()*7, mgl32.Vec3{dice.Float32(), dice.Float32(), 1}.Normalize())
		g.run(1)
		got := registry.Get[body](g.mirrored, e)
		angle := 2 * math.Asin(float64(got.Turn.Normalize().Mul(truth.Turn.Inverse()).V.Len()))
		if math.Abs(float64(got.At[0]-truth.At[0])) > 0.00501 || math.Abs(float64(got.At[1]-truth.At[1])) > 0.0051 ||
			math.Abs(got.Far-truth.Far) > 0.00501 || (got.Timer-truth.Timer).Abs() >= time.Millisecond ||
			got.Count != truth.Count || angle > 0.12*math.Pi/180 {
			t.Fatalf("got %v for %v", *got, *truth)
		}
	}
	for _, x := range []float32{float32(math.NaN()), 1, float32(math.Inf(1)), -3e38, 123456.789, 7, 0} {
		truth.At[0] = x
		g.run(1)
		wantEqual(t, "the bits", math.Float32bits(registry.Get[body](g.mirrored, e).At[0]), math.Float32bits(x))
	}
}

func TestAChangeBelowTheStepIsNotSent(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Step("", 0.5)), replicate.Relation[Likes](replicate.Step("Amount", 10)))
	e := g.spawn(1)
	must(t, registry.RelationOf[Likes](g.world).Link(e, e, Likes{21}))
	g.run(3)
	idle := g.client.Stats().LastBytes
	registry.Get[Position](g.world, e).X += 0.2
	registry.RelationOf[Likes](g.world).Get(e, e).Amount += 8
	g.run(1)
	wantEqual(t, "bytes", g.client.Stats().LastBytes, idle)
	wantEqual(t, "the link", *registry.RelationOf[Likes](g.mirrored).Get(e, e), Likes{20})
}

// fragile cannot be marshalled while it is negative, and panics at bytes that are not its own.
type fragile struct{ n int8 }

func (f fragile) MarshalBinary() ([]byte, error) {
	if f.n < 0 {
		return nil, errors.New("it is negative")
	}
	return make([]byte, f.n), nil
}

func (f *fragile) UnmarshalBinary(data []byte) error {
	if f.n = int8(len(data)); f.n == 13 {
		panic("unlucky")
	}
	return nil
}

func TestABadValueHoldsUpNothingElse(t *testing.T) {
	g, e := pair[fragile, fragile](t)
	other := g.world.Create()
	registry.Add(g.world, e, fragile{1})
	g.run(1)
	registry.Set(g.world, e, fragile{-1})
	registry.Add(g.world, other, fragile{2})
	wantError(t, g.server.Tick(), nil, "Thing", e.String(), "negative")
	g.exchange()
	wantEqual(t, "the values", fmt.Sprint(*registry.Get[fragile](g.mirrored, e), *registry.Get[fragile](g.mirrored, other)), "{1} {2}")

	// An entity that takes over the slot does not get the value that was kept there.
	g.world.Destroy(e)
	next := g.world.Create()
	registry.Add(g.world, next, fragile{-1})
	wantError(t, g.server.Tick(), nil, next.String())
	g.exchange()
	wantEqual(t, "entities", g.mirrored.Len(), 1)
}

func TestSkippingUnknownTypes(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	g := join(t, newWorld(t), newWorld(t), rules(), []replicate.Rule{replicate.Component[Position](), replicate.SkipUnknown()})
	a, b := g.spawn(1), g.spawn(2)
	registry.Add(g.world, a, Bag{Stock: map[string]int8{"a": 1}})
	registry.SetResource(g.world, Score{})
	must(t, registry.RelationOf[Likes](g.world).Link(a, b, Likes{}), replicate.SendEvent(g.client, Chat{}), replicate.SendEvent(g.client, Spark{}))
	g.run(2)
	registry.Get[Position](g.world, a).X = 3
	registry.Get[Bag](g.world, a).Label = "new"
	g.run(1)
	wantEqual(t, "the entity", values(g.mirrored, a, true)+fmt.Sprint(ties(g.mirrored, a, anything)), "replicate_test.Position{3 0} []")
}

func TestALaterRuleAddsItsOptions(t *testing.T) {
	g := newGame(t, replicate.Component[Secret](replicate.Step("Code", 100)), replicate.Component[Secret](replicate.Step("Code", 10)))
	e := g.spawn(1)
	registry.Add(g.world, e, Secret{123})
	g.run(1)
	wantEqual(t, "another client has the secret", registry.Has[Secret](g.mirrored, e), false)
	g.client.Own(e)
	g.run(1)
	wantEqual(t, "the owner's", *registry.Get[Secret](g.mirrored, e), Secret{120})
}
