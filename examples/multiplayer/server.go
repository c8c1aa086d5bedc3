package main

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/interest"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A seat is the number of a player. One that reconnects gets its avatar back.
type seat int

// A server owns the game. Each Update of its systems is one tick.
type server struct {
	world   *registry.World
	systems *system.Scheduler
	source  *replicate.Server
	handler *ws.Handler[seat]
	near    interest.Near

	avatars []registry.Entity   // These are by seat.
	clients []*replicate.Client // These are the latest, by seat.
	over    bool
	traffic traffic
}

func newServer(entities, players int, seed uint64) (*server, error) {
	w := registry.NewWorld()
	if err := register(w); err != nil {
		return nil, err
	}
	source, err := replicate.NewServer(w, rules...)
	if err != nil {
		return nil, err
	}
	s := &server{
		world: w, systems: system.NewScheduler(w), source: source,
		avatars: populate(w, entities, players, seed), clients: make([]*replicate.Client, players),
	}
	s.handler = ws.NewHandler(source, ws.Config[seat]{Admit: s.admit, Join: s.join, Leave: s.leave})
	s.near = interest.Near{Radius: sight, Positions: s.positions}

	// Systems run in the order added.
	return s, errors.Join(
		s.systems.Add(system.Spec{Name: "receive", Run: func(*system.Frame) error { s.handler.Receive(); return nil }}),
		s.systems.Add(steering),
		s.systems.Add(drifting),
		s.systems.Add(system.Spec{Name: "interest", Run: func(*system.Frame) error { s.near.Update(source); return nil }}),
		s.systems.Add(system.Spec{Name: "capture", Run: func(*system.Frame) error { return source.Tick() }}),
		s.systems.Add(system.Spec{Name: "send", Run: func(*system.Frame) error { s.handler.Send(); return nil }}),
	)
}

// admit runs on a request's goroutine, so it leaves the World alone. A real game would check a token.
func (s *server) admit(r *http.Request) (seat, error) {
	n, err := strconv.Atoi(r.FormValue("seat"))
	if err != nil || n < 0 || n >= len(s.avatars) {
		return 0, fmt.Errorf("the seat must be from 0 to %d", len(s.avatars)-1)
	}
	return seat(n), nil
}

func (s *server) join(c *replicate.Client, n seat) error {
	if old := s.clients[n]; old != nil {
		old.Close() // The server may not yet have noticed that it was lost.
	}
	s.clients[n] = c
	c.SetAvatar(s.avatars[n])
	s.traffic.join(s.source.Ticks())
	if s.over {
		return replicate.SendEvent(c, Whistle{})
	}
	return nil
}

func (s *server) leave(c *replicate.Client, _ seat, _ error) { s.traffic.add(c, s.source.Ticks()) }

func (s *server) positions(yield func(registry.Entity, mgl32.Vec3) bool) {
	for e, p := range view.Of[Position](s.world).All() {
		if !yield(e, p.At.Vec3(0)) {
			return
		}
	}
}

// standStill ends the game. Nothing moves in later ticks, but packets go on flowing.
func (s *server) standStill() error {
	s.over = true
	// Without a margin, what a client sees follows from the positions alone, and so can be checked.
	s.near.Margin = math.SmallestNonzeroFloat32
	return errors.Join(
		s.systems.SetEnabled(steering.Name, false),
		s.systems.SetEnabled(drifting.Name, false),
		replicate.Broadcast(s.source, Whistle{}),
	)
}
