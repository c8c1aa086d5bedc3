package view_test

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	number struct{ N int }
	weight struct{ N int }
	marker struct{}
)

// populated runs f for each choice of storage for number and for the other two
// types, on a World with n entities numbered from 0.
func populated(t *testing.T, n int, f func(t *testing.T, w *registry.World, all []registry.Entity)) {
	options := [2][]registry.TypeOption{nil, {registry.Sparse()}}
	for i, name := range []string{"tables", "sparse number", "sparse others", "sparse"} {
		t.Run(name, func(t *testing.T) {
			w := registry.NewWorld()
			numbers, err1 := registry.Register[number](w, "number", options[i%2]...)
			_, err2 := registry.Register[weight](w, "weight", options[i/2]...)
			_, err3 := registry.Register[marker](w, "marker", options[i/2]...)
			if err := errors.Join(err1, err2, err3); err != nil {
				t.Fatal(err)
			}
			all := make([]registry.Entity, n)
			for i := range all {
				all[i] = w.Create()
				numbers.Add(all[i], number{i})
			}
			f(t, w, all)
		})
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

// panicText returns the message of the error that f panics with.
func panicText(f func()) (text string) {
	defer func() {
		if err, ok := recover().(error); ok {
			text = err.Error()
		}
	}()
	f()
	return ""
}

// eachOnce runs a loop over the numbers, which must visit each of 0 to n-1 once.
func eachOnce(t *testing.T, w *registry.World, n int, body func(registry.Entity, *number)) {
	t.Helper()
	visits := make([]int, n)
	for e, p := range view.Of[number](w).All() {
		visits[p.N]++
		body(e, p)
	}
	same(t, "each visited once", slices.Min(visits) == 1 && slices.Max(visits) == 1, true)
}

func TestDestroyTheEvenOnes(t *testing.T) {
	populated(t, 100, func(t *testing.T, w *registry.World, _ []registry.Entity) {
		eachOnce(t, w, 100, func(e registry.Entity, p *number) {
			if p.N%2 == 0 {
				w.Destroy(e)
			}
		})
		same(t, "left", view.Of[number](w).Count(), 50)
	})
}

func TestTagEachThenUntagAndWrite(t *testing.T) {
	populated(t, 100, func(t *testing.T, w *registry.World, all []registry.Entity) {
		registry.Add(w, all[99], marker{})
		eachOnce(t, w, 100, func(e registry.Entity, _ *number) { registry.Set(w, e, marker{}) })
		eachOnce(t, w, 100, func(e registry.Entity, p *number) {
			registry.Remove[marker](w, e)
			p.N += 1000
		})
		for i, e := range all {
			same(t, "the value", registry.Get[number](w, e).N, i+1000)
		}
	})
}

func TestPointersSurviveSpawning(t *testing.T) {
	populated(t, 1, func(t *testing.T, w *registry.World, all []registry.Entity) {
		type one struct{ N number }
		b := registry.NewBundle[one](w)
		var spawned []*number
		eachOnce(t, w, 1, func(_ registry.Entity, p *number) {
			for range 10_000 {
				spawned = append(spawned, registry.Get[number](w, b.Spawn(one{})))
			}
			for _, p := range append(spawned, p) {
				p.N = 7
			}
		})
		same(t, "the held value", registry.Get[number](w, all[0]).N, 7)
		sum := 0
		view.Of[number](w).Each(func(_ registry.Entity, p *number) { sum += p.N })
		same(t, "the sum", sum, 7*10_001)
	})
}

func TestTwoBulletsOneEnemy(t *testing.T) {
	populated(t, 2, func(t *testing.T, w *registry.World, _ []registry.Entity) {
		enemy, hits := w.Create(), 0
		registry.Add(w, enemy, weight{})
		eachOnce(t, w, 2, func(registry.Entity, *number) {
			for e := range view.Of[weight](w).Entities() {
				hits++
				w.Destroy(e)
			}
			same(t, "Alive", w.Alive(enemy), false)
		})
		same(t, "hits", hits, 1)
	})
}

func TestAViewNestedInItself(t *testing.T) {
	populated(t, 2, func(t *testing.T, w *registry.World, _ []registry.Entity) {
		seq, pairs := view.Of[number](w).All(), 0
		for range seq {
			for range seq {
				pairs++
			}
		}
		same(t, "pairs", pairs, 4)
	})
}

func TestLeavingALoopEarly(t *testing.T) {
	populated(t, 10, func(t *testing.T, w *registry.World, all []registry.Entity) {
		for _, way := range []string{"break", "return", "panic"} {
			for range 1000 {
				panicText(func() {
					for e, p := range view.Of[number](w).All() {
						twin := w.Clone(e)
						w.Destroy(e)
						all[p.N] = twin
						if way == "break" {
							break
						} else if way == "panic" {
							panic(errors.New(way))
						}
						return
					}
				})
			}
			eachOnce(t, w, 10, func(e registry.Entity, p *number) { same(t, "the entity", e, all[p.N]) })
		}
		w.Settle()
		eachOnce(t, w, 10, func(e registry.Entity, p *number) { same(t, "the entity", e, all[p.N]) })
	})
}

func TestSettleResetAndRestoreEndLoops(t *testing.T) {
	populated(t, 10, func(t *testing.T, w *registry.World, _ []registry.Entity) {
		s, v := w.Snapshot(nil), view.Of[number](w)
		text := panicText(func() {
			for range v.All() {
				w.Settle()
			}
		})
		same(t, "the panic names Settle", strings.Contains(text, "Settle"), true)
		for _, end := range []func(){func() { _ = w.Restore(s) }, w.Reset} {
			visits := 0
			for range v.All() {
				for range v.Chunks() {
					visits++
					end()
				}
			}
			same(t, "visits", visits, 1)
		}
	})
}

func TestPulledLoopsMayOverlap(t *testing.T) {
	populated(t, 4, func(t *testing.T, w *registry.World, all []registry.Entity) {
		first, stopFirst := iter.Pull(view.Of[number](w).Entities())
		second, stopSecond := iter.Pull(view.Of[number](w).Entities())
		defer stopSecond()
		first()
		second()
		w.Destroy(all[1])
		stopFirst()
		e, _ := second()
		same(t, "the next entity", e, all[2])
	})
}

func TestReadersSideBySide(t *testing.T) {
	type unused struct{}
	populated(t, 1000, func(t *testing.T, w *registry.World, all []registry.Entity) {
		read := func(want int) {
			var group sync.WaitGroup
			for range 8 {
				group.Go(func() {
					n, v := 0, view.Of2[number, weight](w, view.Optional[weight](), view.Without[unused](), view.Without[marker]())
					for e := range v.All() {
						if registry.Get[unused](w, e) == nil && registry.Has[number](w, e) {
							n++
						}
					}
					if n != want || v.Count() != want {
						t.Errorf("a reader saw %d and counted %d, want %d", n, v.Count(), want)
					}
				})
			}
			group.Wait()
		}
		read(1000)
		for range view.Of[number](w).Chunks() {
			registry.Set(w, all[5], marker{})
			read(999)
		}
	})
}

// Each inner loop must pass over all that the outer one has changed so far.
// Quadratic time would be ten billion steps.
func TestInnerLoopsDoNotPayForEarlierChanges(t *testing.T) {
	n := 150_000
	if testenv.Race {
		n = 10_000
	}
	populated(t, n, func(t *testing.T, w *registry.World, all []registry.Entity) {
		registry.Add(w, all[n-1], weight{})
		for e, p := range view.Of[number](w).All() {
			for first := range view.Of[number](w).Entities() {
				if first != e {
					t.Fatalf("at %d, the inner loop began with another entity", p.N)
				}
				break
			}
			if got := view.Of[number](w).Count() + view.Of[weight](w).Count(); got != n-p.N+1 {
				t.Fatalf("at %d, the counts add up to %d", p.N, got)
			}
			if _, _, err := view.Of[weight](w).Single(); err != nil {
				t.Fatal(err)
			}
			if p.N%2 == 0 {
				w.Destroy(e)
			} else {
				registry.Remove[number](w, e)
			}
		}
	})
}

// A row loop renews its count every few thousand rows.
func TestAChangeAtAnyPointOfALongRun(t *testing.T) {
	const n = 4200
	for _, at := range []int{0, 2046, 2047, 2048, 4095, 4096, n - 2} {
		populated(t, n, func(t *testing.T, w *registry.World, all []registry.Entity) {
			next := 0
			for e, p := range view.Of[number](w).All() {
				if p.N != next || e != all[next] {
					t.Fatalf("visited %d, want %d", p.N, next)
				}
				if next++; p.N == at {
					w.Destroy(all[next])
					next++
				}
			}
			same(t, "the end", next, n)
		})
	}
}

func TestAChunkIsSafeToAskAfterResetAndShrink(t *testing.T) {
	w := registry.NewWorld()
	registry.NewBundle[struct{ T tally }](w).SpawnN(100000, struct{ T tally }{})
	for c := range view.Of[tally](w).Chunks() {
		w.Reset()
		w.Shrink()
		if e := c.Entity(c.Len() - 1); w.Alive(e) {
			t.Errorf("the chunk gave the live entity %v", e)
		}
	}
}
