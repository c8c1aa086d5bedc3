package replicate_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

type (
	Position struct{ X, Y float32 }
	Health   struct{ HP, Max int }
	Secret   struct{ Code uint64 }
	Tag      struct{}
	Bag      struct {
		Label string
		Items []uint16
		Stock map[string]int8
		Best  *Position
		Owner registry.Entity
	}
	Likes  struct{ Amount int32 }
	HeldBy struct{}
	Score  struct {
		Points int
		Leader string
	}
	Move  struct{ DX, DY float32 }
	Chat  struct{ Text string }
	Spark struct{ N int }
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, cause error, words ...string) {
	t.Helper()
	if err == nil || cause != nil && !errors.Is(err, cause) {
		t.Fatalf("got the error %v, want %v", err, cause)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("the error %q does not mention %q", err, word)
		}
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func newWorld(t testing.TB, opts ...registry.Option) *registry.World {
	w := registry.NewWorld(opts...)
	must(t,
		registry.Define[Position](w, "Position"), registry.Define[Health](w, "Health", registry.Sparse()),
		registry.Define[Secret](w, "Secret"), registry.Define[Tag](w, "Tag"), registry.Define[Bag](w, "Bag"),
		registry.DefineRelation[Likes](w, "Likes"),
		registry.DefineRelation[HeldBy](w, "HeldBy", registry.Cascade(), registry.Exclusive()),
		registry.RegisterResource[Score](w, "Score"),
	)
	return w
}

func rules(more ...replicate.Rule) []replicate.Rule {
	return append([]replicate.Rule{
		replicate.Component[Position](), replicate.Component[Health](), replicate.Component[Secret](replicate.OwnerOnly()),
		replicate.Component[Tag](), replicate.Component[Bag](),
		replicate.Relation[Likes](), replicate.Relation[HeldBy](), replicate.Resource[Score](),
		replicate.Input[Move]("Move"), replicate.Input[Chat]("Chat", replicate.PerTick(3)),
		replicate.Event[Chat]("Chat"), replicate.Event[Spark]("Spark", replicate.Unreliable()),
	}, more...)
}

// A link carries packets one way. The zero value loses and delays nothing.
type link struct {
	loss, repeat  float64
	delay, jitter int
	dice          *rand.Rand

	now     int
	packets map[int][][]byte // by the time that they are due
}

func (l *link) send(packet []byte) {
	if l.dice == nil {
		l.dice = rand.New(rand.NewPCG(1, 2))
	}
	if l.packets == nil {
		l.packets = map[int][][]byte{}
	}
	for again := l.dice.Float64() >= l.loss; again; again = l.dice.Float64() < l.repeat {
		due := l.now + l.delay + l.dice.IntN(l.jitter+1)
		l.packets[due] = append(l.packets[due], slices.Clone(packet))
	}
}

// due returns the packets that arrive now, and moves time on.
func (l *link) due() [][]byte {
	packets := l.packets[l.now]
	delete(l.packets, l.now)
	if l.now++; l.jitter > 0 && l.dice != nil {
		l.dice.Shuffle(len(packets), func(i, j int) { packets[i], packets[j] = packets[j], packets[i] })
	}
	return packets
}

// A game is a server with one client.
type game struct {
	testing.TB
	world, mirrored *registry.World
	server          *replicate.Server
	client          *replicate.Client
	mirror          *replicate.Mirror
	down, up        link
}

func newGame(t testing.TB, more ...replicate.Rule) *game {
	return join(t, newWorld(t), newWorld(t), rules(more...), rules(more...))
}

func join(t testing.TB, world, mirrored *registry.World, serverRules, mirrorRules []replicate.Rule) *game {
	t.Helper()
	server, err := replicate.NewServer(world, serverRules...)
	must(t, err)
	mirror, err := replicate.NewMirror(mirrored, mirrorRules...)
	must(t, err)
	return &game{TB: t, world: world, mirrored: mirrored, server: server, client: server.Connect(), mirror: mirror}
}

// another returns the same server with a new client.
func (g *game) another(more ...replicate.Rule) *game {
	mirrored := newWorld(g)
	mirror, err := replicate.NewMirror(mirrored, rules(more...)...)
	must(g, err)
	return &game{TB: g.TB, world: g.world, mirrored: mirrored, server: g.server, client: g.server.Connect(), mirror: mirror}
}

// packets runs a tick of the server, and returns its packets undelivered.
func (g *game) packets() (packets [][]byte) {
	g.Helper()
	must(g, g.server.Tick())
	g.client.Send(func(packet []byte) { packets = append(packets, slices.Clone(packet)) })
	return packets
}

func (g *game) deliver(packets [][]byte) {
	g.Helper()
	for _, packet := range packets {
		must(g, g.mirror.Receive(packet))
	}
}

func (g *game) answer() {
	g.Helper()
	g.mirror.Send(g.up.send)
	for _, packet := range g.up.due() {
		must(g, g.client.Receive(packet))
	}
}

// exchange carries the latest tick over the links, and the answer back.
func (g *game) exchange() {
	g.Helper()
	g.client.Send(g.down.send)
	g.deliver(g.down.due())
	g.answer()
}

func (g *game) run(ticks int) {
	g.Helper()
	for range ticks {
		must(g, g.server.Tick())
		g.exchange()
	}
}

func (g *game) spawn(x float32) registry.Entity {
	e := g.world.Create()
	registry.Add(g.world, e, Position{X: x})
	return e
}

func (g *game) show(entities ...registry.Entity) { g.client.SetVisible(slices.Values(entities)) }

// values describes the components of an entity, with or without what is for its owner.
func values(w *registry.World, e registry.Entity, owner bool) string {
	var text strings.Builder
	describe(&text, registry.Get[Position](w, e))
	describe(&text, registry.Get[Health](w, e))
	describe(&text, registry.Get[Tag](w, e))
	if bag := registry.Get[Bag](w, e); bag != nil {
		fmt.Fprintf(&text, "bag %q %v %t %v %v ", bag.Label, bag.Items, bag.Items == nil, bag.Stock, bag.Owner)
		describe(&text, bag.Best)
	}
	if owner {
		describe(&text, registry.Get[Secret](w, e))
	}
	return text.String()
}

func describe[T any](text *strings.Builder, v *T) {
	if v != nil {
		fmt.Fprintf(text, "%T%v ", *v, *v)
	}
}

// ties lists the parent and the links of an entity that lead to those which pass a test.
func ties(w *registry.World, e registry.Entity, counts func(registry.Entity) bool) (list []string) {
	if parent := w.Parent(e); !parent.IsZero() && counts(parent) {
		list = append(list, fmt.Sprint("parent ", parent))
	}
	for target, v := range registry.RelationOf[Likes](w).Targets(e) {
		if counts(target) {
			list = append(list, fmt.Sprint("likes ", target, *v))
		}
	}
	if target, v := registry.RelationOf[HeldBy](w).Target(e); v != nil && counts(target) {
		list = append(list, fmt.Sprint("held by ", target))
	}
	slices.Sort(list)
	return list
}

func anything(registry.Entity) bool { return true }

// difference returns how the mirror differs from what its client may see of some entities, or "".
func (g *game) difference(visible []registry.Entity, locals int) string {
	want := map[registry.Entity]string{}
	for _, e := range visible {
		if text := values(g.world, e, g.client.Owns(e)); text != "" {
			want[e] = text
		}
	}
	for _, e := range slices.SortedFunc(maps.Keys(want), func(a, b registry.Entity) int { return strings.Compare(a.String(), b.String()) }) {
		got := fmt.Sprint(values(g.mirrored, e, true), ties(g.mirrored, e, anything), g.mirror.Has(e), g.mirror.Owns(e))
		expected := fmt.Sprint(want[e], ties(g.world, e, func(target registry.Entity) bool { return want[target] != "" }), true, g.client.Owns(e))
		if got != expected {
			return fmt.Sprintf("entity %v is\n%.600s, want\n%.600s", e, got, expected)
		}
	}
	if got := g.mirrored.Len() - locals; got != len(want) {
		return fmt.Sprintf("the mirror has %d entities, want %d", got, len(want))
	}
	if got, want := fmt.Sprint(registry.Resource[Score](g.mirrored)), fmt.Sprint(registry.Resource[Score](g.world)); got != want {
		return fmt.Sprintf("the score is %.100s, want %.100s", got, want)
	}
	return ""
}

func (g *game) wantMirrored(visible ...registry.Entity) {
	g.Helper()
	if difference := g.difference(visible, 0); difference != "" {
		g.Fatal(difference)
	}
}

// hookLog notes the hooks of one type.
func hookLog[T any](w *registry.World) *[]string {
	log, c := new([]string), registry.Type[T](w)
	note := func(what string) func(registry.Entity, *T) {
		return func(_ registry.Entity, v *T) { *log = append(*log, fmt.Sprint(what, *v)) }
	}
	c.OnAdd(note("add"))
	c.OnSet(note("set"))
	c.OnRemove(note("remove"))
	return log
}

func wantLog(t testing.TB, log *[]string, want ...string) {
	t.Helper()
	if !slices.Equal(*log, want) {
		t.Fatalf("got %q, want %q", *log, want)
	}
	*log = nil
}
