package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
)

// A ticket is what a door has decided about a request.
type ticket struct {
	Player
	isNew   bool // No zone has the avatar.
	refusal error
}

type ticketKey struct{}

func ticketOf(r *http.Request) (ticket, error) {
	t, _ := r.Context().Value(ticketKey{}).(ticket)
	return t, t.refusal
}

// A door leads each request to the zone of its avatar. It is nil if there are no Players.
type door struct {
	worker   *Worker
	refusals *ws.Handler[ticket] // A browser can be told why only through a WebSocket.
	deciding chan struct{}
	open     context.Context
	shut     context.CancelFunc
}

const (
	mostDeciding = 4096
	decideTime   = 5 * time.Second // This is within a client's default timeout.
)

var errLater = full("the avatar's zone is not ready") // A dialler tries again after ErrFull.

func newDoor(w *Worker) (d *door, _ error) {
	if w.config.Players == nil {
		return nil, nil
	}
	server, err := replicate.NewServer(registry.NewWorld())
	if err != nil {
		return nil, err
	}
	err = guard(func() error { // A bad origin panics.
		d = &door{worker: w, deciding: make(chan struct{}, mostDeciding)}
		d.open, d.shut = context.WithCancel(context.Background())
		d.refusals = ws.NewHandler(server, ws.Config[ticket]{Admit: ticketOf, Origins: w.config.Players.Origins})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *door) close() {
	if d != nil {
		d.shut()
		d.refusals.Close()
	}
}

func (d *door) serve(w http.ResponseWriter, r *http.Request) {
	if d == nil {
		http.NotFound(w, r)
		return
	}
	handler, t := d.refusals, ticket{refusal: errLater}
	if z := d.decide(r, &t); z != nil {
		handler = z.seats.handler
	}
	handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), ticketKey{}, t)))
}

// decide returns the zone to join, or else nil with the ticket's refusal.
func (d *door) decide(r *http.Request, t *ticket) *Zone {
	select {
	case d.deciding <- struct{}{}:
		defer func() { <-d.deciding }()
	default:
		return nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), decideTime)
	defer cancel()
	defer context.AfterFunc(d.open, cancel)()
	w := d.worker
	player, err := w.config.Players.Admit(r.WithContext(ctx))
	if err != nil {
		if ctx.Err() == nil {
			t.refusal = err
		}
		return nil
	}
	if err := w.config.checkZone(player.Home); err != nil || player.Avatar.IsZero() {
		t.refusal = fmt.Errorf("Players.Admit must give an Avatar and a zone as Home, and gave %v and %.80q", player.Avatar, player.Home)
		w.report(t.refusal)
		return nil
	}
	zone, err := w.ZoneOf(ctx, player.Avatar)
	if t.Player, t.isNew = player, errors.Is(err, ErrNoEntity); t.isNew {
		zone = player.Home
	} else if err != nil {
		return nil
	}
	if z := w.running.get(zone); z != nil {
		t.refusal = nil
		return z
	}
	if url, _ := w.leases.Holder(zone); url != "" && url != w.config.Players.URL {
		t.refusal = ws.Redirect(url)
	}
	return nil
}
