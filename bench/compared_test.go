package main

import (
	"testing"
	"time"

	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// BenchmarkCompared times finding which of 20,000 entities have moved, when all
// have and when none has, against the row loop that moves them.
func BenchmarkCompared(b *testing.B) {
	const n = 20_000
	w := registry.NewWorld()
	must.Get(registry.Register[place](w, "Position", registry.Compared()))
	registry.NewBundle[walker](w).SpawnN(n, walker{V: pace{X: 1, Y: 1}})
	move := timed(func() {
		for _, row := range view.Of2[place, pace](w).All() {
			p, v := row.Get()
			p.X, p.Y = p.X+v.X, p.Y+v.Y
		}
	})
	var found int
	var took time.Duration
	var last registry.Entity
	s := system.NewScheduler(w)
	must.Do(s.Add(system.Spec{Name: "find", Run: func(f *system.Frame) error {
		start, count, latest := time.Now(), 0, registry.Entity{}
		for e := range system.Changed[place](f) {
			count, latest = count+1, e
		}
		took, found, last = time.Since(start), count, latest
		return nil
	}}))
	find := func(want int) func() time.Duration {
		return func() time.Duration {
			if must.Do(s.Update(0)); found != want || want > 0 && !w.Alive(last) {
				b.Fatalf("found %d, want %d", found, want)
			}
			return took
		}
	}
	move()
	reportRatio(b, "all/move", find(n), move)
	must.Do(s.Update(0))
	// Adding nothing takes as long as moving, and leaves every value as it was.
	view.SetAll(view.Everything(w), pace{})
	reportRatio(b, "none/move", find(0), move)
}
