package life

import (
	"errors"
	"time"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names Active, Health and Lifetime in w and sets their defaults. It
// can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		stock.Register(w, "Active", Active{Active: true}),
		stock.Register(w, "Health", Health{Health: 100, MaxHealth: 100}),
		stock.Register(w, "Lifetime", Lifetime{Remaining: time.Second}),
	)
}

// Install registers the components and adds two Lifecycle systems:
// "life.deaths" (priority -100) counts lifetimes down and sends each [Death], and
// "life.reap" (priority 100) destroys the dead with their descendants.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	r := &reaper{events: stock.Events[Death](s)}
	return errors.Join(
		s.Add(system.Spec{Name: "life.deaths", Phase: system.Lifecycle, Priority: -100, Run: r.findDeaths}),
		s.Add(system.Spec{Name: "life.reap", Phase: system.Lifecycle, Priority: 100, Run: r.reap}),
	)
}
