package life_test

import (
	"testing"
	"time"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func TestEachDeathComesOnceAndOnTimeAtAnyFrameRate(t *testing.T) {
	const step, span = 10 * time.Millisecond, 300 * time.Millisecond
	for _, fixed := range [][]system.Phase{{system.PostPhysics}, {system.Lifecycle}, {system.PostPhysics, system.Lifecycle}} {
		for _, frame := range []time.Duration{step / 20, step * 7 / 10, step, step * 33 / 10, step * 7} {
			w := registry.NewWorld()
			g := &stocktest.Game{TB: t, W: w, S: system.NewScheduler(w, system.WithFixedStep(step, fixed...))}
			g.Must(life.Install(g.S))
			spark, victim := w.Create(), w.Create()
			registry.Add(w, spark, life.Lifetime{Remaining: span})
			registry.Add(w, victim, life.Health{Health: float32(span)})
			deaths, reported := stocktest.Listen[life.Death](g), map[registry.Entity]int{}
			g.Must(g.S.Add(system.Spec{Name: "burn", Phase: system.PostPhysics, Run: func(f *system.Frame) error {
				life.Damage(w, victim, float32(f.Delta), registry.Entity{})
				for _, d := range deaths() {
					reported[d.Entity]++
				}
				return nil
			}}))
			for now := frame; now < 2*span; now += frame {
				g.Must(g.S.Update(frame))
				for _, e := range []registry.Entity{spark, victim} {
					if alive := w.Alive(e); !alive && now < span || alive && now >= span+step {
						t.Fatalf("%v fixed, frames of %v: at %v, alive is %v", fixed, frame, now, alive)
					}
				}
			}
			if reported[spark] != 1 || reported[victim] != 1 {
				t.Errorf("%v fixed, frames of %v: the deaths are %v", fixed, frame, reported)
			}
		}
	}
}
