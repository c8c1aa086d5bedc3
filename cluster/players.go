package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
)

// Players says how clients of replicate/ws join a cluster. A client may dial any worker. It is
// sent on to the one that has its avatar, and again whenever the avatar or its zone moves.
type Players struct {
	// Rules are those of each zone's replicate.Server, and of the clients' Mirrors.
	Rules []replicate.Rule
	// URL is where clients reach this worker and no other, such as "wss://w3.example.com/play".
	// It has no query, and at most 123 bytes.
	URL string
	// Origins is as in ws.Config.
	Origins []string

	// Admit says whom a request is from, on the request's goroutine. It is called for each
	// connection, and so at each crossing, with the query that the client first dialled. An
	// error refuses the client, as in ws.Config.
	Admit func(*http.Request) (Player, error)
	// Spawn makes an avatar in the player's Home, once every zone has said that it has none. It
	// should create it with the id Player.Avatar. If it returns another, Admit must give that one from then on.
	Spawn func(*Zone, Player) (registry.Entity, error)
	// Join, unless it is nil, is called whenever a client enters a zone, with its avatar set.
	// It is the place for Client.Own and Client.SetBudget. An error refuses the client.
	Join func(*Zone, *replicate.Client, Player) error
	// Leave, unless it is nil, is called when a client has gone and its avatar is still in the
	// zone. It is not called for one that follows its avatar or its zone, or has connected again.
	Leave func(*Zone, *replicate.Client, Player)
}

// A Player is whom Admit has let in.
type Player struct {
	// Avatar is the entity to follow. If it is zero, Spawn is called with no search.
	Avatar registry.Entity
	// Home is the zone for a new avatar. It must always be the same for one Avatar, or two
	// connections at once could make it in two zones.
	Home string
	// Account is for the game's own use.
	Account string
}

func (p *Players) check() error {
	if p == nil {
		return nil
	}
	if p.Admit == nil || p.Spawn == nil {
		return errors.New("Players.Admit and Players.Spawn are required")
	}
	u, err := url.Parse(p.URL)
	if err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Host == "" || u.RawQuery != "" || len(p.URL) > 123 {
		return fmt.Errorf("Players.URL must be a ws:// or wss:// URL of at most 123 bytes with no query, and %.130q is not", p.URL)
	}
	return nil
}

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

var errLater = fmt.Errorf("the avatar's zone is not ready: %w", registry.ErrFull)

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
	zone, err := d.find(ctx, player.Avatar)
	if err != nil {
		return nil
	}
	if t.Player, t.isNew = player, zone == ""; t.isNew {
		if zone = player.Home; w.config.checkZone(zone) != nil {
			t.refusal = fmt.Errorf("Player.Home: %w", w.config.checkZone(zone))
			w.report(t.refusal)
			return nil
		}
	}
	if z := w.running.get(zone); z != nil {
		t.refusal = nil
		return z
	}
	if url, _ := w.leases.Holder(zone); url != "" && url != w.config.Players.URL {
		t.refusal = ws.Moved(url)
	}
	return nil
}

// find returns the zone that has an avatar, or "" if none does.
func (d *door) find(ctx context.Context, avatar registry.Entity) (string, error) {
	if avatar.IsZero() {
		return "", nil
	}
	search := d.worker.finder.Client()
	search.Find(avatar)
	defer search.Cancel(avatar)
	search.Flush()
	select {
	case <-search.Ready:
		return search.Results()[0].Zone, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
