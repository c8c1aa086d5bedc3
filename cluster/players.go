package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// A PlayerConfig says how clients of replicate/ws join a cluster. A client may dial any worker. It is
// sent on to the one that has its avatar, and again whenever the avatar or its zone moves.
type PlayerConfig struct {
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
	// Spawn makes an avatar in the player's Home, once every zone has said that it has none. The
	// zone then hands it to itself, so that no crash loses it, and it arrives with the id Player.Avatar.
	Spawn func(*Zone, Player) (registry.Entity, error)
	// Join, unless it is nil, is called whenever a client enters a zone, with its avatar set.
	// It is the place for Client.Own and Client.SetBudget, but not for SetAvatar. An error refuses the client.
	Join func(*Zone, *replicate.Client, Player) error
	// Leave, unless it is nil, is called when a player has gone, in the zone that has the avatar.
	// It is not called if the avatar is dead, or for a client that follows it or has connected again.
	Leave func(*Zone, Player)
	// Grace is how long an avatar waits for its client after a crossing or a takeover, before
	// Leave is called. The default is 15 seconds.
	Grace time.Duration
}

// A Player is whom Admit has let in.
type Player struct {
	// Avatar is the id of the player's entity, whether or not that exists yet.
	Avatar registry.Entity
	// Home is the zone for a new avatar. It must always be the same for one Avatar, or two
	// connections at once could make it in two zones.
	Home string
	// Account is for the game's own use.
	Account string
}

func (p *PlayerConfig) check() error {
	if p == nil {
		return nil
	}
	if p.Admit == nil || p.Spawn == nil {
		return errors.New("Players.Admit and Players.Spawn are required")
	}
	if p.Grace < 0 {
		return fmt.Errorf("Players.Grace is %v, and must not be negative", p.Grace)
	}
	u, err := url.Parse(p.URL)
	if err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Host == "" || u.RawQuery != "" || len(p.URL) > 123 {
		return fmt.Errorf("Players.URL must be a ws:// or wss:// URL of at most 123 bytes with no query, and %.130q is not", p.URL)
	}
	return nil
}
