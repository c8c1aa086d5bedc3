package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/muster/muster/cluster/internal/lease"
)

// A host starts and stops a worker's zones, so that they are those that its leases name.
// It is for one goroutine.
type host struct {
	worker   *Worker
	tenants  map[string]*tenant
	declined map[string]decline
	ended    chan *tenant
	leaving  bool
	losses   []error // These zones did not get their last checkpoint.
	zones    sync.WaitGroup
}

// A tenant is a zone from its claim until its lease is gone again.
type tenant struct {
	zone    *Zone
	session *lease.Session
	cancel  context.CancelCauseFunc
	done    bool
	err     error
}

// A decline is a zone that has failed to start here.
type decline struct {
	pause time.Duration
	until time.Time
}

const longestDecline = 5 * time.Minute

func newHost(w *Worker) *host {
	return &host{worker: w, tenants: map[string]*tenant{}, declined: map[string]decline{}, ended: make(chan *tenant, len(w.config.Zones))}
}

func (h *host) run(ctx context.Context) error {
	stopping := h.worker.stopping
	for ctx.Err() == nil && (!h.leaving || h.isBusy()) {
		select {
		case <-ctx.Done():
		case <-stopping:
			h.leaving, stopping = true, nil
		case t := <-h.ended:
			h.end(t)
		case <-h.worker.leases.Changed:
		}
		h.follow(ctx)
	}
	for h.leaving = true; h.isBusy(); {
		h.end(<-h.ended)
	}
	h.zones.Wait()
	return errors.Join(h.losses...)
}

func (h *host) isBusy() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(h.tenants)), func(t *tenant) bool { return !t.done })
}

// follow does what the leases call for.
func (h *host) follow(ctx context.Context) {
	leases := h.worker.leases
	v := leases.View()
	leases.Announce(h.leaving, h.declines(v), h.unsaved())
	for name, t := range h.tenants {
		switch mine := t.session == v.Session && slices.Contains(v.Mine, name); {
		case t.done && mine:
			leases.Release(ctx, t.session, name)
		case t.done:
			delete(h.tenants, name)
		case !mine:
			t.cancel(fmt.Errorf("%w: the other workers took this one for dead", ErrLeaseLost))
		case h.leaving:
			t.zone.askToStop(forGood)
		case name == v.Release && !t.zone.checkpoints.failing.Load():
			t.zone.askToStop(ifSaved)
		}
	}
	if h.leaving || !v.Session.Valid() {
		return
	}
	for _, name := range v.Mine {
		if h.tenants[name] == nil && h.worker.config.checkZone(name) == nil {
			h.start(ctx, v.Session, name)
		}
	}
	for _, name := range v.Claim {
		if h.tenants[name] == nil && h.worker.config.checkZone(name) == nil && time.Now().After(h.declined[name].until) {
			leases.Claim(ctx, v.Session, name)
		}
	}
}

// declines lists the zones that the others should not leave to this worker. One that has failed
// here is tried again only while nobody else holds it.
func (h *host) declines(v lease.View) (zones []string) {
	for zone, holder := range v.Holders {
		d, failed := h.declined[zone]
		if h.worker.config.checkZone(zone) != nil || failed && (holder != "" || time.Now().Before(d.until)) {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return zones
}

// unsaved lists the zones whose last checkpoint has failed, and which so cannot move.
func (h *host) unsaved() (zones []string) {
	for name, t := range h.tenants {
		if t.zone.checkpoints.failing.Load() {
			zones = append(zones, name)
		}
	}
	slices.Sort(zones)
	return zones
}

func (h *host) start(ctx context.Context, s *lease.Session, name string) {
	t := &tenant{zone: newZone(h.worker, name, s), session: s}
	ctx, t.cancel = context.WithCancelCause(ctx)
	h.tenants[name] = t
	h.zones.Go(func() {
		t.err = t.zone.run(ctx)
		t.cancel(nil)
		t.zone.close()
		h.ended <- t
		t.zone.call(t.zone.seats.close) // This may wait for players, and the next worker need not.
	})
}

func (h *host) end(t *tenant) {
	z := t.zone
	switch t.done = true; {
	case t.err == nil:
		delete(h.declined, z.name)
	case z.started && h.leaving:
		h.losses = append(h.losses, fmt.Errorf("zone %q has no last checkpoint: %w", z.name, t.err))
	case z.started || errors.Is(t.err, ErrLeaseLost):
		z.report(t.err)
	case !h.leaving:
		pause := min(max(2*h.declined[z.name].pause, h.worker.config.Lease), longestDecline)
		h.declined[z.name] = decline{pause, time.Now().Add(pause)}
		z.report(fmt.Errorf("the zone cannot start here, and is left to the other workers for %v: %w", pause, t.err))
	}
}
