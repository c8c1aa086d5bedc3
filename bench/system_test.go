package main

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type (
	swing struct{ Angle float64 }
	spin  struct{ Angle float64 }
)

// wobble is about half a microsecond of arithmetic.
func wobble(angle float64) float64 {
	for range 24 {
		angle = math.Sin(angle) + 1
	}
	return angle
}

func wobbleN(n int) {
	for range n {
		runtime.KeepAlive(wobble(1))
	}
}

func pendulums(n int) *registry.World {
	type pendulum struct {
		Swing swing
		Spin  spin
	}
	w := registry.NewWorld()
	registry.NewBundle[pendulum](w).SpawnN(n, pendulum{})
	return w
}

// frameOf returns a function that runs one frame of the given systems.
func frameOf(b *testing.B, s *system.Scheduler, specs ...system.Spec) func() {
	for i, spec := range specs {
		spec.Name = fmt.Sprint(i)
		if err := s.Add(spec); err != nil {
			b.Fatal(err)
		}
	}
	return func() {
		if err := s.Update(time.Millisecond); err != nil {
			b.Fatal(err)
		}
	}
}

// reportSpeedup compares one worker with two, for frames of several sizes. Two
// bare goroutines show what the machine has to give.
func reportSpeedup(b *testing.B, systems func(*registry.World) []system.Spec) {
	if runtime.GOMAXPROCS(0) < 2 {
		b.Skip("needs two processors")
	}
	for _, n := range []int{200, 2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w := pendulums(n)
			one := frameOf(b, system.NewScheduler(w, system.WithWorkers(1)), systems(w)...)
			two := frameOf(b, system.NewScheduler(w, system.WithWorkers(2)), systems(w)...)
			reportRatio(b, "speedup", timed(one), timed(two))
			reportRatio(b, "bare-speedup", timed(func() { wobbleN(n) }), timed(func() {
				var half sync.WaitGroup
				half.Go(func() { wobbleN(n / 2) })
				wobbleN(n / 2)
				half.Wait()
			}))
		})
	}
}

func BenchmarkParallelLoop(b *testing.B) {
	reportSpeedup(b, func(*registry.World) []system.Spec {
		return []system.Spec{{Run: func(f *system.Frame) error {
			view.Of[swing](f.World).Parallel(f.Workers, f.Commands, func(c view.Chunk[swing], _ *registry.Commands) {
				rows := c.Get()
				for i := range rows {
					rows[i].Angle = wobble(rows[i].Angle)
				}
			})
			return nil
		}}}
	})
}

func wobbler[T swing | spin](w *registry.World) system.Spec {
	return system.Spec{Writes: []registry.TypeID{registry.Type[T](w).ID()}, Run: func(f *system.Frame) error {
		for _, row := range view.Of[T](f.World).All() {
			*row = T{wobble(swing(*row).Angle)}
		}
		return nil
	}}
}

func BenchmarkParallelSystems(b *testing.B) {
	reportSpeedup(b, func(w *registry.World) []system.Spec {
		return []system.Spec{wobbler[swing](w), wobbler[spin](w)}
	})
}

func BenchmarkHundredEmptySystems(b *testing.B) {
	w := pendulums(1)
	for _, c := range []struct {
		name  string
		reads []registry.TypeID
	}{{"alone", nil}, {"declared", []registry.TypeID{registry.Type[swing](w).ID()}}} {
		b.Run(c.name, func(b *testing.B) {
			specs := make([]system.Spec, 100)
			for i := range specs {
				specs[i] = system.Spec{Phase: system.Phase(i % 11), Reads: c.reads, Run: func(*system.Frame) error { return nil }}
			}
			frame := frameOf(b, system.NewScheduler(w), specs...)
			frame()
			b.ReportAllocs()
			for b.Loop() {
				frame()
			}
		})
	}
}

// BenchmarkHundredChanges sets 100 values and has a system find them, among
// 1,000,000 entities and among 1,000.
func BenchmarkHundredChanges(b *testing.B) {
	among := func(n int) func() {
		w := pendulums(n)
		swings, err := registry.Register[swing](w, "Swing", registry.Tracked())
		if err != nil {
			b.Fatal(err)
		}
		var some []registry.Entity
		seen := 0
		for e := range view.Of[swing](w).Entities() {
			if seen++; seen%(n/100) == 0 {
				some = append(some, e)
			}
		}
		frame := frameOf(b, system.NewScheduler(w), system.Spec{Run: func(f *system.Frame) error {
			for range system.Changed[swing](f) {
				seen++
			}
			return nil
		}})
		frame()
		return func() {
			seen = 0
			for range 100 {
				for _, e := range some {
					swings.Set(e, swing{1})
				}
				frame()
			}
			if seen != 100*100 {
				b.Fatalf("saw %d changes in 100 frames", seen)
			}
		}
	}
	large, small := among(1_000_000), among(1000)
	b.Run("large/small", func(b *testing.B) { reportRatio(b, "x-small", timed(large), timed(small)) })
}

func BenchmarkThousandEvents(b *testing.B) {
	s := system.NewScheduler(registry.NewWorld())
	q := system.EventsOf[swing](s)
	r, sum := q.NewReader(), 0.0
	frame := frameOf(b, s, system.Spec{Run: func(*system.Frame) error {
		for range 1000 {
			q.Send(swing{1})
		}
		for v := range r.Read() {
			sum += v.Angle
		}
		return nil
	}})
	b.ReportAllocs()
	for b.Loop() {
		frame()
	}
}

// BenchmarkCommands compares recording and applying with changing directly.
func BenchmarkCommands(b *testing.B) {
	w := pendulums(10000)
	var cmd registry.Commands
	recorded := func() {
		for e := range view.Of[swing](w).Entities() {
			registry.DeferRemove[spin](&cmd, e)
			registry.DeferAdd(&cmd, e, spin{})
		}
		if err := cmd.Apply(w); err != nil {
			b.Fatal(err)
		}
	}
	direct := func() {
		for e := range view.Of[swing](w).Entities() {
			registry.Remove[spin](w, e)
			registry.Add(w, e, spin{})
		}
	}
	reportRatio(b, "x-direct", timed(recorded), timed(direct))
}
