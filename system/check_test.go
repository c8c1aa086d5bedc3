package system_test

import (
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type follows struct{ Gap int }

func TestChecksNameTheSystemAndTheType(t *testing.T) {
	onBothStorages(t, func(t *testing.T, opts ...registry.TypeOption) {
		g := newGame(t, system.WithChecks(), system.WithWorkers(4))
		w, hp := g.w, g.trackHealth(opts...)
		vel, err := registry.Register[Velocity](w, "Velocity", opts...)
		g.ok(err)
		e, links := w.Create(), registry.RelationOf[follows](w)
		hp.Add(e, Health{})
		vel.Add(e, Velocity{1})
		registry.Add(w, e, Position{})
		g.ok(links.Link(e, e, follows{}))
		score := registry.SetResource(w, Score{})
		var body func(*system.Frame)
		g.add(system.Spec{Name: "move", Reads: ids[Velocity](w), Writes: ids[Position](w), Run: do(func(f *system.Frame) { body(f) })})
		g.add(system.Spec{Name: "alone", Run: do(func(*system.Frame) { hp.Set(e, Health{}) })})

		for _, c := range []struct {
			verb, typ string
			body      func(*system.Frame)
		}{
			{"used", "Health", func(*system.Frame) { hp.Get(e) }},
			{"used", "Health", func(*system.Frame) { view.Of[Health](w).Each(func(registry.Entity, *Health) {}) }},
			{"used", "Health", func(*system.Frame) { view.Of[Health](w).Get(e) }},
			{"used", "Health", func(f *system.Frame) { system.Changed[Health](f)(func(registry.Entity) bool { return true }) }},
			{"used", "Score", func(*system.Frame) { registry.Resource[Score](w) }},
			{"used", "follows", func(*system.Frame) { links.Get(e, e) }},
			{"used", "Health", func(f *system.Frame) {
				view.Of[Position](w).Parallel(f.Workers, f.Commands, func(view.Chunk[Position], *registry.Commands) { hp.Get(e) })
			}},
			{"wrote", "Velocity", func(*system.Frame) { vel.Set(e, *vel.Get(e)) }},
			{"wrote", "Velocity", func(*system.Frame) { vel.Get(e).X++ }},
			{"wrote", "Score", func(*system.Frame) { score.Points++ }},
		} {
			body = c.body
			mentions(t, g.Update(ms), `"move"`, c.verb, c.typ)
		}

		body = func(f *system.Frame) {
			for _, row := range view.Of2[Position, Velocity](w, view.With[Health]()).All() {
				p, v := row.Get()
				p.X += v.X
			}
			registry.DeferSet(f.Commands, e, Health{1})
		}
		g.ok(g.Update(ms))
	})
}
