package system_test

import (
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func count(from, to int) []int {
	var s []int
	for i := from; i < to; i++ {
		s = append(s, i)
	}
	return s
}

func TestEachReaderSeesEachEventOnceWhateverItsRate(t *testing.T) {
	g := newGame(t, system.WithFixedStep(10*ms))
	q := system.EventsOf[int](g.Scheduler)
	sent, sending := 0, true
	g.add(system.Spec{Name: "send", Phase: system.AI, Run: do(func(*system.Frame) {
		if sending {
			system.EventsOf[int](g.Scheduler).Send(sent)
			sent++
		}
	})})
	specs := []system.Spec{
		{Name: "fixed", Phase: system.Physics},
		{Name: "earlier", Phase: system.Animation},
		{Name: "later", Phase: system.Render},
		{Name: "slow", Every: 700 * ms},
		{Name: "parallel", Reads: ids[Position](g.w)},
	}
	seen := make([][]int, len(specs))
	for i, spec := range specs {
		r := q.NewReader()
		spec.Run = do(func(*system.Frame) { seen[i] = slices.AppendSeq(seen[i], r.Read()) })
		g.add(spec)
	}
	for range 50 {
		for _, d := range []time.Duration{0, 0, 10 * ms, 30 * ms} {
			g.ok(g.Update(d))
		}
	}
	sending = false
	g.ok(g.Update(time.Second))
	for _, got := range seen {
		equal(t, got, count(0, 200))
	}
}

func TestReadWithBreakAndSend(t *testing.T) {
	q := system.EventsOf[int](newGame(t).Scheduler)
	q.Send(-1)
	r := q.NewReader()
	for i := range 16 {
		q.Send(i)
	}
	for range r.Read() {
		break
	}
	var got []int
	for v := range r.Read() {
		got = append(got, v)
		q.Send(v + 15)
	}
	equal(t, got, count(1, 16))
	equal(t, slices.Collect(r.Read()), count(16, 31))
	q.Send(0)
	r.Close()
	r.Close()
	equal(t, slices.Collect(r.Read()), nil)
}

func TestAStalledReaderMissesTheOldest(t *testing.T) {
	g := newGame(t)
	q := system.EventsOf[int](g.Scheduler)
	q.SetLimit(10)
	stalled, live := q.NewReader(), q.NewReader()
	for i := range 1000 {
		q.Send(i)
		g.ok(g.Update(ms))
		equal(t, slices.Collect(live.Read()), []int{i})
	}
	equal(t, []int{stalled.Missed(), live.Missed()}, []int{990, 0})
	equal(t, slices.Collect(stalled.Read()), count(990, 1000))
}

func TestABurstAboveTheLimitIsKept(t *testing.T) {
	g := newGame(t)
	q := system.EventsOf[int](g.Scheduler)
	q.SetLimit(0)
	r := q.NewReader()
	for i := range 1000 {
		q.Send(i)
	}
	for range 5 {
		g.ok(g.Update(0))
	}
	equal(t, slices.Collect(r.Read()), count(0, 1000))
}

func TestEventsAreReleased(t *testing.T) {
	type big = [64]byte
	for name, consume := range map[string]func(*system.Events[*big], *system.Reader[*big]) any{
		"read":    func(_ *system.Events[*big], r *system.Reader[*big]) any { _ = slices.Collect(r.Read()); return r },
		"closed":  func(_ *system.Events[*big], r *system.Reader[*big]) any { r.Close(); return r },
		"dropped": func(*system.Events[*big], *system.Reader[*big]) any { return nil },
		"stalled": func(q *system.Events[*big], r *system.Reader[*big]) any { q.SetLimit(1); return r },
	} {
		g := newGame(t)
		q := system.EventsOf[*big](g.Scheduler)
		r, event := q.NewReader(), new(big)
		watch := weak.Make(event)
		q.Send(event)
		held := consume(q, r)
		for range 2 {
			runtime.GC()
			g.ok(g.Update(ms))
			q.Send(nil)
		}
		runtime.GC()
		if watch.Value() != nil {
			t.Errorf("with a reader that is %s, the event is still held", name)
		}
		runtime.KeepAlive(held)
		runtime.KeepAlive(q)
	}
}

func TestSendTo(t *testing.T) {
	g := newGame(t)
	q := system.EventsOf[string](g.Scheduler)
	r := q.NewReader()
	a, b := g.w.Create(), g.w.Create()
	hear := func(who string) func(registry.Entity, string) {
		return func(_ registry.Entity, v string) { g.log = append(g.log, who+":"+v) }
	}
	q.Subscribe(a, hear("a1"))
	q.Subscribe(a, func(e registry.Entity, v string) {
		q.Subscribe(e, hear("late"))
		if v == "die" {
			g.w.Destroy(e)
		}
	})
	q.Subscribe(a, hear("a2"))
	cancel := q.Subscribe(b, hear("b"))
	q.SendTo(a, "hi")
	q.SendTo(a, "die")
	q.SendTo(a, "gone")
	q.SendTo(b, "hi")
	cancel()
	q.SendTo(b, "gone")
	equal(t, g.log, []string{"a1:hi", "a2:hi", "a1:die", "b:hi"})
	equal(t, slices.Collect(r.Read()), nil)
}

func TestASubscriptionIsReleasedWithItsEntity(t *testing.T) {
	g := newGame(t)
	q := system.EventsOf[int](g.Scheduler)
	e, state := g.w.Create(), new([64]byte)
	watch := weak.Make(state)
	q.Subscribe(e, func(registry.Entity, int) { state[0]++ })
	g.w.Destroy(e)
	runtime.GC()
	if watch.Value() != nil {
		t.Error("the subscriber is still held")
	}
	runtime.KeepAlive(g)
}

func TestEventsAllocateNothing(t *testing.T) {
	g := newGame(t)
	q := system.EventsOf[Score](g.Scheduler)
	r, e, sum := q.NewReader(), g.w.Create(), 0
	q.Subscribe(e, func(_ registry.Entity, v Score) { sum += v.Points })
	g.add(system.Spec{Name: "s", Run: do(func(f *system.Frame) {
		for v := range r.Read() {
			sum += v.Points
		}
		system.EventsOf[Score](g.Scheduler).Send(Score{1})
		q.SendTo(e, Score{1})
		q.DeferSend(f.Commands, Score{1})
		q.DeferSendTo(f.Commands, e, Score{1})
	})})
	g.ok(g.Update(ms))
	g.ok(g.Update(ms))
	equal(t, []int{sum}, []int{6})
	allocatesNothing(t, func() { g.ok(g.Update(ms)) })
}
