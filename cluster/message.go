package cluster

import (
	"errors"
	"fmt"

	"github.com/muster/muster/cluster/internal/codec"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
)

// Messages is one zone's end of a type of message to entities. T is anything that a save can
// hold, and its fields match by name.
type Messages[T any] struct {
	zone        *Zone
	name        string
	codec       *codec.Codec[T]
	undelivered func(to registry.Entity, value T, err error)
}

// NewMessages declares a type of message, in Setup. The zone calls receive for each one that
// reaches an entity of its own, before the frame's systems. It may be nil in a zone that only sends.
//
// A bad or repeated name, or a type that a save cannot hold, keeps the zone from starting.
func NewMessages[T any](z *Zone, name string, receive func(to registry.Entity, value T)) *Messages[T] {
	if z.world != nil {
		panic(failed("NewMessages", errAfterSetup))
	}
	m := &Messages[T]{zone: z, name: name}
	var err error
	if m.codec, err = codec.New[T](name); len(name) > journal.MaxText {
		err = fmt.Errorf("its name is over %d bytes", journal.MaxText)
	} else if z.mail.types[name] != nil {
		err = registry.ErrExists
	}
	if err != nil {
		z.mail.err = errors.Join(z.mail.err, fmt.Errorf("the message %.80q: %w", name, err))
	}
	z.mail.types[name] = func(r *journal.Received) error { return m.open(r, receive) }
	return m
}

var errAfterSetup = errors.New("it must be called in Setup")

// Send copies a value, and sends it to an entity in any zone, this one included. It is received
// once, in a later frame, even if the entity moves meanwhile. Two messages may change places.
//
// It fails with [ErrTooLarge], with registry.ErrFull while too much waits for the broker, and
// inside Setup and Populate.
func (m *Messages[T]) Send(to registry.Entity, value T) error {
	if err := m.zone.mail.checkSend(to); err != nil {
		return failed("Send", err)
	}
	data, err := m.codec.Encode(value)
	if err == nil {
		err = m.zone.mail.send(to, m.name, data)
	}
	return failed("Send", err)
}

// OnUndelivered has f called for each message from this zone that comes back. The error wraps
// [ErrNoEntity] if no zone has the entity, save.ErrUnknownType or save.ErrIncompatible if its zone
// cannot receive the type, or registry.ErrFull. With no such function, it goes to [Config.OnError].
// A later call replaces f.
func (m *Messages[T]) OnUndelivered(f func(to registry.Entity, value T, err error)) {
	m.undelivered = f
}

func (m *Messages[T]) open(r *journal.Received, receive func(registry.Entity, T)) error {
	value, err := m.codec.Decode(r.Data)
	switch to := r.Entities[0]; {
	case err != nil:
		return err
	case !r.IsReturned() && receive == nil:
		return errNoReceiver(m.name)
	case !r.IsReturned():
		receive(to, value)
	case m.undelivered != nil:
		m.undelivered(to, value, refusalError(r.Refusal))
	default:
		m.zone.report(fmt.Errorf("a message %q to %v has come back: %w", m.name, to, refusalError(r.Refusal)))
	}
	return nil
}
