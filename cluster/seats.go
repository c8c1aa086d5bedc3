package cluster

import (
	"errors"
	"fmt"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
)

// seats is a zone's connections to players. Its methods do nothing if there are no Players.
type seats struct {
	zone    *Zone
	server  *replicate.Server
	handler *ws.Handler[ticket]
	closing bool
	lastErr string
}

func (s *seats) bind() (err error) {
	p := s.zone.worker.config.Players
	if p == nil {
		return nil
	}
	if s.server, err = replicate.NewServer(s.zone.world, p.Rules...); err == nil {
		s.handler = ws.NewHandler(s.server, ws.Config[ticket]{Admit: ticketOf, Join: s.join, Leave: s.leave, Origins: p.Origins})
	}
	return err
}

func (s *seats) join(c *replicate.Client, t ticket) (err error) {
	z, p := s.zone, s.zone.worker.config.Players
	if !z.Owns(t.Avatar) {
		// Another connection may have made it since the search, and it may have left since.
		if !t.isNew || z.remote.Has(t.Avatar) || z.handovers.isWaiting[t.Avatar] || z.whereabouts.isMoving(t.Avatar) {
			return errLater
		}
		if t.Avatar, err = p.Spawn(z, t.Player); err != nil {
			return err
		} else if err := z.checkOwn(t.Avatar); err != nil {
			z.report(fmt.Errorf("Players.Spawn made no avatar: %w", err))
			return err
		}
	}
	if z.handovers.isOrdered(t.Avatar) {
		return errLater
	}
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

func (s *seats) leave(c *replicate.Client, t ticket, err error) {
	z, leave := s.zone, s.zone.worker.config.Players.Leave
	if leave == nil || s.closing || errors.Is(err, ws.ErrMoved) || z.remote.Has(c.Avatar()) {
		return
	}
	for other := range s.server.Clients() {
		if other.Avatar() == c.Avatar() {
			return
		}
	}
	t.Avatar = c.Avatar()
	leave(z, c, t.Player)
}

func (s *seats) receive() {
	if s.handler != nil {
		s.handler.Receive()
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
	if err := s.server.Tick(); err != nil && err.Error() != s.lastErr {
		s.lastErr = err.Error()
		s.zone.report(err)
	}
	s.handler.Send()
}

// close has the clients dial again, and so find the zone's next worker.
func (s *seats) close() {
	if s.closing = true; s.handler != nil {
		s.handler.Close()
	}
}
