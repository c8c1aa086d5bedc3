package cluster

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// Handover sends an entity to another zone at the end of this frame, with all that it owns:
// what [save.Owned] yields. They keep their ids, and the parents and links among them. Those that
// lead to other entities are cut. A later call in the frame replaces an earlier one, and one that
// names this zone cancels it.
//
// It fails with registry.ErrDead, [ErrRemote], [ErrNoZone], or registry.ErrFull while too much
// waits for the broker. What goes wrong later is told to [Zone.OnRefused].
func (z *Zone) Handover(e registry.Entity, to string) error {
	err := z.worker.config.checkZone(to)
	if err == nil {
		err = z.handovers.order(e, to)
	}
	return failed("Handover", err)
}

// DestroyForGood is DestroyDeep at the end of this frame, for good: like a handover it is in the
// journal, so a crash does not bring the entities back. That holds too for those that something
// else destroys later in the frame. Use it for what may be made again elsewhere, such as the avatar
// of a player who logs out. It fails as Handover does.
func (z *Zone) DestroyForGood(e registry.Entity) error {
	err := z.handovers.order(e, "")
	if err == nil {
		z.handovers.watch(slices.Collect(save.Owned(z.world, e))...)
	}
	return failed("DestroyForGood", err)
}

// An Arrival is a handover that has been loaded.
type Arrival struct {
	// Entity is the one that was handed over. What it owns is in place too.
	Entity registry.Entity
	From   string
	// Sent is when it left, by that zone's clock.
	Sent time.Time
}

// OnArrive has f called for each entity that is handed to this zone, before the frame's systems.
// After a crash it is called again for those that came since the checkpoint, and are still here.
func (z *Zone) OnArrive(f func(Arrival)) { z.handovers.onArrive = append(z.handovers.onArrive, f) }

// CheckArrivals has f decide on each entity that is handed to this zone, once it is in the World
// and before OnArrive. An error, such as for a dungeon with enough players, sends it back as it came.
func (z *Zone) CheckArrivals(f func(Arrival) error) {
	z.handovers.checks = append(z.handovers.checks, f)
}

// OnRefused has f called for each entity that is here again, or still, because its handover has
// failed. The error wraps [ErrRefused] if the other zone sent it back, and the reason: such as
// registry.ErrFull, save.ErrUnknownType, save.ErrNewer, save.ErrUnsupported or [ErrTooLarge].
func (z *Zone) OnRefused(f func(e registry.Entity, to string, err error)) {
	z.handovers.onRefused = append(z.handovers.onRefused, f)
}

// Moving reports whether entities are being added or removed by the cluster rather than by the
// game: for a handover, a border or a takeover. A hook that drops loot, say, should then do nothing.
func (z *Zone) Moving() bool { return z.handovers.moving }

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

	watched []registry.Entity // Those of these that are dead at the end of the frame are so for good.

	waiting      []journal.Received // These have come back, and could not be loaded here either.
	waitingBytes int
	isWaiting    map[registry.Entity]bool
	retried      time.Time
}

func (h *handovers) init(z *Zone) {
	h.zone, h.orders, h.isWaiting = z, map[registry.Entity]string{}, map[registry.Entity]bool{}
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
			h.watched = append(h.watched, e)
		}
	}
}

// commitDeaths queues Items for the watched entities that have died.
func (h *handovers) commitDeaths() {
	const perItem = 1024
	z := h.zone
	for dead := range slices.Chunk(slices.DeleteFunc(h.watched, z.IsLocal), perItem) {
		for _, e := range dead {
			z.mail.chase(e, "")
		}
		z.whereabouts.depart(dead, "", z.put(journal.Item{Kind: journal.Handover, Origin: z.name, Entities: dead}))
	}
	h.watched = nil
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

// depart carries out the frame's orders. Those that hooks give meanwhile wait for the next. What is
// destroyed goes first, so that it does not leave with its owner, and what its hooks do does.
func (h *handovers) depart() {
	if h.commitDeaths(); len(h.ordered) == 0 {
		return
	}
	z, ordered, orders := h.zone, h.ordered, h.orders
	h.ordered, h.orders = nil, map[registry.Entity]string{}

	destroyed := h.commit(slices.DeleteFunc(slices.Clone(ordered), func(e registry.Entity) bool { return orders[e] != "" }), orders)
	h.remove(destroyed.entities, false)
	destroyed.tell(h)

	sent := h.commit(slices.DeleteFunc(ordered, func(e registry.Entity) bool { return orders[e] == "" }), orders)
	z.seats.follow(sent.to)
	standIns := z.borders.copyLeaving(sent.to)
	h.remove(sent.entities, true)
	z.report(h.move(func() error { return z.borders.standIn(standIns) }))
	fault.At(fault.Departed)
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

// commit queues an Item for each order. It leaves the World as it is.
func (h *handovers) commit(roots []registry.Entity, orders map[registry.Entity]string) departure {
	z, d := h.zone, departure{to: map[registry.Entity]string{}}
	for _, root := range roots {
		to := orders[root]
		if _, taken := d.to[root]; taken || to == z.name || !z.IsLocal(root) {
			continue
		}
		it, err := h.pack(root, to, d.to)
		if err != nil {
			d.failures = append(d.failures, failedOrder{root, to, err})
			continue
		}
		for _, e := range it.Entities {
			d.to[e] = to
			z.mail.chase(e, to)
		}
		z.whereabouts.depart(it.Entities, to, z.put(it))
		d.entities = append(d.entities, it.Entities...)
	}
	return d
}

func (d *departure) tell(h *handovers) {
	for _, f := range d.failures {
		if f.to == "" {
			h.zone.report(fmt.Errorf("%v cannot be destroyed for good, and stays: %w", f.root, f.err))
			continue
		}
		err := fmt.Errorf("%v cannot leave for zone %q: %w", f.root, f.to, f.err)
		h.zone.report(err)
		h.refused(f.root, f.to, err)
	}
}

// remove destroys all the entities, even if hooks panic.
func (h *handovers) remove(entities []registry.Entity, moving bool) {
	z := h.zone
	defer func(was bool) { h.moving = was }(h.moving)
	h.moving = moving
	z.call(func() { z.world.DestroyOnly(entities...) })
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
