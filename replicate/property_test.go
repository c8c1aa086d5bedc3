package replicate_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

var seeds = flag.Int("seeds", defaultSeeds(), "how many seeds each property test plays")

func defaultSeeds() int {
	if testenv.Race { // It is slow, and they use one goroutine.
		return 3
	}
	return 40
}

// TestContracts plays random changes and visibility over links of many kinds.
func TestContracts(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newPlay(t, seed).run() })
	}
}

// A play is one seed's server, with its watchers.
type play struct {
	*game
	dice       *rand.Rand
	packetSize int
	entities   []registry.Entity // These include some that are dead.
	snapshot   *registry.Snapshot
	saved      []byte
	watchers   []*watcher
	history    map[registry.Entity][]moment
}

// A moment is what an entity was at one tick.
type moment struct {
	tick        uint64
	plain, full string
	ties        []string
}

// A watcher is one client, with what it has been seen to do.
type watcher struct {
	*game
	perfect bool // Nothing is lost or late on the way to it, and it has no budget.
	budget  int
	visible []registry.Entity
	all     bool
	local   registry.Entity
	reached map[registry.Entity]uint64   // Each has shown a state from this tick or later.
	allowed map[registry.Entity]bool     // These have been visible, and with true owned too.
	hooked  map[registry.Entity]Position // This is what the hooks have reported.

	sentChats, heardChats, sentMoves, heardMoves int
	sparks                                       map[int]bool
}

type Local struct{ N int }

func newPlay(t *testing.T, seed uint64) *play {
	dice := rand.New(rand.NewPCG(seed, 16))
	p := &play{dice: dice, packetSize: []int{1200, 1200, 300, 160}[dice.IntN(4)], history: map[registry.Entity][]moment{}}
	limits := replicate.Limits{PacketSize: p.packetSize}
	p.game = join(t, newWorld(t, registry.WithSeed(seed)), newWorld(t), rules(limits), rules(limits))
	p.client.Close()
	for i := range 3 {
		w := &watcher{game: p.another(limits), perfect: i == 0, all: true}
		w.down, w.up = link{dice: dice}, link{dice: dice, delay: dice.IntN(6)}
		if !w.perfect {
			w.down = link{dice: dice, loss: dice.Float64() * 0.4, repeat: dice.Float64() * 0.3, delay: dice.IntN(4), jitter: dice.IntN(12)}
			w.up = link{dice: dice, loss: dice.Float64() * 0.4, repeat: dice.Float64() * 0.3, delay: dice.IntN(4), jitter: dice.IntN(12)}
		}
		if i == 2 {
			w.budget = 128 + dice.IntN(1500)
			w.client.SetBudget(w.budget)
		}
		w.watch()
		p.watchers = append(p.watchers, w)
	}
	return p
}

func (w *watcher) watch() {
	w.reached, w.allowed, w.hooked, w.sparks = map[registry.Entity]uint64{}, map[registry.Entity]bool{}, map[registry.Entity]Position{}, map[int]bool{}
	w.local = w.mirrored.Create()
	registry.Add(w.mirrored, w.local, Health{HP: -1})
	positions := registry.Type[Position](w.mirrored)
	positions.OnAdd(func(e registry.Entity, v *Position) {
		if _, twice := w.hooked[e]; twice {
			w.Errorf("%v gained a Position twice", e)
		}
		w.hooked[e] = *v
		registry.Set(w.mirrored, e, Local{7})
	})
	positions.OnSet(func(e registry.Entity, v *Position) {
		if w.hooked[e] == *v {
			w.Errorf("OnSet ran for %v with no change", e)
		}
		w.hooked[e] = *v
	})
	positions.OnRemove(func(e registry.Entity, _ *Position) { delete(w.hooked, e) })
}

func (p *play) pick() registry.Entity {
	if len(p.entities) == 0 {
		return registry.Entity{}
	}
	return p.entities[p.dice.IntN(len(p.entities))]
}

func (p *play) bag() Bag {
	d := p.dice
	bag := Bag{Label: strings.Repeat("é", d.IntN(5)), Owner: p.pick()}
	for range []int{0, 0, 3, 10, 10, 900}[d.IntN(6)] {
		bag.Items = append(bag.Items, uint16(d.Uint32()))
	}
	if d.IntN(2) == 0 {
		bag.Stock, bag.Best = map[string]int8{"a": int8(d.IntN(3)), "b": -1}, &Position{Y: d.Float32()}
	}
	return bag
}

// change makes one random change to the server's World. Errors, such as for a cycle, are no matter.
func (p *play) change() {
	w, d, e := p.world, p.dice, p.pick()
	switch d.IntN(24) {
	case 0, 1, 2:
		p.entities = append(p.entities, p.spawn(float32(d.IntN(3))))
	case 3:
		w.Destroy(e)
	case 4:
		if !e.IsZero() && w.CreateWithID(e) == nil {
			registry.Add(w, e, Tag{})
		}
	case 5:
		registry.Set(w, e, Position{X: float32(d.IntN(3))})
	case 6, 7, 8:
		for _, at := range view.Of[Position](w).All() {
			if d.IntN(3) == 0 {
				at.Y += d.Float32()
			}
		}
	case 9:
		registry.Set(w, e, Health{HP: d.IntN(3) - 1, Max: d.Int()})
	case 10:
		registry.Set(w, e, Secret{d.Uint64()})
	case 11:
		registry.Set(w, e, p.bag())
	case 12:
		if bag := registry.Get[Bag](w, e); bag != nil && len(bag.Items) > 0 {
			bag.Items[d.IntN(len(bag.Items))]++
			bag.Items = slices.Insert(bag.Items, d.IntN(len(bag.Items)), 5)[d.IntN(3):]
		}
	case 13, 14:
		if types := w.TypesOf(e); len(types) > 0 {
			w.DiscardValue(e, types[d.IntN(len(types))])
		}
	case 15, 16:
		parent := p.pick()
		_ = w.SetParent(parent, registry.Entity{})
		_ = w.SetParent(e, parent)
	case 17, 18:
		_ = registry.RelationOf[Likes](w).Link(e, p.pick(), Likes{d.Int32N(3)})
	case 19:
		target, _ := registry.RelationOf[Likes](w).Target(e)
		registry.RelationOf[Likes](w).Unlink(e, target)
	case 20:
		_ = registry.RelationOf[HeldBy](w).Link(e, p.pick(), HeldBy{})
	case 21:
		if registry.SetResource(w, Score{d.IntN(3), strings.Repeat("x", d.IntN(2)*d.IntN(2000))}); d.IntN(4) == 0 {
			registry.RemoveResource[Score](w)
		}
	case 22:
		registry.Set(w, e, registry.Disabled{})
	case 23:
		p.rewind()
	}
}

func (p *play) rewind() {
	switch p.dice.IntN(12) {
	case 0, 1:
		p.snapshot = p.world.Snapshot(p.snapshot)
	case 2, 3:
		var file bytes.Buffer
		must(p, save.Write(&file, p.world))
		p.saved = file.Bytes()
	case 4:
		if p.snapshot != nil {
			must(p, p.world.Restore(p.snapshot))
		}
	case 5:
		if p.saved != nil {
			must(p, save.ReadWith(bytes.NewReader(p.saved), p.world, save.Replace()))
		}
	case 6:
		if p.dice.IntN(3) == 0 {
			p.world.Reset()
		}
	}
}

// direct changes what a client sees and owns, and has messages sent each way.
func (p *play) direct(w *watcher) {
	switch p.dice.IntN(12) {
	case 0:
		w.all = true
		w.client.SetVisible(nil)
	case 1, 2, 3:
		w.all, w.visible = false, slices.DeleteFunc(slices.Clone(p.entities), func(registry.Entity) bool { return p.dice.IntN(4) == 0 })
		w.show(w.visible...)
	case 4:
		w.client.Own(p.pick())
	case 5:
		w.client.Disown(p.pick())
	case 6:
		w.client.SetAvatar(p.pick())
	case 7:
		w.sentChats++
		must(p, replicate.SendEvent(w.client, Chat{fmt.Sprint(w.sentChats, strings.Repeat(" ", p.dice.IntN(400)))}))
	case 8:
		must(p, replicate.SendEvent(w.client, Spark{int(p.server.Ticks())}))
	}
	if replicate.SendInput(w.mirror, Move{DX: float32(w.sentMoves + 1)}) == nil {
		w.sentMoves++
	}
}

func (p *play) sight(w *watcher) []registry.Entity {
	if w.all {
		return p.entities
	}
	return w.visible
}

func (p *play) tick() {
	for from, move := range replicate.Inputs[Move](p.world) {
		w := p.watchers[slices.IndexFunc(p.watchers, func(w *watcher) bool { return w.client == from.Client })]
		w.heardMoves++
		wantEqual(p, "the next input", int(move.DX), w.heardMoves)
	}
	must(p, p.server.Tick())
	for _, e := range p.entities {
		if p.world.Alive(e) {
			p.history[e] = append(p.history[e], moment{p.server.Ticks(), values(p.world, e, false), values(p.world, e, true), ties(p.world, e, anything)})
		}
	}
	for _, w := range p.watchers {
		p.serve(w)
	}
}

func (p *play) serve(w *watcher) {
	for _, e := range p.sight(w) {
		w.allowed[e] = w.allowed[e] || w.client.Owns(e)
	}
	total := 0
	w.client.Send(func(packet []byte) {
		if total += len(packet); len(packet) > p.packetSize || w.budget > 0 && total > w.budget {
			p.Fatalf("a packet of %d bytes makes %d in a tick, with a budget of %d", len(packet), total, w.budget)
		}
		w.down.send(packet)
	})
	packets := w.down.due()
	p.dice.Shuffle(len(packets), func(i, j int) { packets[i], packets[j] = packets[j], packets[i] })
	for _, packet := range packets {
		if p.dice.IntN(20) == 0 {
			p.damage(w, packet)
		}
		if must(p, w.mirror.Receive(packet)); p.dice.IntN(4) == 0 {
			p.checkPast(w)
		}
	}
	p.checkPast(w)
	if w.perfect {
		if difference := w.difference(p.sight(w), 1); difference != "" {
			p.Fatalf("at tick %d with nothing lost, %s", p.server.Ticks(), difference)
		}
	}
	for chat := range replicate.Events[Chat](w.mirror) {
		w.heardChats++
		wantEqual(p, "the next event", strings.TrimSpace(chat.Text), fmt.Sprint(w.heardChats))
	}
	for spark := range replicate.Events[Spark](w.mirror) {
		wantEqual(p, "an unreliable event came before", w.sparks[spark.N], false)
		w.sparks[spark.N] = true
	}
	w.answer()
}

// damage checks that a spoilt copy of a packet is refused.
func (p *play) damage(w *watcher, packet []byte) {
	bad := slices.Clone(packet)
	switch p.dice.IntN(3) {
	case 0:
		bad = bad[:p.dice.IntN(len(bad))]
	case 1:
		bad[p.dice.IntN(len(bad))] ^= 1 << p.dice.IntN(8)
	case 2:
		bad = binary.LittleEndian.AppendUint32(bad, p.dice.Uint32())
	}
	wantError(p, w.mirror.Receive(bad), nil)
	wantError(p, w.client.Receive(bad), nil)
	wantError(p, w.client.Receive(packet), replicate.ErrForeign)
}

// checkPast checks that each mirrored entity is as it was at one tick, and at none before the last.
func (p *play) checkPast(w *watcher) {
	wantEqual(p, "the mirror's own entity", values(w.mirrored, w.local, true), "replicate_test.Health{-1 0} ")
	for e := range view.Everything(w.mirrored).Entities() {
		if e == w.local {
			continue
		}
		got, gotTies, owner := values(w.mirrored, e, true), ties(w.mirrored, e, anything), w.mirror.Owns(e)
		if owned, seen := w.allowed[e]; !seen || owner && !owned {
			p.Fatalf("%v was sent without leave", e)
		}
		i := slices.IndexFunc(p.history[e], func(m moment) bool {
			same := owner && m.full == got || !owner && m.plain == got
			return m.tick >= w.reached[e] && same && !slices.ContainsFunc(gotTies, func(tie string) bool { return !slices.Contains(m.ties, tie) })
		})
		if i < 0 {
			p.Fatalf("%v shows %.300s %v, which it has not been since tick %d", e, got, gotTies, w.reached[e])
		}
		w.reached[e] = p.history[e][i].tick
		if at := registry.Get[Position](w.mirrored, e); at != nil && (*at != w.hooked[e] || !registry.Has[Local](w.mirrored, e)) {
			p.Fatalf("%v changed with no hook, or lost the client's own component", e)
		}
	}
}

func (p *play) run() {
	for range 120 {
		for range p.dice.IntN(8) {
			p.change()
		}
		for _, w := range p.watchers {
			p.direct(w)
		}
		p.tick()
	}
	for _, w := range p.watchers {
		for ticks, quiet := 0, 0; quiet < 30; ticks, quiet = ticks+1, quiet+1 {
			difference := w.difference(p.sight(w), 1)
			if w.heardChats != w.sentChats || w.heardMoves != w.sentMoves {
				difference += " messages are missing"
			}
			if difference != "" && (ticks > 3000 || w.budget == 0 && ticks > 300) {
				p.Fatalf("%d ticks after the last change, %s", ticks, difference)
			} else if difference != "" {
				quiet = 0
			}
			p.tick()
		}
	}
}
