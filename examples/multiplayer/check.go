package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// rounding allows for the precision of a float32, on the largest Field.
const rounding = 0.001

// An expectation is what one client should see. It is worked out from the server's World by
// measuring every distance, with no help from replication.
type expectation struct {
	avatar  registry.Entity
	stamina Stamina
	field   Field
	near    map[registry.Entity]sighting
}

type sighting struct {
	Position
	optional bool // It is so close to the edge of sight that rounding decides.
}

func newExpectation(w *registry.World, avatar registry.Entity) *expectation {
	x := &expectation{
		avatar: avatar, stamina: *registry.Get[Stamina](w, avatar), field: *registry.Resource[Field](w),
		near: map[registry.Entity]sighting{},
	}
	centre := registry.Get[Position](w, avatar).At
	view.Of[Position](w).Each(func(e registry.Entity, p *Position) {
		if squared := p.At.Sub(centre).LenSqr(); squared <= (sight+rounding)*(sight+rounding) {
			x.near[e] = sighting{*p, squared >= (sight-rounding)*(sight-rounding)}
		}
	})
	return x
}

// compare returns the first way in which a bot differs, or nil.
func (x *expectation) compare(b *bot) error {
	switch {
	case !b.mirror.Ready():
		return errors.Join(errors.New("its mirror is not ready"), b.conn.Err())
	case !b.over:
		return errors.New("it has not heard the whistle")
	case b.mirror.Avatar() != x.avatar:
		return fmt.Errorf("its avatar is %v, and should be %v", b.mirror.Avatar(), x.avatar)
	}
	return x.compareWorld(b.mirror.World())
}

func (x *expectation) compareWorld(w *registry.World) error {
	if got := registry.Resource[Field](w); got == nil || *got != x.field {
		return fmt.Errorf("its field is %v, and should be %v", got, x.field)
	}
	if got := registry.Get[Stamina](w, x.avatar); got == nil || *got != x.stamina {
		return fmt.Errorf("its stamina is %v, and should be %v", got, x.stamina)
	}
	if view.Of[Stamina](w).Count() > 1 || view.Of[Velocity](w).Count() > 0 {
		return errors.New("it has a component that the server should have kept from it")
	}
	for e := range view.Of[Position](w).Entities() {
		if _, near := x.near[e]; !near {
			return fmt.Errorf("it has %v, which is out of sight", e)
		}
	}
	for e, want := range x.near {
		tolerance := step/2 + rounding
		if e == x.avatar {
			tolerance = step + rounding // A prediction that is within a step is not corrected.
		}
		switch got := registry.Get[Position](w, e); {
		case got == nil && want.optional:
		case got == nil:
			return fmt.Errorf("it lacks %v, which is in sight", e)
		case !(math.Abs(float64(got.At[0]-want.At[0])) <= tolerance && math.Abs(float64(got.At[1]-want.At[1])) <= tolerance):
			return fmt.Errorf("it has %v at %v, which should be at %v", e, got.At, want.At)
		}
	}
	return nil
}
