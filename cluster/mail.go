package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/cluster/internal/finder"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// mail routes a zone's messages. Each is in exactly one zone's care, from when that takes it
// from its inbox until it delivers it or commits an Item that passes it on.
//
// Whenever an entity leaves, every message for it that the zone has taken has been delivered or
// passed on. A takeover relies on that to tell which of them to deliver again.
type mail struct {
	zone  *Zone
	types map[string]func(*journal.Received) error
	err   error // This is what was wrong with the types.

	search    *finder.Client
	held      map[registry.Entity][]journal.Received // These wait for their entities to be found.
	heldCount int
	heldBytes int

	receiving journal.Ref // The game's function for this Item is running,
	answered  uint32      // and this many of the messages that it will send are committed already.
}

func (m *mail) init(z *Zone) {
	*m = mail{zone: z, types: map[string]func(*journal.Received) error{}, search: z.worker.finder.Client(), held: map[registry.Entity][]journal.Received{}}
}

func (m *mail) checkSend(to registry.Entity) error {
	switch {
	case to.IsZero():
		return fmt.Errorf("%w: it is the zero Entity", ErrNoEntity)
	case m.zone.populating:
		return errors.New("no message can be sent in Populate, which a crash may repeat")
	case m.receiving != journal.Ref{}: // The inbox is not read while the queue is full, and an answer must not be lost.
		return nil
	}
	return m.zone.checkQueue()
}

func (m *mail) send(to registry.Entity, name string, data []byte) error {
	z := m.zone
	it := journal.Item{
		Kind: journal.Message, To: cmp.Or(m.guess(to), z.name), Origin: z.name, Sent: time.Now().UnixNano(),
		Entities: []registry.Entity{to}, Type: name, Data: data, Answers: m.receiving,
	}
	if err := z.checkSize(&it); err != nil {
		return err
	}
	if m.answered > 0 {
		m.answered--
	} else {
		z.put(it)
	}
	return nil
}

// guess returns the other zone that probably has an entity, or "".
func (m *mail) guess(e registry.Entity) string {
	z := m.zone
	if mirror := z.remote.Get(e); mirror != nil && z.worker.config.checkZone(mirror.Zone) == nil {
		return mirror.Zone
	} else if z.world.Alive(e) || z.handovers.isWaiting[e] {
		return ""
	}
	return z.whereabouts.zoneOf(e)
}

// guessesInARow bounds how far a message follows guesses, which may be stale and form a cycle.
const guessesInARow = 8

func (m *mail) route(r *journal.Received) {
	z, e := m.zone, r.Entities[0]
	if r.IsReturned() || z.IsLocal(e) {
		m.deliverHeld(e)
		m.deliver(r)
	} else if to := cmp.Or(z.whereabouts.zoneOf(e), m.guess(e)); to != "" && (r.Hops+1)%guessesInARow != 0 && len(m.held[e]) == 0 {
		z.passOn(r, to)
	} else if m.heldBytes >= z.worker.config.QueueLimit {
		z.sendBack(r, full("%d messages in zone %q wait for their entities to be found, which fills Config.QueueLimit", m.heldCount, z.name))
	} else {
		if len(m.held[e]) == 0 {
			m.search.Find(e)
		}
		m.held[e], m.heldCount, m.heldBytes = append(m.held[e], *r), m.heldCount+1, m.heldBytes+r.Size()
	}
}

func errNoReceiver(name string) error {
	return fmt.Errorf("%w: the zone does not receive the message %q", save.ErrUnknownType, name)
}

func (m *mail) deliver(r *journal.Received) {
	z, err := m.zone, error(nil)
	if open := m.types[r.Type]; open == nil {
		err = errNoReceiver(r.Type)
	} else {
		err = m.answering(r, func() error { return open(r) })
	}
	if err != nil && (r.IsReturned() || isDamage(err) || errors.Is(err, errPanic)) {
		z.setAside(r, err)
	} else if err != nil {
		z.sendBack(r, err)
	}
}

// answering runs the game's code for an Item, so that a second run after a crash sends nothing twice.
func (m *mail) answering(r *journal.Received, f func() error) error {
	m.receiving, m.answered = r.Ref(), r.Answered
	defer func() { m.receiving, m.answered = journal.Ref{}, 0 }()
	return guard(f)
}

// release takes the messages that are held for an entity.
func (m *mail) release(e registry.Entity) []journal.Received {
	list := m.held[e]
	if list != nil {
		delete(m.held, e)
		m.search.Cancel(e)
	}
	for i := range list {
		m.heldCount, m.heldBytes = m.heldCount-1, m.heldBytes-list[i].Size()
	}
	return list
}

// deliverHeld does nothing unless the entity is here.
func (m *mail) deliverHeld(e registry.Entity) {
	if len(m.held) == 0 || !m.zone.IsLocal(e) {
		return
	}
	for _, r := range m.release(e) {
		m.route(&r) // The one before may have destroyed it.
	}
}

// chase passes on the messages that are held for an entity. With no zone they go back.
func (m *mail) chase(e registry.Entity, zone string) {
	for _, r := range m.release(e) {
		if zone == "" {
			m.zone.sendBack(&r, ErrNoEntity)
		} else {
			m.zone.passOn(&r, zone)
		}
	}
}

// follow acts on the searches that have ended.
func (m *mail) follow() {
	z := m.zone
	for _, found := range m.search.Results() {
		switch e := found.Entity; {
		case len(m.held[e]) == 0, z.handovers.isWaiting[e]: // Its arrival delivers them.
		case z.IsLocal(e):
			m.deliverHeld(e)
		case found.Zone == z.name: // It has gone since.
			m.search.Find(e)
		default:
			z.whereabouts.learn(e, found.Zone)
			m.chase(e, found.Zone)
		}
	}
	if m.heldCount > 0 {
		m.search.Flush()
	}
}

// appendHeld appends the held messages, in the order in which they came.
func (m *mail) appendHeld(list []journal.Received) []journal.Received {
	for _, held := range m.held {
		list = append(list, held...)
	}
	slices.SortFunc(list, func(a, b journal.Received) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Number, b.Number))
	})
	return list
}

func (m *mail) close() {
	for e := range m.held {
		m.search.Cancel(e)
	}
}
