package replicate_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/internal/wire"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

// A fuzz input is packets without their checksums, each after its length. The targets
// add the checksums, so that the fuzzer gets past them.
func eachPacket(input []byte, f func(packet []byte)) {
	for r := wire.NewReader(input); len(r.Rest()) > 0; {
		f(wire.Seal(slices.Clone(r.Sized())))
	}
}

func appendPacket(input, packet []byte) []byte {
	return savefile.AppendString(input, packet[:len(packet)-wire.ChecksumSize])
}

func fuzzRules() []replicate.Rule {
	return rules(
		replicate.Limits{Entities: 64, MessageSize: 8192},
		replicate.Component[Position](replicate.Step("X", 0.01), replicate.Smooth(), replicate.Predicted()),
		replicate.Component[Health](replicate.Step("Max", 10)),
	)
}

// fuzzGame returns a game that is the same every time, with a little of everything.
func fuzzGame(t testing.TB) (*game, []registry.Entity) {
	g := join(t, newWorld(t, registry.WithSeed(1)), newWorld(t, registry.WithSeed(2)), fuzzRules(), fuzzRules())
	g.client.Close()
	replicate.FixID(g.server)
	g.client = g.server.Connect()
	all := []registry.Entity{g.spawn(1), g.spawn(2), g.spawn(3)}
	registry.Add(g.world, all[0], Secret{7})
	registry.Add(g.world, all[1], Health{5, 100})
	registry.Add(g.world, all[2], Bag{Label: "bag", Items: []uint16{1, 2}, Stock: map[string]int8{"a": 1}, Best: &Position{}, Owner: all[0]})
	registry.SetResource(g.world, Score{1, "Ada"})
	must(t, g.world.SetParent(all[1], all[0]), registry.RelationOf[Likes](g.world).Link(all[0], all[1], Likes{2}),
		registry.RelationOf[HeldBy](g.world).Link(all[2], all[1], HeldBy{}))
	g.client.SetAvatar(all[0])
	return g, all
}

// playFuzzGame plays a few ticks, and returns all that each end had been sent after each.
func playFuzzGame(t testing.TB) (g *game, all []registry.Entity, toMirror, toServer [][]byte) {
	var down, up []byte
	g, all = fuzzGame(t)
	for tick := range 8 {
		registry.Get[Position](g.world, all[0]).X += 0.1
		switch tick {
		case 2:
			registry.Get[Bag](g.world, all[2]).Label = "a bag"
			must(t, replicate.SendEvent(g.client, Chat{"hello"}), replicate.SendEvent(g.client, Spark{1}))
		case 3:
			g.show(all[0], all[2])
		case 5:
			g.client.SetVisible(nil)
			registry.Remove[Health](g.world, all[1])
		case 7:
			registry.Get[Bag](g.world, all[2]).Label = strings.Repeat("long", 400)
		}
		for _, packet := range g.packets() {
			must(t, g.mirror.Receive(packet))
			down = appendPacket(down, packet)
		}
		must(t, replicate.SendInput(g.mirror, Move{DX: 1}), replicate.SendInput(g.mirror, Chat{"hi"}))
		g.mirror.Send(func(packet []byte) {
			must(t, g.client.Receive(packet))
			up = appendPacket(up, packet)
		})
		toMirror, toServer = append(toMirror, slices.Clone(down)), append(toServer, slices.Clone(up))
	}
	return g, all, toMirror, toServer
}

func hashOf(t testing.TB, w *registry.World) uint64 {
	hash, err := save.Hash(w)
	must(t, err)
	return hash
}

func FuzzMirrorReceive(f *testing.F) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	_, _, seeds, _ := playFuzzGame(f)
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		w := newWorld(t, registry.WithSeed(2))
		mirror, err := replicate.NewMirror(w, fuzzRules()...)
		must(t, err)
		own := w.Create()
		registry.Add(w, own, Position{X: 9})
		eachPacket(input, func(packet []byte) {
			before := hashOf(t, w)
			h, _, _ := wire.Open(packet, len(packet))
			// A segment can complete several messages, of which only the last is bad.
			if err := mirror.Receive(packet); err != nil && h.Kind != wire.Segment && hashOf(t, w) != before {
				t.Fatalf("the World has changed, although %v", err)
			}
			_ = replicate.SendInput(mirror, Move{DX: 1})
			must(t, mirror.Predict(func() error { return steer(w) }))
			mirror.Interpolate(1, 2)
			mirror.Send(func(packet []byte) { wantEqual(t, "an answer is too long", len(packet) > 1200, false) })
		})
		wantEqual(t, "the mirror's own entity", values(w, own, true), "replicate_test.Position{9 0} ")
		must(t, mirror.Close())
		wantEqual(t, "entities after Close", w.Len(), 1)
	})
}

func FuzzClientReceive(f *testing.F) {
	_, _, _, seeds := playFuzzGame(f)
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		g, all := fuzzGame(t)
		honest := g.another(fuzzRules()...)
		var last uint64
		eachPacket(input, func(packet []byte) {
			for _, at := range view.Of[Position](g.world).All() {
				at.Y++
			}
			g.packets()
			honest.exchange()
			before, waiting := hashOf(t, g.world), g.client.Stats().Inputs
			if g.client.Receive(packet) != nil {
				wantEqual(t, "inputs after a bad packet", g.client.Stats().Inputs, waiting)
			}
			for from := range replicate.Inputs[Move](g.world) {
				wantEqual(t, "an input is out of order", from.Tick < last, false)
				last = from.Tick
			}
			wantEqual(t, "the World", hashOf(t, g.world), before)
		})
		honest.run(1)
		honest.wantMirrored(all...)
	})
}
