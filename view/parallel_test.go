package view_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	tally     struct{ Index, Visits int }
	ballast   struct{ N int }
	sidelined struct{}
)

// tallies returns a World of n tallies in two tables, or in a sparse set.
func tallies(t *testing.T, n int, opts ...registry.TypeOption) *registry.World {
	w := registry.NewWorld(registry.WithSeed(1))
	comp, err := registry.Register[tally](w, "Tally", opts...)
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		e := w.Create()
		comp.Add(e, tally{Index: i})
		if i%3 == 0 {
			registry.Add(w, e, ballast{i})
		}
	}
	return w
}

func countVisits(c view.Chunk[tally], _ *registry.Commands) {
	rows := c.Get()
	for i := range rows {
		rows[i].Visits++
	}
}

func parallelFailure(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func TestParallelVisitsEachRowOnce(t *testing.T) {
	for _, opts := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		for _, n := range []int{0, 1, 2, 7, 127, 128, 129, 5000} {
			v := view.Of[tally](tallies(t, n, opts...))
			workers := []int{-1, 0, 1, 2, 3, 8, 1 << 30}
			for _, count := range workers {
				v.Parallel(count, nil, countVisits)
			}
			for _, row := range v.All() {
				if row.Visits != len(workers) {
					t.Fatalf("row %d of %d had %d visits in %d loops", row.Index, n, row.Visits, len(workers))
				}
			}
		}
	}
}

func TestParallelSpreadsOverItsWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // its clock moves only by Sleep
		start := time.Now()
		view.Of[tally](tallies(t, 12)).Parallel(4, nil, func(c view.Chunk[tally], _ *registry.Commands) {
			time.Sleep(time.Duration(c.Len()) * time.Second)
		})
		if took := time.Since(start); took != 3*time.Second {
			t.Errorf("12 s of work on 4 workers took %v", took)
		}
	})
}

// Every other row is filtered out, so there are more runs than one batch holds.
func TestParallelResultDoesNotDependOnWorkers(t *testing.T) {
	for _, opts := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		play := func(workers int) (sizes []int, made []registry.Entity) {
			w := tallies(t, 13000, opts...)
			skip, err := registry.Register[sidelined](w, "Sidelined", registry.Sparse())
			if err != nil {
				t.Fatal(err)
			}
			for e, row := range view.Of[tally](w).All() {
				if row.Index%2 == 0 {
					skip.Add(e, sidelined{})
				}
			}
			v := view.Of2[tally, ballast](w, view.Without[sidelined](), view.Optional[ballast]())
			var commands registry.Commands
			v.Parallel(workers, &commands, func(c view.Chunk2[tally, ballast], cmd *registry.Commands) {
				cmd.Do(func(*registry.World) error { sizes = append(sizes, c.Len()); return nil })
				rows, extra := c.Get()
				for i, row := range rows {
					if (row.Index%3 == 0) != (extra != nil) || extra != nil && extra[i].N != row.Index {
						panic("the columns are out of step")
					}
					child := cmd.Create()
					registry.DeferAdd(cmd, child, registry.Name("child"))
					cmd.SetParent(child, c.Entity(i))
				}
			})
			if err := commands.Apply(w); err != nil {
				t.Fatal(err)
			}
			var parents []registry.Entity
			for e := range view.Of[registry.Name](w).Entities() {
				made, parents = append(made, e), append(parents, w.Parent(e))
			}
			if len(made) != 6500 || !slices.Equal(parents, slices.Collect(v.Entities())) {
				t.Fatalf("%d workers: %d commands, or not in the order of the rows", workers, len(made))
			}
			return sizes, made
		}
		wantSizes, wantMade := play(1)
		for _, workers := range []int{2, 8} {
			if sizes, made := play(workers); !slices.Equal(sizes, wantSizes) || !slices.Equal(made, wantMade) {
				t.Errorf("%d workers gave other chunks or ids than one", workers)
			}
		}
	}
}

func TestParallelNestsInAChangedLoopAndInItself(t *testing.T) {
	for _, opts := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		w := tallies(t, 30, opts...)
		v := view.Of[tally](w)
		for e, row := range v.All() {
			if row.Index%2 == 0 {
				w.Destroy(e)
			} else {
				registry.Set(w, e, ballast{})
				registry.Add(w, w.Create(), tally{})
			}
			var pairs atomic.Int64
			v.Parallel(4, nil, func(outer view.Chunk[tally], cmd *registry.Commands) {
				v.Parallel(2, cmd, func(inner view.Chunk[tally], _ *registry.Commands) {
					pairs.Add(int64(outer.Len() * inner.Len()))
				})
			})
			if n := int64(w.Len()); pairs.Load() != n*n {
				t.Fatalf("%d pairs among %d entities", pairs.Load(), n)
			}
		}
	}
}

func TestParallelAmongReaders(t *testing.T) {
	w := tallies(t, 1000)
	var rows atomic.Int64
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			view.Of[tally](w).Parallel(2, nil, func(c view.Chunk[tally], _ *registry.Commands) { rows.Add(int64(c.Len())) })
		})
	}
	readers.Wait()
	if rows.Load() != 8000 {
		t.Errorf("%d rows, want 8000", rows.Load())
	}
}

func TestParallelMistakesComeBackAndChangeNothing(t *testing.T) {
	w := tallies(t, 300, registry.Tracked())
	v := view.Of[tally](w)
	var outer registry.Commands
	for i, c := range []struct {
		mistake func(registry.Entity)
		want    string
	}{
		{func(registry.Entity) { panic(io.EOF) }, "EOF"},
		{func(registry.Entity) { w.Create() }, "Commands"},
		{func(e registry.Entity) { w.Destroy(e) }, "Commands"},
		{func(e registry.Entity) { registry.Remove[tally](w, e) }, "Commands"},
		{func(e registry.Entity) { registry.Set(w, e, tally{}) }, "Commands"},
		{func(e registry.Entity) { outer.Destroy(e) }, "that its function is given"},
		{func(e registry.Entity) {
			v.Parallel(2, nil, func(_ view.Chunk[tally], cmd *registry.Commands) { cmd.Destroy(e) })
		}, "Commands.Apply"},
	} {
		err := parallelFailure(func() {
			v.Parallel(4, &outer, func(chunk view.Chunk[tally], cmd *registry.Commands) {
				if cmd.Destroy(chunk.Entity(0)); chunk.Get()[0].Index > 200 {
					c.mistake(chunk.Entity(0))
				}
			})
		})
		if first, _, _ := strings.Cut(fmt.Sprint(err), "\n"); !strings.Contains(first, c.want) {
			t.Errorf("mistake %d gave %q, want %q", i, first, c.want)
		}
		if v.Parallel(4, &outer, countVisits); outer.Len() != 0 || v.Count() != 300 {
			t.Fatalf("mistake %d left %d commands and %d rows", i, outer.Len(), v.Count())
		}
	}

	err := parallelFailure(func() {
		v.Parallel(4, nil, func(c view.Chunk[tally], cmd *registry.Commands) { registry.DeferAdd(cmd, c.Entity(0), tally{}) })
	})
	if !errors.Is(err, registry.ErrExists) {
		t.Errorf("a failing command gave %v", err)
	}
	v.Parallel(4, nil, func(c view.Chunk[tally], cmd *registry.Commands) {
		for i := range c.Len() {
			cmd.Destroy(c.Entity(i))
		}
	})
	if w.Len() != 0 {
		t.Errorf("%d entities are left", w.Len())
	}
}

func TestWarmParallelAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	w := tallies(t, 1000)
	n := testing.AllocsPerRun(100, func() {
		view.Of[tally](w).Parallel(4, nil, func(c view.Chunk[tally], cmd *registry.Commands) {
			registry.DeferSet(cmd, c.Entity(0), tally{})
		})
	})
	if n != 0 {
		t.Errorf("%v allocations per loop", n)
	}
}
