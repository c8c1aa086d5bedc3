package inspect_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// addClock returns an entity whose Health.Current counts the frames.
func addClock(f *fixture) registry.Entity {
	e := f.w.CreateNamed("Clock")
	registry.Add(f.w, e, Health{})
	must(f.t, f.s.Add(system.Spec{Name: "count", Run: func(*system.Frame) error {
		registry.Get[Health](f.w, e).Current++
		return nil
	}}))
	return e
}

// step plays one frame of a paused game.
func (f *fixture) step() {
	f.t.Helper()
	f.runFor(1)
	f.do(f.s.Step)
	f.runFor(1)
}

func TestReplayFromARewindRepeats(t *testing.T) {
	f := newFixture(t, inspect.WithHistory(64<<20))
	addClock(f)
	must(t, f.s.Add(system.Spec{Name: "breed", Run: func(*system.Frame) error { return second(f.lib.Spawn(f.w, "Tank")) }}))
	f.s.SetPaused(true)
	hashes := []uint64{f.start().hash()}
	for range 12 {
		f.step()
		hashes = append(hashes, f.hash())
	}
	at := func(frame, last uint64) {
		t.Helper()
		if s := f.status(); s.Frame != frame || s.History.Last != last || !s.Paused || f.hash() != hashes[frame] {
			t.Fatalf("want the World of frame %d of %d, got %+v with %+v", frame, last, s, s.History)
		}
	}
	for _, frame := range []uint64{3, 0, 12, 7, 4} {
		f.post("rewind", object{"frame": frame})
		at(frame, 12)
	}
	for frame := uint64(5); frame <= 12; frame++ {
		f.step()
		at(frame, frame)
	}
	f.refuses("rewind", object{"frame": 13}, "the history has 0 to 12")
	f.refuses("rewind", object{}, `needs a "frame"`)
}

func TestEditsRewindWithTheirFrames(t *testing.T) {
	f := newFixture(t, inspect.WithHistory(64<<20))
	clock := addClock(f)
	f.s.SetPaused(true)
	f.start().step()
	f.post("set", object{"entity": clock, "type": "Health", "field": "max", "text": "9"})
	f.step()
	f.step()
	for frame, want := range []string{"0", "9", "9"} {
		f.post("rewind", object{"frame": frame})
		if got, undo := f.fields(clock)["Health.max"].Text, f.status().Undo; got != want || (undo == "") != (frame == 0) {
			t.Errorf("in frame %d max is %s, and the last edit is %q", frame, got, undo)
		}
	}
	f.post("undo", object{})
	if h := f.status().History; h.Last != 2 || f.fields(clock)["Health.max"].Text != "0" {
		t.Errorf("after an undo in frame 2 the history is %+v", h)
	}
}

func TestAFrameIsSeenBeforeItsChangeOfState(t *testing.T) {
	f := newFixture(t, inspect.WithHistory(64<<20))
	screens, logo := addScreens(f), f.w.CreateNamed("Logo")
	screens.Own(title, logo)
	must(t, f.s.Add(system.Spec{Name: "start", Run: func(*system.Frame) error { screens.Set(playing); return nil }}))
	f.s.SetPaused(true)
	f.start()
	for _, c := range []struct {
		route string
		want  string
	}{{"step", "Logo"}, {"step", "Hero"}, {"rewind", "Logo"}, {"state", "Hero"}, {"rewind", "Hero"}} {
		f.post(c.route, object{"frame": 1, "name": "screen", "text": "Playing"})
		f.runFor(3)
		if got := names(call[listing](f, "entities", nil).Rows); got != c.want {
			t.Fatalf("after %s the World has %q, want %q", c.route, got, c.want)
		}
	}
}

func TestRewindKeepsSwitchesAndWhatChangedInAPause(t *testing.T) {
	f := newFixture(t, inspect.WithHistory(64<<20))
	f.s.SetPaused(true)
	f.start().post("step", object{})
	f.runFor(2)
	f.do(func() { f.w.CreateNamed("Late") })
	f.post("step", object{})
	f.post("enable", object{"name": "tick", "on": false})
	f.post("rewind", object{"frame": 1})
	f.until("both hold", func() bool { return f.w.Len() == 1 && !f.s.Systems()[0].Enabled })
}

func TestValuesWithLocksAreNotCopied(t *testing.T) {
	type Tally struct {
		mu     sync.Mutex
		Counts map[int]int
	}
	f := newFixture(t, inspect.WithHistory(64<<20))
	tally := registry.SetResource(f.w, Tally{Counts: map[int]int{}})
	var writing sync.WaitGroup
	t.Cleanup(writing.Wait)
	writing.Go(func() {
		for i := 0; t.Context().Err() == nil; i++ {
			tally.mu.Lock()
			tally.Counts[i%1000]++
			tally.mu.Unlock()
			runtime.Gosched()
		}
	})
	f.start().runFor(50)
	f.expect(request("save", nil), http.StatusOK, "")
	f.post("rewind", object{"frame": 1})
	f.until("the resource is still there", func() bool { return registry.Resource[Tally](f.w) == tally })

	const refusal = "has a lock, so it cannot be copied"
	f.do(func() { must(t, registry.RegisterResource[Tally](f.w, "Tally")) })
	f.refuses("save", nil, "Tally "+refusal)
	f.do(func() { registry.Add(f.w, f.w.Create(), struct{ Hits atomic.Int32 }{}) })
	f.refuses("rewind", object{"frame": 2}, refusal)
}

func TestHistoryGrowsAgainAfterASpike(t *testing.T) {
	f := newFixture(t, inspect.WithHistory(16<<20))
	rocks := addRocks(f.w, 20_000)
	for frame := range 250 {
		if f.update(); frame == 49 {
			for _, e := range rocks {
				f.w.Destroy(e)
			}
			f.w.Shrink()
		}
	}
	if h := f.start().status().History; h.First > 100 {
		t.Errorf("got %+v", h)
	}
}

func liveHeap() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestHistoryStaysNearItsLimit(t *testing.T) {
	const limit = 16 << 20
	for name, fill := range map[string]func(*fixture, registry.Entity){
		"tables": func(f *fixture, e registry.Entity) { registry.Add(f.w, e, Body{}) },
		"sparse": func(f *fixture, e registry.Entity) { registry.Add(f.w, e, Burning{}) },
		"slices": func(f *fixture, e registry.Entity) { registry.Add(f.w, e, Bag{make([]string, 20)}) },
		"maps":   func(f *fixture, e registry.Entity) { registry.Add(f.w, e, struct{ M map[int]int }{map[int]int{1: 2}}) },
		"links": func(f *fixture, e registry.Entity) {
			must(t, registry.RelationOf[Score](f.w).Link(e, f.w.Create(), Score{}))
		},
		"trees": func(f *fixture, e registry.Entity) { must(t, second(f.lib.SpawnWith(f.w, "Tank", e))) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, inspect.WithHistory(limit))
			for range 1500 {
				fill(f, f.w.Create())
			}
			before := liveHeap()
			for range 250 {
				f.update()
			}
			used, h := liveHeap()-before, f.start().status().History
			t.Logf("%.2f of the limit, for %d frames", float64(used)/limit, h.Last-h.First+1)
			if h.First == 0 || h.Bytes > limit || used > limit*5/4 || used < limit/2 {
				t.Errorf("the heap grew by %d, with %+v", used, h)
			}
		})
	}
}

func TestHistoryTooSmallForOneFrameSaysSo(t *testing.T) {
	f := newFixture(t, inspect.WithHistory(100))
	addRocks(f.w, 100)
	const want = "over the limit of 100"
	if h := f.start().status().History; !strings.Contains(h.Problem, want) || h.Bytes != 0 {
		t.Errorf("got %+v", h)
	}
	f.refuses("rewind", object{"frame": 1}, want)
}

func TestStatusHasTheLatestFailure(t *testing.T) {
	f := newFixture(t)
	must(t, f.s.Add(system.Spec{Name: "reactor", Phase: system.Render, Run: func(*system.Frame) error {
		if f.ticks == 2 || f.ticks == 4 {
			return fmt.Errorf("tick %d: %w", f.ticks, errPlanned)
		}
		return nil
	}}))
	f.start().runFor(6)
	if got := f.status().Failure; got.Count != 2 || got.Frame != 4 || !strings.Contains(got.Text, "tick 4") {
		t.Errorf("got %+v", got)
	}
}
