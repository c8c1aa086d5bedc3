package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/view"
)

// seats is a zone's connections to players. Its methods do nothing if there are no Players.
type seats struct {
	zone    *Zone
	avatars *registry.Component[avatar]
	server  *replicate.Server
	handler *ws.Handler[ticket]
	closing bool
	lastErr string

	looked time.Time // This is when it last looked for avatars with no client.
}

// An avatar is the component of a player's entity. It is saved, so it tells the next zone or the
// next worker whom to wait for.
type avatar struct {
	ID            uuid.UUID // It is no Entity, so that a clone keeps the original's.
	Home, Account string
	Playing       bool // Leave is yet to be called.
	Unattended    time.Duration
}

func avatarFor(p Player) avatar {
	return avatar{ID: p.Avatar.UUID(), Home: p.Home, Account: p.Account, Playing: true}
}

func (s *seats) bind() (err error) {
	z, p := s.zone, s.zone.worker.config.Players
	if p == nil {
		return nil
	}
	// A dead avatar may be made again in its Home, so a crash must not bring it back here.
	s.avatars.OnRemove(func(e registry.Entity, _ *avatar) { z.handovers.watch(e) })
	if s.server, err = replicate.NewServer(z.world, p.Rules...); err == nil {
		s.handler = ws.NewHandler(s.server, ws.Config[ticket]{Admit: ticketOf, Join: s.join, Leave: s.leave, Origins: p.Origins})
	}
	return err
}

func (s *seats) join(c *replicate.Client, t ticket) error {
	z, p := s.zone, s.zone.worker.config.Players
	if !z.IsLocal(t.Avatar) {
		// Another connection may have made it since the search, and it may have left since.
		if !t.isNew || z.remote.Has(t.Avatar) || z.handovers.isWaiting[t.Avatar] || z.whereabouts.isMoving(t.Avatar) {
			return errLater
		}
		return cmp.Or(s.spawn(t.Player), ws.Redirect(p.URL)) // It dials again, and finds the avatar once that has arrived.
	}
	if z.handovers.isOrdered(t.Avatar) {
		return errLater
	}
	s.avatars.Set(t.Avatar, avatarFor(t.Player))
	if c.SetAvatar(t.Avatar); p.Join != nil {
		if err := p.Join(z, c, t.Player); err != nil {
			return err
		}
	}
	for other := range s.server.Clients() {
		if other != c && other.Avatar() == t.Avatar {
			s.handler.Kick(other, "the player has connected again")
		}
	}
	return nil
}

func (s *seats) spawn(p Player) error {
	z := s.zone
	e, err := z.worker.config.Players.Spawn(z, p)
	if err != nil {
		return err
	}
	if err = z.checkOwn(e); err == nil {
		s.avatars.Set(e, avatarFor(p))
		err = z.handovers.enrol(e, p.Avatar)
	}
	if err != nil {
		z.report(fmt.Errorf("Players.Spawn has made no avatar that can be used: %w", err))
	}
	return err
}

func (s *seats) leave(c *replicate.Client, t ticket, err error) {
	if s.closing || errors.Is(err, ws.ErrRedirected) {
		return
	}
	for other := range s.server.Clients() {
		if other.Avatar() == c.Avatar() {
			return
		}
	}
	s.dismiss(t.Avatar)
}

// dismiss tells the game that an avatar's player has gone.
func (s *seats) dismiss(e registry.Entity) {
	z, a := s.zone, s.avatars.Get(e)
	if a == nil || !a.Playing || !z.IsLocal(e) {
		return
	}
	a.Playing = false
	if leave, p := z.worker.config.Players.Leave, (Player{e, a.Home, a.Account}); leave != nil {
		z.call(func() { leave(z, p) })
	}
}

// dismissUnattended finds the players who have gone during a crossing or a takeover.
func (s *seats) dismissUnattended() {
	grace := cmp.Or(s.zone.worker.config.Players.Grace, 15*time.Second)
	step := grace / 8 // No more counts at once, since no client can come while the zone stands still.
	if time.Since(s.looked) < step {
		return
	}
	s.looked = time.Now()
	attended, gone := map[registry.Entity]bool{}, []registry.Entity(nil)
	for c := range s.server.Clients() {
		attended[c.Avatar()] = true
	}
	for e, a := range view.Of[avatar](s.zone.world, view.IncludeDisabled()).All() {
		if a.Playing && a.ID == e.UUID() && !attended[e] {
			if a.Unattended += max(step, 1); a.Unattended > grace {
				gone = append(gone, e)
			}
		}
	}
	for _, e := range gone {
		s.dismiss(e)
	}
}

func (s *seats) receive() {
	if s.handler != nil {
		s.handler.Receive()
		s.dismissUnattended()
	}
}

// follow sends clients after the avatars that are leaving, before they can see them gone.
func (s *seats) follow(leaving map[registry.Entity]string) {
	if s.handler == nil {
		return
	}
	for c := range s.server.Clients() {
		if to := leaving[c.Avatar()]; to != "" {
			url, _ := s.zone.worker.leases.Holder(to)
			s.handler.Redirect(c, url)
		}
	}
}

func (s *seats) send() {
	if s.handler == nil {
		return
	}
	s.zone.reportIfNew(&s.lastErr, s.server.Tick())
	s.handler.Send()
}

// close has the clients dial again, and so find the zone's next worker.
func (s *seats) close() {
	if s.closing = true; s.handler != nil {
		s.handler.Close()
	}
}
