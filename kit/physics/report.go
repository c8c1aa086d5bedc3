package physics

import (
	"cmp"
	"slices"

	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/registry"
)

// report adds the island's events to the output.
func (l *lane) report() span {
	from := int32(len(l.output.contacts))
	for k := range l.contacts {
		c := &l.contacts[k]
		if c.silent || c.late || !c.touching && !c.deep {
			continue
		}
		time, other, own := l.meeting(c)
		event := inplace.Append(&l.output.contacts)
		event.A, event.B, event.Impulse, event.Time = c.other.Entity, c.own.Entity, c.velocity.Push+c.rebound, time
		collide.Meeting(c.other.Moved(other), c.own.Moved(own), c.Normal).Store(&event.Point)
		c.Normal.Store(&event.Normal)
	}
	return span{from, int32(len(l.output.contacts))}
}

// meeting returns the Time of a contact's event, and how far each side had moved.
func (l *lane) meeting(c *contact) (time float32, other, own vec.V) {
	a, b := &l.actors[c.a], &l.actors[c.b]
	other, own = a.wish().Add(c.surface), b.wish()
	if c.Width > c.slop {
		free := a.free.Max(b.free)
		sweep := collide.Sweep{A: &c.other.Shape, B: &c.own.Shape, Free: free, Slop: c.slop}
		if impact, hit := sweep.Run(collide.Separate(sweep.A, sweep.B, free), own.Sub(other)); hit {
			time = min(vec.Size(impact.Width/-impact.Normal.Dot(own.Sub(other))), impact.Time)
			return time, other.Scale(time), own.Scale(time)
		}
		return 1, a.move.Add(c.surface), b.move
	}
	// The point is midway through the overlap that there would have been, if that is shallow.
	if stopped := own.Sub(other).Sub(b.move.Sub(a.move).Sub(c.surface)); b.walked || stopped.Dot(stopped) > b.size*b.size/4 && !c.deep {
		return 0, a.move.Add(c.surface), b.move
	}
	return 0, other, own
}

// send sends the step's events. A subscriber may change the World.
func (s *stepper) send(w *registry.World) {
	contacts, triggers := stock.NewSender(w, s.contactEvents), stock.NewSender(w, s.triggerEvents)
	s.impacts = s.impacts[:0]
	for _, list := range [][]Contact{s.results.contacts, s.watch.contacts} {
		for i := range list {
			if c := &list[i]; c.Time > 0 {
				s.impacts = append(s.impacts, impact{c, len(s.impacts)})
			} else {
				contacts.Send(*c, c.A, c.B)
			}
		}
	}
	slices.SortFunc(s.impacts, func(a, b impact) int { return cmp.Or(cmp.Compare(a.Time, b.Time), a.place-b.place) })
	for _, c := range s.impacts {
		contacts.Send(*c.Contact, c.A, c.B)
	}
	for _, t := range s.watch.triggers {
		triggers.Send(t, t.Zone, t.Other)
	}
}

// An impact is a Contact that began within the step.
type impact struct {
	*Contact
	place int
}
