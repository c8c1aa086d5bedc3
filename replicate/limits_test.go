package replicate_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/internal/wire"
	"github.com/muster/muster/view"
)

func resealed(packet []byte, edit func(unsealed []byte) []byte) []byte {
	return wire.Seal(edit(slices.Clone(packet[:len(packet)-wire.ChecksumSize])))
}

func TestBadPacketsChangeNothing(t *testing.T) {
	g, stranger := newGame(t), newGame(t)
	neighbour, e := g.another(), g.spawn(1)
	g.run(2)
	neighbour.run(2)
	registry.Set(g.world, e, Position{X: 2})
	good, log := g.packets()[0], hookLog[Position](g.mirrored)
	var answer []byte
	neighbour.mirror.Send(func(packet []byte) { answer = slices.Clone(packet) })

	for i := range good {
		wantError(t, g.mirror.Receive(good[:i]), replicate.ErrDamaged)
		if i < len(good)-wire.ChecksumSize {
			wantError(t, g.mirror.Receive(resealed(good, func(p []byte) []byte { return p[:i] })), nil)
		}
		for bit := range 8 {
			bad := slices.Clone(good)
			bad[i] ^= 1 << bit
			wantError(t, g.mirror.Receive(bad), nil)
		}
	}
	wantError(t, g.mirror.Receive(resealed(good, func(p []byte) []byte { return append(p, 0) })), replicate.ErrDamaged, "left over")
	wantError(t, g.mirror.Receive(resealed(good, func(p []byte) []byte { p[1] += 16; return p })), replicate.ErrIncompatible, "version 2")
	wantError(t, g.mirror.Receive([]byte("GET / HTTP/1.1")), replicate.ErrForeign)
	wantError(t, g.mirror.Receive(make([]byte, 1201)), replicate.ErrTooLarge, "PacketSize")
	wantError(t, g.mirror.Receive(stranger.packets()[0]), replicate.ErrForeign)
	wantError(t, g.mirror.Receive(neighbour.packets()[0]), replicate.ErrForeign)
	wantError(t, g.mirror.Receive(answer), replicate.ErrForeign)
	wantError(t, g.client.Receive(answer), replicate.ErrForeign)
	wantError(t, neighbour.client.Receive(resealed(answer, func(p []byte) []byte { p[6] = 100; return p })), replicate.ErrDamaged, "never sent")
	wantLog(t, log)
	g.deliver([][]byte{good})
	wantLog(t, log, "set{2 0}")
}

func TestTooManyClients(t *testing.T) {
	g := newGame(t, replicate.Limits{Clients: 2})
	second, third := g.server.Connect(), g.server.Connect()
	must(t, second.Err())
	wantError(t, third.Err(), registry.ErrFull, "Limits.Clients")
	wantError(t, third.Receive(nil), registry.ErrFull)
	must(t, g.server.Tick())
	third.Send(func([]byte) { t.Error("a client that was refused is sent a packet") })
	var visited []*replicate.Client
	for c := range g.server.Clients() {
		visited = append(visited, c)
		c.Close()
		must(t, g.server.Connect().Err())
	}
	wantEqual(t, "the loop is of the first two", slices.Equal(visited, []*replicate.Client{g.client, second}), true)
}

func TestTooManyEntities(t *testing.T) {
	for words, g := range map[string]*game{
		"Limits.Entities": newGame(t, replicate.Limits{Entities: 3}),
		"WithMaxEntities": join(t, newWorld(t), newWorld(t, registry.WithMaxEntities(3)), rules(), rules()),
	} {
		all := []registry.Entity{g.spawn(1), g.spawn(2), g.spawn(3)}
		g.run(2)
		g.world.Destroy(all[2])
		all[2] = g.spawn(4)
		g.run(2)
		g.wantMirrored(all...)
		extra := g.spawn(5)
		wantError(t, g.mirror.Receive(g.packets()[0]), registry.ErrFull, words)
		g.world.Destroy(extra)
		g.run(1)
		g.wantMirrored(all...)
	}
}

func TestTooLarge(t *testing.T) {
	small := replicate.Limits{MessageSize: 4096}
	g := newGame(t, small)
	e := g.spawn(1)
	registry.Add(g.world, e, Bag{Items: make([]uint16, 3000)})
	wantError(t, g.server.Tick(), replicate.ErrTooLarge, "Bag", e.String(), "MessageSize")
	wantError(t, replicate.SendEvent(g.client, Chat{strings.Repeat("a", 5000)}), replicate.ErrTooLarge, "Chat")
	wantError(t, replicate.SendInput(g.mirror, Chat{strings.Repeat("a", 1200)}), replicate.ErrTooLarge, "Chat")
	must(t, g.client.Err())

	// A mirror refuses a message from the length in its first packet.
	g = join(t, newWorld(t), newWorld(t), rules(), rules(small))
	g.run(1)
	registry.Add(g.world, g.spawn(1), Bag{Label: strings.Repeat("a", 100_000)})
	wantError(t, g.mirror.Receive(g.packets()[0]), replicate.ErrTooLarge, "MessageSize")
}

func heap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestAClientThatNeverAnswers(t *testing.T) {
	for _, hears := range []bool{false, true} {
		g := newGame(t)
		var all []registry.Entity
		for range 200 {
			all = append(all, g.spawn(0))
		}
		big := all[0]
		registry.Add(g.world, big, Bag{Items: make([]uint16, 2000)})
		play := func(ticks int) {
			for tick := range ticks {
				for _, at := range view.Of[Position](g.world).All() {
					at.X++
				}
				for i := range registry.Get[Bag](g.world, big).Items {
					registry.Get[Bag](g.world, big).Items[i] += uint16(i)
				}
				for i := range 10 {
					place := 100 + (10*tick+i)%100
					g.world.Destroy(all[place])
					all[place] = g.spawn(0)
					g.client.Own(all[place])
				}
				must(t, replicate.SendEvent(g.client, Spark{}))
				if packets := g.packets(); hears {
					g.deliver(packets)
					for range replicate.Events[Spark](g.mirror) {
						continue
					}
				}
			}
		}
		play(600)
		before := heap()
		play(1500)
		if after := heap(); after > before+before/10 {
			t.Errorf("the heap grew from %d to %d bytes", before, after)
		}
		g.run(20)
		g.wantMirrored(all...)
	}
}

func TestNothingStarvesUnderABudget(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Step("", 1)))
	g.client = g.server.Connect(replicate.WithBudget(300))
	g.up.delay = 2
	var all []registry.Entity
	priority := map[registry.Entity]float32{}
	for i := range 1200 {
		all = append(all, g.spawn(0))
		priority[all[i]] = []float32{1, 4, 0.25}[i%3]
	}
	heavy := all[0]
	registry.Add(g.world, heavy, Bag{Label: strings.Repeat("a", 3000)})
	g.client.SetAvatar(all[2])
	g.client.SetPriority(func(e registry.Entity) float32 { return priority[e] })
	updates := map[registry.Entity]int{}
	registry.Type[Position](g.mirrored).OnSet(func(e registry.Entity, _ *Position) { updates[e]++ })
	const ticks = 1000
	for tick := range 200 + ticks {
		if tick == 200 {
			clear(updates)
		}
		for _, at := range view.Of[Position](g.world).All() {
			at.X++
		}
		must(t, replicate.SendEvent(g.client, Chat{"a steady trickle"}))
		g.run(1)
		if stats := g.client.Stats(); stats.LastBytes > 300 || stats.LastBytes < 240 || stats.Waiting == 0 {
			t.Fatalf("at tick %d it sent %d bytes, and left %d entities", tick, stats.LastBytes, stats.Waiting)
		}
	}
	wantEqual(t, "updates of the avatar", updates[all[2]], ticks)
	wantEqual(t, "events", len(slices.Collect(replicate.Events[Chat](g.mirror))), 200+ticks)
	for i, e := range all[3:] {
		share := float32(updates[e]) / priority[e] / float32(updates[all[3]])
		if share < 0.7 || share > 1.4 {
			t.Fatalf("entity %d, of priority %v, had %d updates, and one of priority 1 had %d", i+3, priority[e], updates[e], updates[all[3]])
		}
	}
	g.run(100)
	g.wantMirrored(all...)
}

func TestStats(t *testing.T) {
	g := newGame(t)
	g.down, g.up = link{delay: 2, loss: 0.25}, link{delay: 3}
	e := g.spawn(0)
	registry.Add(g.world, e, Bag{Label: strings.Repeat("a", 100)})
	for range 1000 {
		registry.Get[Position](g.world, e).X++
		g.run(1)
	}
	stats := g.client.Stats()
	if stats.RoundTrip < 4.9 || stats.RoundTrip > 5.1 || stats.Loss < 0.15 || stats.Loss > 0.35 || stats.Silence != 0 || stats.Entities != 1 {
		t.Errorf("got %+v", stats)
	}
	if by := stats.BytesByType; len(by) != 2 || by["Bag"] < 100 || by["Position"] < 1000 || by["Bag"]+by["Position"] > stats.Bytes {
		t.Errorf("got %v of %d bytes", by, stats.Bytes)
	}
	g.packets()
	g.packets()
	wantEqual(t, "Silence", g.client.Stats().Silence, 2)
}

func TestSteadyTicksDoNotAllocate(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	for _, budget := range []int{0, 500} {
		t.Run(fmt.Sprint("a budget of ", budget), func(t *testing.T) {
			g := newGame(t, replicate.Component[Position](replicate.Step("", 0.01), replicate.Smooth(), replicate.Predicted()), replicate.Event[Move]("Moved"))
			g.client.SetBudget(budget)
			var all []registry.Entity
			for range 400 {
				all = append(all, g.spawn(0))
			}
			must(t, g.world.SetParent(all[1], all[2]), registry.RelationOf[Likes](g.world).Link(all[1], all[3], Likes{}))
			registry.Add(g.world, all[1], Secret{})
			g.client.SetAvatar(all[0])
			visible := slices.Values(all[:300])
			down := func(packet []byte) { must(t, g.mirror.Receive(packet)) }
			up := func(packet []byte) { must(t, g.client.Receive(packet)) }
			step := func() error { return steer(g.mirrored) }
			tick := func() {
				must(t, steer(g.world))
				for _, at := range view.Of[Position](g.world).All() {
					at.Y += 0.1 // The avatar's is mispredicted.
				}
				registry.RelationOf[Likes](g.world).Get(all[1], all[3]).Amount++
				must(t, replicate.Broadcast(g.server, Move{}), replicate.SendEvent(g.client, Spark{}), g.server.Tick())
				g.client.SetVisible(visible)
				g.client.Send(down)
				must(t, replicate.SendInput(g.mirror, Move{DX: 1}), g.mirror.Predict(step))
				g.mirror.Interpolate(1, 1)
				g.mirror.Send(up)
				for range replicate.Events[Move](g.mirror) {
					continue
				}
				for range replicate.Events[Spark](g.mirror) {
					continue
				}
			}
			for range 600 {
				tick()
			}
			wantEqual(t, "allocations in 100 ticks", testing.AllocsPerRun(4, func() {
				for range 100 {
					tick()
				}
			}), 0)
		})
	}
}

func TestAWholeTickMayBePastTheMessageSize(t *testing.T) {
	g := newGame(t, replicate.Limits{MessageSize: 4096})
	var all []registry.Entity
	for range 60 {
		e := g.spawn(1)
		registry.Add(g.world, e, Bag{Label: strings.Repeat("x", 2000)})
		all = append(all, e)
	}
	must(t, replicate.SendEvent(g.client, Chat{}))
	g.run(1)
	must(t, replicate.SendEvent(g.client, Chat{}))
	wantEqual(t, "entities after a whole lossless tick", g.mirrored.Len(), len(all))
}

func TestOneLargeComponentReplacesAnother(t *testing.T) {
	type Blob struct{ S string }
	w, m := newWorld(t), newWorld(t)
	must(t, registry.Define[Blob](w, "Blob"), registry.Define[Blob](m, "Blob"))
	r := rules(replicate.Component[Blob](), replicate.Limits{MessageSize: 4096})
	g := join(t, w, m, r, r)
	e := g.spawn(0)
	registry.Add(w, e, Blob{strings.Repeat("x", 3000)})
	g.run(2)
	registry.Remove[Blob](w, e)
	registry.Add(w, e, Bag{Label: strings.Repeat("x", 3000)})
	g.run(1)
	g.wantMirrored(e)
}

func TestSilenceWithAHugeEntity(t *testing.T) {
	g := newGame(t, replicate.Limits{MessageSize: 1 << 20})
	e := g.spawn(0)
	registry.Add(g.world, e, Bag{Label: strings.Repeat("x", 500_000)})
	g.run(5)
	before := heap()
	for range 140 {
		registry.Get[Position](g.world, e).X++
		g.deliver(g.packets())
	}
	if after := heap(); after > before+16<<20 {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
	g.run(3)
	g.wantMirrored(e)
}
