package cluster

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// handovers is a zone's entities on their way out and in.
type handovers struct {
	zone      *Zone
	checks    []func(Arrival) error
	onArrive  []func(Arrival)
	onRefused []func(registry.Entity, string, error)
	moving    bool

	mu      sync.Mutex
	ordered []registry.Entity
	orders  map[registry.Entity]string // The zone is empty for one that is to be destroyed.

	watched map[registry.Entity]bool // Those of these that are dead at the end of the frame are so for good.

	waiting      []journal.Received // These have come back, and could not be loaded here either.
	waitingBytes int
	isWaiting    map[registry.Entity]bool
	retried      time.Time
}

func (h *handovers) init(z *Zone) {
	h.zone, h.orders, h.isWaiting = z, map[registry.Entity]string{}, map[registry.Entity]bool{}
	h.watched = map[registry.Entity]bool{}
}

func (h *handovers) order(e registry.Entity, to string) error {
	z := h.zone
	if err := z.checkOwn(e); err != nil {
		return err
	}
	if to != z.name {
		if err := z.checkQueue(); err != nil {
			return err
		}
	}
	if to != z.name && to != "" && h.waitingBytes >= z.worker.config.QueueLimit {
		return full("%d handovers have come back and wait for room, which fills Config.QueueLimit", len(h.waiting))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, again := h.orders[e]; !again {
		h.ordered = append(h.ordered, e)
	}
	h.orders[e] = to
	return nil
}

func (h *handovers) watch(entities ...registry.Entity) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range entities {
		if !h.zone.remote.Has(e) {
			h.watched[e] = true
		}
	}
}

// commitDeaths queues Items for the watched entities that have died.
func (h *handovers) commitDeaths() {
	const perItem = 1024
	z := h.zone
	for dead := range slices.Chunk(slices.DeleteFunc(slices.Collect(maps.Keys(h.watched)), z.IsLocal), perItem) {
		h.send(journal.Item{Kind: journal.Handover, Origin: z.name, Entities: dead})
	}
	clear(h.watched)
}

func (h *handovers) isOrdered(e registry.Entity) bool {
	_, ordered := h.orders[e]
	return ordered
}

// move runs f, which adds or removes entities, and so runs the game's hooks.
func (h *handovers) move(f func() error) error {
	defer func(was bool) { h.moving = was }(h.moving)
	h.moving = true
	return guard(f)
}

// destroyRounds bounds how often hooks may order further destruction within one frame.
const destroyRounds = 16

// depart carries out the frame's orders. What is destroyed goes first: it must not leave with its
// owner, and its hooks may still change that owner. Later orders from hooks wait for the next frame.
func (h *handovers) depart() {
	for range destroyRounds {
		destroyed := h.commit(true)
		if h.remove(destroyed.entities, false); len(destroyed.entities)+len(destroyed.failures) == 0 {
			break
		}
		destroyed.tell(h)
	}
	h.commitDeaths()
	z, sent := h.zone, h.commit(false)
	if len(sent.entities) > 0 {
		z.seats.follow(sent.to)
		standIns := z.borders.copyLeaving(sent.to)
		h.remove(sent.entities, true)
		z.report(h.move(func() error { return z.borders.standIn(standIns) }))
		h.commitDeaths()
		fault.At(fault.Departed)
	}
	sent.tell(h)
}

// A departure is the entities that leave in one frame, and the orders that have failed.
type departure struct {
	entities []registry.Entity
	to       map[registry.Entity]string
	failures []failedOrder
}

type failedOrder struct {
	root registry.Entity
	to   string
	err  error
}

// tell reports the orders that have failed.
func (d *departure) tell(h *handovers) {
	for _, f := range d.failures {
		if f.to == "" {
			h.zone.report(fmt.Errorf("%v cannot be destroyed durably, and stays: %w", f.root, f.err))
			continue
		}
		err := fmt.Errorf("%v cannot leave for zone %q: %w", f.root, f.to, f.err)
		h.zone.report(err)
		h.refused(f.root, f.to, err)
	}
}

// commit queues an Item for each order to destroy, or for each other. It leaves the World as it is.
func (h *handovers) commit(destroying bool) (d departure) {
	z := h.zone
	h.ordered = slices.DeleteFunc(h.ordered, func(root registry.Entity) bool {
		to := h.orders[root]
		if (to == "") != destroying {
			return false
		}
		delete(h.orders, root)
		if _, taken := d.to[root]; taken || to == z.name || !z.IsLocal(root) {
			return true
		}
		it, err := h.pack(root, to, d.to)
		if err != nil {
			d.failures = append(d.failures, failedOrder{root, to, err})
			return true
		}
		if d.to == nil {
			d.to = map[registry.Entity]string{}
		}
		for _, e := range it.Entities {
			d.to[e] = to
		}
		h.send(it)
		d.entities = append(d.entities, it.Entities...)
		return true
	})
	return d
}

// send queues the Item with which some entities leave the World.
func (h *handovers) send(it journal.Item) {
	z := h.zone
	for _, e := range it.Entities {
		z.mail.chase(e, it.To)
	}
	z.whereabouts.depart(it.Entities, it.To, z.put(it))
}

// enrol takes a new entity out of the World, and hands it under an id to this zone or to the one
// that has been ordered. So nothing can use it before the journal has it. If that fails, it is gone.
func (h *handovers) enrol(e, id registry.Entity) error {
	z := h.zone
	it, err := h.pack(e, cmp.Or(h.orders[e], z.name), nil)
	if h.isOrdered(e) {
		h.orders[e] = z.name
	}
	if h.remove(slices.DeleteFunc(slices.Collect(save.Owned(z.world, e)), z.remote.Has), true); err != nil {
		return err
	}
	if e != id {
		it.SavedRoot, it.Entities[0] = e, id
	}
	h.send(it)
	return nil
}

// remove destroys all the entities, even if hooks panic.
func (h *handovers) remove(entities []registry.Entity, moving bool) {
	z := h.zone
	defer func(was bool) { h.moving = was }(h.moving)
	h.moving = moving
	z.call(func() { z.world.DestroyOnly(entities...) })
	for i := 0; i < len(entities) && len(h.watched) > 0; i++ { // These are accounted for.
		delete(h.watched, entities[i])
	}
}

// pack leaves out the entities that are leaving already, and the mirrors of other zones'.
func (h *handovers) pack(root registry.Entity, to string, leaving map[registry.Entity]string) (journal.Item, error) {
	z := h.zone
	it := journal.Item{Kind: journal.Handover, To: to, Origin: z.name, Sent: time.Now().UnixNano()}
	if err := z.checkQueue(); err != nil && to != "" { // What is destroyed is small, and has no way to be refused.
		return it, err
	}
	for e := range save.Owned(z.world, root) {
		if _, taken := leaving[e]; !taken && !z.remote.Has(e) {
			it.Entities = append(it.Entities, e)
		}
	}
	var data bytes.Buffer
	if to != "" {
		if err := guard(func() error { return save.WriteEntities(&data, z.world, slices.Values(it.Entities)) }); err != nil {
			return it, err
		}
	}
	it.Data = data.Bytes()
	return it, z.checkSize(&it)
}

// refused tells the game of an entity that is here after all.
func (h *handovers) refused(e registry.Entity, to string, err error) {
	for _, f := range h.onRefused {
		h.zone.call(func() { f(e, to, err) })
	}
}
