package ws

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/muster/muster/replicate"
)

// A Config says whom a [Handler] lets in, and what it tells the game. P is what the game knows
// of a player, such as an account. The zero Config admits everyone, from the same origin.
type Config[P any] struct {
	// Admit decides on a request whose origin is allowed, while there is room. It runs on the
	// request's goroutine, beside others, and must not touch the World. The request's context
	// ends after Timeout, or when the Handler closes.
	//
	// An error refuses the client, and the first 123 bytes of its text are sent to it. The
	// dialler then gives up with [ErrRefused], unless the error wraps registry.ErrFull, which
	// tells it to try again later, or comes from [Redirect].
	Admit func(*http.Request) (P, error)
	// Join is called inside [Handler.Receive] for a client that was admitted, before anything
	// is sent to it. It is the place to make an avatar. An error refuses the client, as one from
	// Admit does. A client that goes away after Admit may never reach Join.
	Join func(*replicate.Client, P) error
	// Leave is called once for each Join that succeeded, inside the Handler's Receive, Send or
	// Close. The Client is closed by then. The error says why the connection ended: it is nil if
	// the client said goodbye, and wraps [ErrRedirected] after [Handler.Redirect] and replicate.ErrClosed if
	// the Handler was closed.
	Leave func(*replicate.Client, P, error)

	// Origins lists the hosts whose pages may connect, beside the one that the request is for.
	// Each is a pattern of [path.Match], such as "*.example.com", "localhost:8080" or, to name
	// the scheme too, "https://example.com". Other pages get the HTTP status 403. A request with
	// no Origin header is not from a browser, and passes.
	Origins []string

	// Timeout ends a connection on which nothing has come, or nothing could be written, for
	// that long. The default is 10 seconds.
	Timeout time.Duration
	// MessageRate is the most WebSocket messages from one client in a second. Each [Conn.Send]
	// makes one. Two seconds' worth may come at once. The default is 500.
	MessageRate int
	// ByteRate is the same for bytes. The default is 256 times Limits.PacketSize.
	ByteRate int
}

// withDefaults returns c with its zero fields filled in. It panics for a field that makes no sense.
func (c Config[P]) withDefaults(limits replicate.Limits) Config[P] {
	if c.Timeout < 0 || c.MessageRate < 0 || c.ByteRate < 0 {
		panic(fmt.Errorf("ws: NewHandler: Timeout is %v, MessageRate %d and ByteRate %d, and none may be negative",
			c.Timeout, c.MessageRate, c.ByteRate))
	}
	for _, pattern := range c.Origins {
		if _, err := path.Match(pattern, ""); err != nil {
			panic(fmt.Errorf("ws: NewHandler: the origin %q: %w", pattern, err))
		}
	}
	c.Origins = slices.Clone(c.Origins)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	c.MessageRate = cmp.Or(c.MessageRate, 500)
	c.ByteRate = cmp.Or(c.ByteRate, 256*limits.PacketSize)
	return c
}
