package ws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/muster/muster/replicate"
)

// A DialConfig configures a [Conn]. The zero value is ready to use.
type DialConfig struct {
	// Timeout gives up an attempt to connect, or a connection on which nothing has come, after
	// that long. The default is 10 seconds.
	Timeout time.Duration
	// HTTPClient makes the opening request, and so decides on certificates, proxies and cookies.
	// Nil means http.DefaultClient. A browser does not use it.
	HTTPClient *http.Client

	// Loss is the share of packets, from 0 to 1, that are dropped on purpose in each direction.
	Loss float64
	// Delay holds each packet back on purpose, in each direction, until the first Receive or
	// Send after that long. So the round trip grows by at least twice as much.
	Delay time.Duration
	// Seed chooses the packets that Loss drops.
	Seed uint64
}

// A Conn keeps a replicate.Mirror connected to a [Handler], through one connection after another.
// Its methods belong to the goroutine that changes the Mirror's World.
type Conn struct {
	route  route
	mirror *replicate.Mirror
	config DialConfig

	link     *link     // This is the present connection, or the attempt at one.
	joined   time.Time // This is when its first message was received, or zero.
	backoff  time.Duration
	err      error
	finished bool
	attempts sync.WaitGroup

	incoming, outgoing impairment
	frames             []byte
	emit               func(packet []byte) // It is kept, since making one allocates.
}

const (
	// waitingBytes is the most that may wait for a Conn's Receive.
	waitingBytes = 8 << 20

	// The wait before an attempt doubles from the least to the most. It starts again after a
	// connection that has lasted as long as the most.
	leastBackoff, mostBackoff = 100 * time.Millisecond, 5 * time.Second
)

var errConnClosed = fmt.Errorf("the client has %w", replicate.ErrClosed)

// Dial starts to connect a Mirror to the Handler at a URL, whose scheme is ws, wss, http or
// https. It does not wait, and fails only for a URL or a config that makes no sense.
//
// A browser cannot set headers, so put what Admit needs in the URL's query or in a cookie.
func Dial(url string, mirror *replicate.Mirror, config DialConfig) (*Conn, error) {
	first, err := socketURL(url)
	switch {
	case err != nil:
	case mirror == nil:
		err = errors.New("the Mirror is nil")
	case !(config.Loss >= 0 && config.Loss <= 1):
		err = fmt.Errorf("DialConfig.Loss is %v, and must be from 0 to 1", config.Loss)
	case config.Delay < 0 || config.Timeout < 0:
		err = fmt.Errorf("DialConfig.Delay is %v and Timeout %v, and neither may be negative", config.Delay, config.Timeout)
	}
	if err != nil {
		return nil, fmt.Errorf("ws: Dial: %w", err)
	}
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	c := &Conn{route: route{first: first, next: first}, mirror: mirror, config: config, incoming: newImpairment(config, 0), outgoing: newImpairment(config, 1)}
	c.emit = func(packet []byte) { c.frames = appendFrame(c.frames, packet) }
	c.attempt(0)
	return c, nil
}

// socketURL checks a URL, and gives it the form that every browser takes.
func socketURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	scheme := map[string]string{"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}[u.Scheme]
	if scheme == "" || u.Host == "" {
		return nil, fmt.Errorf("the URL %q must start with ws:// or wss:// and a host", u.Redacted())
	}
	u.Scheme, u.Fragment = scheme, ""
	return u, nil
}

// attempt makes a new link, which connects in the background after a wait.
func (c *Conn) attempt(wait time.Duration) {
	l := newLink(c.mirror.Limits(), waitingBytes, c.config.Timeout)
	c.link = l
	url := c.route.next.String()
	ctx, cancel := context.WithTimeout(context.Background(), wait+min(c.config.Timeout, 1<<62))
	c.attempts.Go(func() {
		<-l.done
		cancel()
	})
	c.attempts.Go(func() {
		select {
		case <-time.After(wait):
		case <-l.done:
			return
		}
		switch s, err := dialSocket(ctx, url, c.config.HTTPClient); {
		case err == nil:
			l.run(s)
		case ctx.Err() != nil:
			l.end(codeTimeout, fmt.Errorf("%w: no connection was made in %v", ErrTimeout, l.timeout))
		default:
			l.end(codeGoodbye, err)
		}
	})
}

// Receive passes the Mirror the packets that have come. Call it at the start of each tick or
// frame. It never waits for the network.
//
// When a connection has ended, Receive calls the Mirror's Reconnect and starts another, after a
// wait that grows from 0.1 to 5 seconds. So a game that is asleep does not reconnect until it
// wakes. Receive fails only when trying again is of no use, and then always with the same error:
// [ErrRefused], [ErrKicked], replicate.ErrIncompatible, replicate.ErrTooLarge, replicate.ErrClosed
// after Close, or another error of the Mirror's that is not a damaged or foreign packet.
//
// A redirection is followed at once, or with the usual wait after four in a row with no join. One
// from wss to ws fails with ErrRefused. After any other end, the URL given to Dial is the next.
func (c *Conn) Receive() error {
	if c.finished {
		return c.err
	}
	ended := c.link.ended() // This is asked first, so that no packet from before the end is missed.
	frames := c.link.receive()
	if len(frames) > 0 && c.joined.IsZero() {
		c.joined, c.err, c.route.redirects = time.Now(), nil, 0
		c.mirror.Reconnect()
	}
	for frames = c.incoming.pass(frames); len(frames) > 0; {
		var packet []byte
		packet, frames = firstFrame(frames)
		if err := c.mirror.Receive(packet); c.finished { // A hook has called Close.
			return c.err
		} else if err != nil {
			c.link.end(packetCode(err), err)
			return c.disconnect(err, !errors.Is(err, replicate.ErrDamaged) && !errors.Is(err, replicate.ErrForeign))
		}
	}
	if ended != nil {
		return c.disconnect(ended, isFinal(ended))
	}
	return nil
}

// isFinal reports whether another connection would end with the same error as a link has.
func isFinal(err error) bool {
	return errors.Is(err, ErrRefused) || errors.Is(err, ErrKicked) ||
		errors.Is(err, replicate.ErrIncompatible) || errors.Is(err, replicate.ErrTooLarge)
}

// disconnect notes that the link has ended, and returns what Receive should.
func (c *Conn) disconnect(err error, final bool) error {
	frame, _ := errors.AsType[closeError](err)
	redirected := frame.code == codeRedirected
	if !redirected {
		c.route.next = c.route.first
	} else if refusal := c.route.follow(frame.reason); refusal != nil {
		err, final = refusal, true
	}
	joined := c.joined
	c.err, c.finished, c.joined = fmt.Errorf("ws: %w", err), final, time.Time{}
	c.incoming.clear()
	c.outgoing.clear()
	if final {
		return c.err
	}
	if !joined.IsZero() {
		c.mirror.Reconnect()
		if time.Since(joined) >= mostBackoff {
			c.backoff = 0
		}
	}
	if redirected && c.route.redirects <= promptRedirects {
		c.attempt(0)
		return nil
	}
	c.backoff = min(max(2*c.backoff, leastBackoff), mostBackoff)
	c.attempt(c.backoff/2 + rand.N(c.backoff/2)) // Clients that were lost together come back apart.
	return nil
}

// Send queues the Mirror's packets for the server. Call it once a tick, after Receive and the
// tick's input, or the server takes the client for silent. It never waits for the network, and
// sends nothing while there is no connection.
func (c *Conn) Send() {
	c.frames = c.frames[:0]
	if c.mirror.Send(c.emit); !c.Connected() { // The Mirror's tick of input ends in any case.
		return
	}
	// What a congested link drops here, the Mirror repeats.
	if frames := c.outgoing.pass(c.frames); c.link.backlog() < c.link.messageLimit {
		c.link.send(frames)
	}
}

// Connected reports whether, as of the last Receive, the server has let the client in and the
// connection lasts. The Mirror's Ready says whether the World has come too.
func (c *Conn) Connected() bool { return !c.joined.IsZero() }

// Err returns why the last connection or attempt ended, also if it is being retried. It is nil
// while connected, and during the first attempt.
func (c *Conn) Err() error { return c.err }

// Close says goodbye to the server, and stops reconnecting. It leaves the Mirror and its World
// as they are, and no goroutine behind, for which it waits up to two seconds if the server does
// not answer. In a browser it does not wait. Closing again does nothing.
func (c *Conn) Close() {
	if !c.finished {
		c.link.end(codeGoodbye, errConnClosed)
		_ = c.disconnect(errConnClosed, true)
	}
	c.attempts.Wait()
}
