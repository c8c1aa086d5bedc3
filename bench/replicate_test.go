package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/view"
)

type netPosition struct{ X, Y float32 }

// A netGame is a server of movers whose clients each see a random few, and answer some ticks late.
type netGame struct {
	*testing.B
	world   *registry.World
	server  *replicate.Server
	peers   []*netPeer
	dice    *rand.Rand
	moving  float64 // This share of the entities moves at each tick.
	bytes   int
	collect func(packet []byte)
	current *netPeer
}

type netPeer struct {
	client  *replicate.Client
	mirror  *replicate.Mirror
	visible []registry.Entity
	down    packetList
	up      []packetList // This is a ring, by tick.
}

type packetList struct {
	bytes []byte
	ends  []int
}

func (l *packetList) add(packet []byte) {
	l.bytes = append(l.bytes, packet...)
	l.ends = append(l.ends, len(l.bytes))
}

func (l *packetList) drain(b *testing.B, receive func([]byte) error) {
	start := 0
	for _, end := range l.ends {
		if err := receive(l.bytes[start:end]); err != nil {
			b.Fatal(err)
		}
		start = end
	}
	l.bytes, l.ends = l.bytes[:0], l.ends[:0]
}

type netSetup struct {
	movers, clients, seen int
	lag                   int // This many further ticks pass before an answer comes.
	stock                 bool
}

func newNetGame(b *testing.B, setup netSetup) *netGame {
	rules := []replicate.Rule{replicate.Component[netPosition](replicate.Step("", 0.01))}
	if setup.stock {
		rules = kit.Replicated(0.01, 5)
	}
	newWorld := func() *registry.World {
		w := registry.NewWorld()
		if err := registry.Define[netPosition](w, "Position"); err != nil || setup.stock && kit.Register(w) != nil {
			b.Fatal("the types cannot be registered")
		}
		return w
	}
	g := &netGame{B: b, world: newWorld(), dice: rand.New(rand.NewPCG(1, 16)), moving: 1}
	g.collect = func(packet []byte) {
		g.bytes += len(packet)
		g.current.down.add(packet)
	}
	all := make([]registry.Entity, setup.movers)
	for i := range all {
		x, y := 1000*g.dice.Float32(), 1000*g.dice.Float32()
		if all[i] = g.world.Create(); setup.stock {
			registry.Add(g.world, all[i], transform.Transform{Position: mgl32.Vec3{x, y, 0}, Rotation: mgl32.QuatIdent(), Scale: mgl32.Vec3{1, 1, 1}})
		} else {
			registry.Add(g.world, all[i], netPosition{x, y})
		}
	}
	var err error
	if g.server, err = replicate.NewServer(g.world, rules...); err != nil {
		b.Fatal(err)
	}
	for range setup.clients {
		p := &netPeer{client: g.server.Connect(), up: make([]packetList, setup.lag+1)}
		if p.mirror, err = replicate.NewMirror(newWorld(), rules...); err != nil {
			b.Fatal(err)
		}
		for _, i := range g.dice.Perm(len(all))[:setup.seen] {
			p.visible = append(p.visible, all[i])
		}
		g.peers = append(g.peers, p)
	}
	for range 30 {
		g.tick()
	}
	return g
}

func (g *netGame) move() {
	step := func(x, y *float32) {
		if g.dice.Float64() < g.moving {
			*x, *y = *x+g.dice.Float32()/2-0.25, *y+g.dice.Float32()/2-0.25
		}
	}
	for _, at := range view.Of[netPosition](g.world).All() {
		step(&at.X, &at.Y)
	}
	for _, t := range view.Of[transform.Transform](g.world).All() {
		step(&t.Position[0], &t.Position[1])
	}
}

// serve is all the server's work for a tick: answers, the World, visibility and packets.
func (g *netGame) serve() {
	for _, p := range g.peers {
		p.up[int(g.server.Ticks())%len(p.up)].drain(g.B, p.client.Receive)
	}
	if err := g.server.Tick(); err != nil {
		g.Fatal(err)
	}
	for _, p := range g.peers {
		g.current = p
		p.client.SetVisible(slices.Values(p.visible))
		p.client.Send(g.collect)
	}
}

func (g *netGame) mirror() {
	for _, p := range g.peers {
		p.down.drain(g.B, p.mirror.Receive)
		p.mirror.Send(p.up[int(g.server.Ticks()+uint64(len(p.up))-1)%len(p.up)].add)
	}
}

// tick plays one, and returns the server's time.
func (g *netGame) tick() time.Duration {
	g.move()
	defer g.mirror()
	return timed(g.serve)()
}

// BenchmarkReplicateSize reports bytes, headers included.
func BenchmarkReplicateSize(b *testing.B) {
	for _, stock := range []bool{false, true} {
		for _, lag := range []int{0, 4} {
			for _, moving := range []float64{1, 0.1, 0} {
				b.Run(fmt.Sprintf("transform=%t/lag=%d/moving=%v", stock, lag, moving), func(b *testing.B) {
					const seen, ticks = 200, 200
					g := newNetGame(b, netSetup{movers: seen, clients: 1, seen: seen, lag: lag, stock: stock})
					g.moving, g.bytes = moving, 0
					for range ticks {
						g.tick()
					}
					if b.ReportMetric(0, "ns/op"); moving > 0 {
						b.ReportMetric(float64(g.bytes)/(moving*seen*ticks), "B/mover")
					}
					b.ReportMetric(float64(g.bytes)/ticks, "B/tick")
				})
			}
		}
	}
}

// gobTick returns a function that writes what each client sees, as rows made by some function.
func gobTick[Row any](g *netGame, row func(registry.Entity, *netPosition) Row) func() time.Duration {
	var out bytes.Buffer
	var rows []Row
	encoders, positions := make([]*gob.Encoder, len(g.peers)), registry.Type[netPosition](g.world)
	for i := range encoders {
		encoders[i] = gob.NewEncoder(&out)
	}
	return func() time.Duration {
		g.move()
		return timed(func() {
			for i, p := range g.peers {
				rows = rows[:0]
				for _, e := range p.visible {
					rows = append(rows, row(e, positions.Get(e)))
				}
				if out.Reset(); encoders[i].Encode(rows) != nil {
					g.Fatal("gob has failed")
				}
			}
		})()
	}
}

// BenchmarkReplicateTick compares the server's tick with encoding/gob, for 20,000 movers and 50
// clients that see 200 each.
func BenchmarkReplicateTick(b *testing.B) {
	setup := netSetup{movers: 20_000, clients: 50, seen: 200, lag: 2}
	b.Run("gob with UUIDs", func(b *testing.B) {
		type row struct {
			ID   [16]byte
			X, Y float32
		}
		g := newNetGame(b, setup)
		reportRatio(b, "muster/gob", g.tick, gobTick(g, func(e registry.Entity, at *netPosition) row { return row{e.UUID(), at.X, at.Y} }))
	})
	b.Run("gob with short ids", func(b *testing.B) {
		type row struct {
			ID   uint16
			X, Y float32
		}
		g := newNetGame(b, setup)
		reportRatio(b, "muster/gob", g.tick, gobTick(g, func(e registry.Entity, at *netPosition) row {
			id := e.UUID()
			return row{uint16(id[14])<<8 | uint16(id[15]), at.X, at.Y}
		}))
	})
}

// BenchmarkReplicateClients compares 1,000 clients with 50. Linear growth would give 20.
func BenchmarkReplicateClients(b *testing.B) {
	few := newNetGame(b, netSetup{movers: 20_000, clients: 50, seen: 200, lag: 2})
	many := newNetGame(b, netSetup{movers: 20_000, clients: 1000, seen: 200, lag: 2})
	reportRatio(b, "1000/50", many.tick, few.tick)
}

// BenchmarkReplicateEnds times the server, and its 50 mirrors together.
func BenchmarkReplicateEnds(b *testing.B) {
	for _, stock := range []bool{false, true} {
		g := newNetGame(b, netSetup{movers: 20_000, clients: 50, seen: 200, lag: 2, stock: stock})
		for i, end := range []string{"server", "mirrors"} {
			b.Run(fmt.Sprintf("transform=%t/%s", stock, end), func(b *testing.B) {
				g.B = b
				b.ReportAllocs()
				for range b.N {
					b.StopTimer()
					g.move()
					for j, work := range []func(){g.serve, g.mirror} {
						if i == j {
							b.StartTimer()
						}
						work()
						b.StopTimer()
					}
				}
			})
		}
	}
}
