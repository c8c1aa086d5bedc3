package replicate

import (
	"fmt"
	"iter"
	"log/slog"
	"slices"

	"github.com/muster/muster/replicate/internal/wire"
)

// SendEvent queues an event for the client's next Send. Unless its rule is [Unreliable], it
// arrives once, and in order among the reliable events of every type.
//
// It fails for a type with no [Event] rule, a value that is too large, and a closed Client.
// A client that has four times Limits.MessageSize unacknowledged is closed, with
// registry.ErrFull, since an event would otherwise be lost.
func SendEvent[T any](c *Client, v T) error {
	if c.err != nil {
		return c.err
	}
	b, err := encodeEvent(c.server, v)
	if err != nil {
		return failed("SendEvent", err)
	}
	c.queueEvent(b, c.server.encoded)
	return c.err
}

// Broadcast is [SendEvent] to every open client. That one of them is closed by it is no error.
func Broadcast[T any](s *Server, v T) error {
	b, err := encodeEvent(s, v)
	if err != nil {
		return failed("Broadcast", err)
	}
	for c := range s.Clients() {
		c.queueEvent(b, s.encoded)
	}
	return nil
}

// encodeEvent sets s.encoded.
func encodeEvent[T any](s *Server, v T) (*binding, error) {
	if s.sending != nil {
		return nil, errSending
	}
	b, err := declared[T](s.rules, wire.EventUse)
	if err != nil {
		return nil, err
	}
	if s.encoded, err = encode(b, s.encoded[:0], v); err != nil {
		return nil, err
	}
	limit, reason := s.rules.limits.MessageSize, "Limits.MessageSize is"
	if b.unreliable {
		limit, reason = s.rules.limits.smallValue(), "the most for an unreliable one is"
	}
	if len(s.encoded) > limit {
		return nil, fmt.Errorf("%w: %v has %d bytes, and %s %d", ErrTooLarge, b, len(s.encoded), reason, limit)
	}
	return b, nil
}

var errEventBacklog = wire.Full("it has fallen too far behind with reliable events")

func (c *Client) queueEvent(b *binding, value []byte) {
	if !c.sender.Event(b.column, value, !b.unreliable) {
		c.fail(errEventBacklog)
	}
}

// Events yields the events of type T that have come, oldest first, and takes each from the
// Mirror. Those after a break are left. While about twice Limits.MessageSize of one type is
// unread, further unreliable ones are dropped, and reliable ones and large values wait at the
// server. It panics for a type with no [Event] rule.
func Events[T any](m *Mirror) iter.Seq[T] {
	return func(yield func(T) bool) { eachEvent(m, yield) }
}

func eachEvent[T any](m *Mirror, yield func(T) bool) {
	b, err := declared[T](m.rules, wire.EventUse)
	if err != nil {
		panic(failed("Events", err))
	}
	q := m.events.queues[b].(*typedQueue[T])
	for {
		if item, ok := q.pop(); !ok || !yield(item.value) {
			return
		}
	}
}

// eventQueues are a mirror's unread events.
type eventQueues struct {
	queues   map[*binding]queue
	reliable []queue
	limit    int
	warned   bool
	discard  bool // Every event is dropped as it comes.
}

func newEventQueues(rules *ruleSet) eventQueues {
	e := eventQueues{queues: map[*binding]queue{}, limit: 2 * rules.limits.MessageSize}
	for _, b := range rules.of(wire.EventUse) {
		if e.queues[b] = b.newQueue(); !b.unreliable {
			e.reliable = append(e.reliable, e.queues[b])
		}
	}
	return e
}

// checkEvent returns an error unless an event can be pushed with the reader of its column.
func checkEvent(readers []*reader, column uint64, value []byte) error {
	if column < uint64(len(readers)) && readers[column] != nil {
		switch r := readers[column]; r.use {
		case skipped:
			return nil
		case wire.EventUse:
			return r.checkUntrusted(value)
		}
	}
	return wire.Damaged("it has an event of no known type")
}

func (e *eventQueues) push(r *reader, value []byte) {
	if q := e.queues[r.binding]; q != nil && !e.discard && (!r.unreliable || q.size() <= e.limit) {
		if q.push(r, value, label{}); q.size() > e.limit && !e.warned {
			e.warned = true
			slog.Warn("replicate: events are piling up unread; take them with Events", "type", r.name)
		}
	}
}

// areFull reports whether no further reliable event should be pushed.
func (e *eventQueues) areFull() bool {
	return slices.ContainsFunc(e.reliable, func(q queue) bool { return q.size() > e.limit })
}
