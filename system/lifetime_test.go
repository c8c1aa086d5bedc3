package system_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

type (
	charge struct{ N int }
	aside  struct{ N int }
)

// charged returns a game with n entities that have a tracked charge.
func charged(t *testing.T, n int, opts ...system.Option) (*game, *registry.World, []registry.Entity) {
	g := newGame(t, opts...)
	w, all := g.World(), make([]registry.Entity, n)
	_, err := registry.Register[charge](w, "Charge", registry.Tracked())
	g.ok(err)
	for i := range all {
		all[i] = w.Create()
		registry.Add(w, all[i], charge{})
	}
	return g, w, all
}

func TestAnUnrelatedAskDoesNotReorderChanges(t *testing.T) {
	g, w, all := charged(t, 2, system.WithWorkers(2))
	_, err := registry.Register[aside](w, "Aside", registry.Tracked())
	g.ok(err)
	var got []registry.Entity
	written, asked := make(chan bool, 1), make(chan bool, 1)
	g.add(system.Spec{Name: "write", Writes: ids[charge](w), Run: do(func(*system.Frame) {
		registry.Set(w, all[1], charge{1})
		registry.Set(w, all[0], charge{1})
		written <- true
		<-asked
		registry.Set(w, all[1], charge{2})
	})})
	g.add(system.Spec{Name: "ask", Reads: ids[aside](w), Run: do(func(f *system.Frame) {
		<-written
		asked <- len(slices.Collect(system.Changed[aside](f))) == 0
	})})
	g.add(system.Spec{Name: "read", Run: do(func(f *system.Frame) { got = slices.Collect(system.Changed[charge](f)) })})
	g.ok(g.Update(0))
	equal(t, got, all)
	g.ok(g.Update(0))
	equal(t, got, []registry.Entity{all[1], all[0]})
}

func staysFlat(t *testing.T, g *game, frame func()) {
	t.Helper()
	play := func() {
		for range 200 {
			frame()
			g.ok(g.Update(0))
		}
	}
	play()
	if n := testenv.Allocated(play); n > 256<<10 && !testenv.Race {
		t.Errorf("200 further frames allocated %d bytes", n)
	}
}

func TestWritingTheTypeBeingListedNeedsNoMoreMemory(t *testing.T) {
	g, w, all := charged(t, 500)
	var got []registry.Entity
	g.add(system.Spec{Name: "recharge", Run: do(func(f *system.Frame) {
		got = got[:0]
		for e := range system.Changed[charge](f) {
			registry.Set(w, e, charge{1})
			got = append(got, e)
		}
	})})
	staysFlat(t, g, func() {})
	equal(t, got, all)
}

func TestIDsThatReturnAreListedOnce(t *testing.T) {
	g, w, all := charged(t, 200)
	staysFlat(t, g, func() {
		for _, e := range all {
			w.Destroy(e)
			passing := w.Create()
			registry.Add(w, passing, charge{})
			w.Destroy(passing)
			g.ok(w.CreateWithID(e))
			registry.Add(w, e, charge{})
		}
	})
	var got []registry.Entity
	g.add(system.Spec{Name: "late", Run: do(func(f *system.Frame) { got = slices.Collect(system.Added[charge](f)) })})
	g.ok(g.Update(0))
	equal(t, got, all)
}

func TestTheWorldLetsGoOfADroppedScheduler(t *testing.T) {
	w := registry.NewWorld()
	c, _ := registry.Register[charge](w, "Charge", registry.Tracked())
	held := func() weak.Pointer[[1000]int] {
		s, data, e := system.NewScheduler(w), new([1000]int), w.Create()
		s.OnUpdate(e, func(*system.Frame, registry.Entity) { data[0]++ })
		system.EventsOf[int](s).Subscribe(e, func(registry.Entity, int) { data[1]++ })
		read := do(func(f *system.Frame) { data[2] = len(slices.Collect(system.Removed[charge](f))) })
		if err := errors.Join(s.Add(system.Spec{Name: "read", Run: read}), s.Update(0)); err != nil {
			t.Fatal(err)
		}
		return weak.Make(data)
	}()
	// A snapshot holds the callbacks that it may bring back, until it is overwritten.
	snapshot := w.Snapshot(nil)
	runtime.GC()
	w.Snapshot(snapshot)
	runtime.GC()
	for range 100 {
		e := w.Create()
		c.Add(e, charge{})
		w.Destroy(e)
	}
	kept := core.TypeFor[charge]((*core.World)(w)).Removals().Count(0, 1<<60)
	if held.Value() != nil || kept != 0 {
		t.Errorf("the World keeps the Scheduler's data, or %d removals for it", kept)
	}
	runtime.KeepAlive(snapshot)
}

func TestARunThatFailsLosesItsCommandsAndKeepsItsChanges(t *testing.T) {
	planned := errors.New("planned")
	for name, fail := range map[string]func(*system.Frame) error{
		"error":  func(*system.Frame) error { return planned },
		"panic":  func(*system.Frame) error { panic(planned) },
		"Goexit": func(*system.Frame) error { runtime.Goexit(); return nil },
		"command": func(f *system.Frame) error {
			f.Commands.Reset()
			f.Commands.Do(func(*registry.World) error { return planned })
			return nil
		},
	} {
		for _, kind := range []string{" alone", " in a group"} {
			t.Run(name+kind, func(t *testing.T) {
				g, w, all := charged(t, 3)
				var got []registry.Entity
				runs := 0
				spec := system.Spec{Name: "read", Run: func(f *system.Frame) error {
					got = slices.AppendSeq(slices.Collect(system.Changed[charge](f)), system.Removed[charge](f))
					if runs++; runs > 1 {
						return nil
					}
					f.Commands.Create()
					return fail(f)
				}}
				if kind != " alone" {
					spec.Reads = ids[charge](w)
				}
				g.add(spec)
				w.Destroy(all[2])
				done := make(chan error, 1)
				go func() {
					defer close(done)
					done <- g.Update(0)
				}()
				if err, returned := <-done; returned && err == nil {
					t.Error("Update reported no failure")
				}
				g.ok(g.Update(0))
				equal(t, got, all)
				g.ok(g.Update(0))
				if len(got) != 0 || w.Len() != 2 {
					t.Errorf("a third run saw %v, among %d entities", got, w.Len())
				}
			})
		}
	}
}

func TestAReusedSnapshotLetsGoOfADroppedScheduler(t *testing.T) {
	w := registry.NewWorld()
	held := func() weak.Pointer[system.Scheduler] {
		s := system.NewScheduler(w)
		s.OnUpdate(w.Create(), func(*system.Frame, registry.Entity) { s.SetPaused(true) })
		return weak.Make(s)
	}()
	var snapshot *registry.Snapshot
	for range 5 {
		snapshot = w.Snapshot(snapshot)
		runtime.GC()
	}
	if held.Value() != nil {
		t.Error("each snapshot keeps the Scheduler alive for the next to capture")
	}
	runtime.KeepAlive(snapshot)
}
