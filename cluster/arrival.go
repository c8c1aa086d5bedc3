package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// arrive loads a handover or sends it back. One that has come back already waits instead.
func (h *handovers) arrive(r *journal.Received) {
	z := h.zone
	switch err := h.admit(r); {
	case err == nil:
	case isDamage(err) && !errors.Is(err, errChecked):
		z.setAside(r, err)
	case r.IsReturned() || slices.Contains(z.worker.config.Retired, r.Origin) || z.checkSize(&r.Item) != nil:
		h.wait(r)
		z.report(fmt.Errorf("%w: %v has come from zone %q, and waits until it can be loaded: %w", ErrRefused, r.Entities[0], r.From, err))
	default:
		z.whereabouts.depart(r.Entities, r.Origin, z.sendBack(r, err))
		z.report(fmt.Errorf("%w: %v goes back to zone %q: %w", ErrRefused, r.Entities[0], r.Origin, err))
		fault.At(fault.Refused)
	}
}

var errChecked = errors.New("the game does not let it in")

func arrivalOf(r *journal.Received) Arrival {
	return Arrival{r.Entities[0], r.Origin, time.Unix(0, r.Sent)}
}

// admit loads a handover, and then tells the game.
func (h *handovers) admit(r *journal.Received) error {
	z := h.zone
	err := z.mail.answering(r, func() error {
		if err := h.load(r); err != nil {
			return err
		}
		if err := h.check(r); err != nil {
			h.remove(h.withOwned(r.Entities), true)
			return fmt.Errorf("%w: %w", errChecked, err)
		}
		for _, e := range r.Entities {
			delete(h.isWaiting, e)
			z.whereabouts.forget(e)
		}
		if !r.Rootless {
			h.announce(r)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, e := range r.Entities {
		z.mail.deliverHeld(e)
	}
	fault.At(fault.Arrived)
	return nil
}

// check asks the game about an entity that would have another zone to go back to.
func (h *handovers) check(r *journal.Received) (err error) {
	if r.IsReturned() || r.Rootless || r.Origin == h.zone.name {
		return nil
	}
	for i := 0; i < len(h.checks) && err == nil; i++ {
		err = guard(func() error { return h.checks[i](arrivalOf(r)) })
	}
	return err
}

// withOwned adds to a handover's entities those that hooks have made for its root.
func (h *handovers) withOwned(entities []registry.Entity) []registry.Entity {
	return slices.AppendSeq(slices.Clone(entities), save.Owned(h.zone.world, entities[0]))
}

func (h *handovers) announce(r *journal.Received) {
	if by := r.Refusal.Zone; r.IsReturned() {
		h.refused(r.Entities[0], by, fmt.Errorf("%w by zone %q: %w", ErrRefused, by, refusalError(r.Refusal)))
		return
	}
	for _, f := range h.onArrive {
		h.zone.call(func() { f(arrivalOf(r)) })
	}
}

// load puts a handover in the World, in place of any mirrors of it.
func (h *handovers) load(r *journal.Received) error {
	z := h.zone
	if i := slices.IndexFunc(r.Entities, z.IsLocal); i >= 0 {
		return fmt.Errorf("entity %v %w", r.Entities[i], registry.ErrExists)
	}
	h.remove(z.borders.inTheWayOf(r.Entities), true)
	var loaded save.Copy
	options := []save.Option{save.WithResult(&loaded)}
	if !r.SavedRoot.IsZero() {
		options = append(options, save.WithID(r.SavedRoot, r.Entities[0]))
	}
	err := h.move(func() error { return save.ReadWith(bytes.NewReader(r.Data), z.world, options...) })
	if errors.Is(err, errPanic) && loaded.Entities != nil { // It was in a hook, and they are here.
		z.report(err)
		return nil
	}
	return err
}

func (h *handovers) wait(r *journal.Received) {
	h.waiting, h.waitingBytes = append(h.waiting, *r), h.waitingBytes+r.Size()
	for _, e := range r.Entities {
		h.isWaiting[e] = true
	}
}

// The handovers that wait are tried every retryTicks, and no more than retriesAtOnce in vain.
const retryTicks, retriesAtOnce = 10, 64

func (h *handovers) retry() {
	if len(h.waiting) == 0 || time.Since(h.retried) < retryTicks*h.zone.worker.config.Tick {
		return
	}
	h.retried = time.Now()
	var failed []journal.Received
	for ; len(h.waiting) > 0 && len(failed) < retriesAtOnce; h.waiting = h.waiting[1:] {
		if r := &h.waiting[0]; h.admit(r) == nil {
			h.waitingBytes -= r.Size()
		} else {
			failed = append(failed, *r)
		}
		h.waiting[0] = journal.Received{}
	}
	h.waiting = append(h.waiting, failed...)
}
