package life

import (
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A Death is the event for an entity whose Health or Lifetime ran out. It goes to
// every reader and to that entity's subscribers. These, and a Lifecycle system
// of default priority, see the entity still whole. Descendants that are
// destroyed with it get no Death of their own.
type Death struct {
	Entity registry.Entity
	// Killer is the Health's LastAttacker. It is zero if Expired, and may
	// itself be destroyed by now.
	Killer registry.Entity
	// Expired is true if the Lifetime ran out, and false if the Health did.
	Expired bool
}

// reaper holds what the two systems share within one run of the phase.
type reaper struct {
	events   *system.Events[Death]
	inactive InactiveSet
	deaths   []Death
}

func (r *reaper) findDeaths(f *system.Frame) error {
	w := f.World
	r.inactive.Collect(w)
	r.deaths = r.deaths[:0]
	for e, l := range view.Of[Lifetime](w).All() {
		if r.inactive.Has(e) {
			continue
		}
		l.Remaining = max(max(l.Remaining, 0)-max(f.Delta, 0), 0)
		if l.Remaining == 0 && !dying(registry.Get[Health](w, e)) {
			r.deaths = append(r.deaths, Death{Entity: e, Expired: true})
		}
	}
	for e, h := range view.Of[Health](w).All() {
		if h.Dead != (h.Health <= 0) && !r.inactive.Has(e) {
			if h.Dead = !h.Dead; h.Dead {
				r.deaths = append(r.deaths, Death{Entity: e, Killer: h.LastAttacker})
			}
		}
	}
	events := stock.NewSender(w, r.events)
	for _, d := range r.deaths {
		events.Send(d, d.Entity)
	}
	return nil
}

// dying reports whether h is about to be reported, so that an entity which is
// killed as it expires has one Death.
func dying(h *Health) bool { return h != nil && h.Health <= 0 && !h.Dead }

// reap destroys what has died and was not revived or switched off meanwhile.
func (r *reaper) reap(f *system.Frame) error {
	w := f.World
	r.inactive.Collect(w)
	for e, h := range view.Of[Health](w).All() {
		if h.Dead && h.Health <= 0 && !h.KeepCorpse && !r.inactive.Has(e) {
			w.DestroyDeep(e)
		}
	}
	for _, d := range r.deaths {
		if l := registry.Get[Lifetime](w, d.Entity); l != nil && l.Remaining <= 0 && !r.inactive.Has(d.Entity) {
			w.DestroyDeep(d.Entity)
		}
	}
	r.deaths = r.deaths[:0]
	return nil
}
