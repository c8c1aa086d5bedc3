package ws

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// A Handler gives a replicate.Server a Client for each WebSocket that it admits.
//
// ServeHTTP is for any goroutine. The other methods belong to the one that changes the World.
type Handler[P any] struct {
	server *replicate.Server
	limits replicate.Limits
	config Config[P]
	lobby  lobby[P]
	open   context.Context // It is cancelled by Close.
	cancel context.CancelFunc

	members []*member[P] // These have joined, oldest first.
	joining []*member[P] // These have been taken from the lobby.
	newest  *member[P]   // Join is running for this one.
	frames  []byte
	emit    func(packet []byte) // It is kept, since making one allocates.
}

// A member is a client that has been admitted.
type member[P any] struct {
	link   *link
	player P
	client *replicate.Client // It is nil before the member has joined.
}

// waitingMessages is how many messages of the greatest size may wait for Receive, from one client.
const waitingMessages = 4

var (
	errShutdown = fmt.Errorf("the server has %w", replicate.ErrClosed)
	errKicked   = fmt.Errorf("%w by the game", ErrKicked)
	errAdmit    = errors.New("the server failed to decide on the request")
)

// NewHandler returns a Handler with no clients. It panics if config has a negative number or a
// malformed origin.
func NewHandler[P any](server *replicate.Server, config Config[P]) *Handler[P] {
	limits := server.Limits()
	h := &Handler[P]{server: server, limits: limits, config: config.withDefaults(limits)}
	h.lobby.free = limits.Clients
	h.open, h.cancel = context.WithCancel(context.Background())
	h.emit = func(packet []byte) { h.frames = appendFrame(h.frames, packet) }
	return h
}

// ServeHTTP upgrades a request to a WebSocket, and returns when that has closed.
//
// Clients that are being admitted or wait to join count against Limits.Clients. One too many is
// refused at once, whether or not the game is ticking.
func (h *Handler[P]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.lobby.enter() {
		http.Error(w, errShutdown.Error(), http.StatusServiceUnavailable)
		return
	}
	defer h.lobby.requests.Done()
	l := newLink(h.limits, waitingMessages*messageLimit(h.limits), h.config.Timeout)
	l.messages = &bucket{rate: h.config.MessageRate, unit: "messages"}
	// A browser hides HTTP statuses from its page, so every later refusal is a close frame.
	s := accept(w, r, h.config.Origins, l, h.config.ByteRate)
	if s == nil {
		return
	}
	defer context.AfterFunc(h.open, func() { l.end(codeGoingAway, errShutdown) })()
	defer l.run(s) // It is deferred so that the socket is closed even if Admit panics.
	h.admit(r, l)
}

// admit puts a client in the lobby, or ends its link.
func (h *Handler[P]) admit(r *http.Request, l *link) {
	if !h.lobby.takeSeat() {
		l.end(codeFull, fmt.Errorf("the server is full: Limits.Clients is %d", h.limits.Clients))
		return
	}
	m, admitted := &member[P]{link: l}, false
	defer func() {
		if admitted {
			h.lobby.add(m)
		} else {
			h.lobby.freeSeat()
			l.end(codeGoingAway, errAdmit) // This counts only after a panic.
		}
	}()
	if h.config.Admit == nil {
		admitted = true
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), h.config.Timeout)
	defer cancel()
	defer context.AfterFunc(h.open, cancel)()
	var err error
	switch m.player, err = h.config.Admit(r.WithContext(ctx)); {
	case err == nil:
		admitted = true
	case h.open.Err() != nil:
		l.end(codeGoingAway, errShutdown)
	case ctx.Err() != nil:
		l.end(codeTimeout, fmt.Errorf("%w: the server did not decide in %v", ErrTimeout, h.config.Timeout))
	default:
		refuse(l, err)
	}
}

func refuse(l *link, err error) {
	if _, redirected := errors.AsType[redirectError](err); redirected {
		l.end(codeRedirected, err)
	} else if errors.Is(err, registry.ErrFull) {
		l.end(codeFull, err)
	} else {
		l.end(codeRefused, err)
	}
}

// Receive passes each Client the packets that have come, calls Leave for those that have gone,
// and then Join for those that are new. Call it at the start of each tick, so that the game
// can say what a new client sees before Send. It never waits for the network.
//
// A packet that its Client does not take ends that connection, and no other.
func (h *Handler[P]) Receive() {
	for _, m := range h.members {
		m.receive()
	}
	h.dropEnded()
	h.joining = append(h.joining, h.lobby.takeWaiting()...)
	for len(h.joining) > 0 { // If Join panics, the next call goes on with the rest.
		m := h.joining[0]
		h.joining = h.joining[1:]
		h.join(m)
	}
}

func (m *member[P]) receive() {
	for frames := m.link.receive(); len(frames) > 0 && m.client.Err() == nil; {
		var packet []byte
		packet, frames = firstFrame(frames)
		if err := m.client.Receive(packet); err != nil {
			m.link.end(packetCode(err), err)
			return
		}
	}
}

func (h *Handler[P]) join(m *member[P]) {
	if m.link.ended() != nil || h.open.Err() != nil {
		h.lobby.freeSeat()
		return
	}
	m.client, h.newest = h.server.Connect(), m
	joined := false
	defer func() {
		if h.newest = nil; !joined {
			m.client.Close()
			h.lobby.freeSeat()
			m.link.end(codeGoingAway, errAdmit) // This counts only after a panic.
		}
	}()
	err := m.client.Err()
	if err == nil && h.config.Join != nil {
		err = h.config.Join(m.client, m.player)
	}
	if err != nil {
		refuse(m.link, err)
		return
	}
	joined, h.members = true, append(h.members, m)
	if h.open.Err() != nil { // Join has called Close.
		h.Close()
	}
}

// Send queues each client's packets for the latest tick. Call it after the Server's Tick. It
// never waits for the network: a client whose earlier packets are still unwritten is left out,
// and a later Send covers what it missed.
func (h *Handler[P]) Send() {
	h.dropEnded()
	for _, m := range h.members {
		if m.link.backlog() == 0 {
			h.frames = h.frames[:0]
			m.client.Send(h.emit)
			m.link.send(h.frames)
		}
	}
}

// Kick ends a client's connection. Its dialler gives up with [ErrKicked] and the start of the
// reason. Leave is called by the next Receive or Send. Closing the Client does the same, with no reason.
func (h *Handler[P]) Kick(c *replicate.Client, reason string) {
	h.dismiss(c, codeKicked, fmt.Errorf("%w: %s", ErrKicked, reason))
}

// dismiss ends the link of a Client that has joined or is joining, and closes it.
func (h *Handler[P]) dismiss(c *replicate.Client, code closeCode, err error) {
	for _, m := range slices.Concat(h.members, []*member[P]{h.newest}) {
		if m != nil && m.client == c {
			m.link.end(code, err)
		}
	}
	c.Close()
}

// dropEnded removes the members whose link or Client has ended. Each is out of the list before
// Leave runs, which may close other Clients or the Handler.
func (h *Handler[P]) dropEnded() {
	for i := 0; i < len(h.members); {
		m := h.members[i]
		switch err := m.client.Err(); {
		case errors.Is(err, replicate.ErrClosed):
			m.link.end(codeKicked, errKicked)
		case err != nil: // It has fallen behind with events, and a new connection starts afresh.
			m.link.end(codeTimeout, err)
		case m.link.ended() == nil:
			i++
			continue
		}
		h.members = slices.Delete(h.members, i, i+1)
		m.client.Close()
		h.lobby.freeSeat()
		if h.config.Leave != nil {
			h.config.Leave(m.client, m.player, leaveError(m.link.ended()))
		}
	}
}

// leaveError returns what Leave is told about the error that ended a link.
func leaveError(err error) error {
	if frame, ok := errors.AsType[closeError](err); ok {
		switch frame.code {
		case codeGoodbye, codeGoingAway, codeNone:
			return nil
		case codeFull, codeRefused, codeKicked, codeFlood, codeRedirected: // Only a server can say these.
			return fmt.Errorf("ws: the client closed the connection with code %d", frame.code)
		}
	}
	return fmt.Errorf("ws: %w", err)
}

// Close ends every connection, calls Leave for each client, and refuses further requests. The
// diallers try again, as they should after a restart. It leaves no goroutine behind, for which
// it waits for any Admit that is running, and up to two seconds for clients that do not answer.
// Closing again does nothing.
//
// Closing an http.Server does not close its WebSockets, so call this too.
func (h *Handler[P]) Close() {
	h.lobby.close()
	for _, m := range h.members {
		if m.client.Err() == nil { // One that has been kicked is still told so.
			m.link.end(codeGoingAway, errShutdown)
		}
	}
	h.dropEnded()
	h.cancel()
	h.lobby.requests.Wait()
	h.lobby.takeWaiting()
}
