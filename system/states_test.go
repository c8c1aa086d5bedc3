package system_test

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type (
	screen  string
	weather int
)

// screens returns States whose entries and exits log +name and -name.
func (g *game) screens() *system.States[screen] {
	m := system.NewStates[screen](g.Scheduler, "title")
	for _, state := range []screen{"title", "play", "over"} {
		m.OnEnter(state, do(func(*system.Frame) { g.log = append(g.log, "+"+string(m.Current())) }))
		m.OnExit(state, do(func(*system.Frame) { g.log = append(g.log, "-"+string(m.Current())) }))
	}
	return m
}

func (g *game) saved() []byte {
	var file bytes.Buffer
	g.ok(save.Write(&file, g.w))
	return file.Bytes()
}

func (g *game) load(file []byte) { g.ok(save.ReadWith(bytes.NewReader(file), g.w, save.Replace())) }

func TestStatesChangeInOneOrder(t *testing.T) {
	g := newGame(t, system.WithChecks())
	m, sky := g.screens(), system.NewStates(g.Scheduler, weather(0))
	sky.OnEnter(1, do(func(*system.Frame) { g.log = append(g.log, "rain") }))
	g.add(system.Spec{Name: "move", If: m.In("play", "over"), Reads: ids[Health](g.w)})
	m.Set("over")
	g.expect(0, "+title -title +over move")
	m.Set("title")
	m.Set("over")
	g.expect(0, "move")
	m.OnEnter("play", do(func(*system.Frame) { m.Set("title"); sky.Set(1) }))
	m.Set("title")
	m.Set("play")
	g.SetPaused(true)
	g.expect(0, "-over +play")
	g.expect(0, "-play +title rain")
	g.expect(0, "")
	wraps(t, panicOf(func() { system.NewStates(g.Scheduler, weather(0)) }), registry.ErrExists)
	mentions(t, panicOf(func() { new(system.States[screen]).Set("") }), "NewStates")
}

func TestAStateEndsWhatItOwns(t *testing.T) {
	g := newGame(t)
	m := g.screens()
	own := func(state screen, name string) registry.Entity {
		e := g.w.CreateNamed(name)
		m.Own(state, e)
		return e
	}
	menu := own("title", "menu")
	g.ok(g.w.SetParent(g.w.CreateNamed("button"), menu))
	g.w.DisableDeep(g.w.Clone(menu))
	g.w.OnDispose(menu, func(registry.Entity) { own("title", "debris"); g.log = append(g.log, "disposed") })
	m.Own("over", own("title", "kept"))
	m.OnExit("title", do(func(*system.Frame) { own("title", "late"); own("play", "early") }))
	m.OnEnter("play", do(func(*system.Frame) { own("title", "stray"); own("play", "hero") }))
	m.Set("play")
	g.expect(0, "+title -title disposed +play")
	var names []string
	for _, name := range view.Of[registry.Name](g.w, view.IncludeDisabled()).All() {
		names = append(names, string(*name))
	}
	slices.Sort(names)
	equal(t, names, []string{"early", "hero", "kept"})
}

func TestAFailureDoesNotLeaveAChangeOfStateHalfDone(t *testing.T) {
	g, errExit := newGame(t), errors.New("stuck")
	m := g.screens()
	m.OnExit("title", func(*system.Frame) error { return errExit })
	m.OnEnter("play", func(*system.Frame) error { panic("no level") })
	m.Own("title", g.w.Create())
	m.Set("play")
	err := g.Update(0)
	wraps(t, err, errExit)
	mentions(t, err, "OnExit title")
	if m.Current() != "play" || g.w.Len() != 0 {
		t.Errorf("in %s with %d entities", m.Current(), g.w.Len())
	}
	g.expect(0, "")
}

func TestLoadingAndRestoringSetTheStateQuietly(t *testing.T) {
	g := newGame(t)
	older := g.saved()
	m := g.screens()
	m.PauseIn("over")
	g.add(system.Spec{Name: "move", Phase: system.Physics})
	m.Set("play")
	g.expect(0, "+title -title +play move")
	m.Own("play", g.w.Create())
	file := g.saved()
	m.Set("over")
	snapshot := g.Snapshot(nil)
	g.expect(0, "-play +over")
	g.ok(g.Restore(snapshot))
	g.expect(0, "-play +over")
	g.load(file)
	g.expect(0, "move")
	g.load(older)
	g.expect(0, "move")

	fresh := newGame(t)
	m = fresh.screens()
	m.OnExit("over", do(func(*system.Frame) { fresh.load(file) }))
	fresh.load(file)
	fresh.expect(0, "")
	m.Set("over")
	if fresh.expect(0, "-play +over"); fresh.w.Len() != 0 {
		t.Error("a loaded entity outlived its state")
	}
	m.Set("title")
	if fresh.expect(0, "-over"); m.Current() != "play" || fresh.w.Len() != 1 {
		t.Errorf("a load during a change left the state %s", m.Current())
	}

	type renamed string
	later := newGame(t)
	again := system.NewStates[renamed](later.Scheduler, "title")
	later.ok(again.Alias("system_test.screen"))
	later.load(file)
	equal(t, []renamed{again.Current()}, []renamed{"play"})
}

func TestSteadyStatesAllocateNothing(t *testing.T) {
	g := newGame(t, system.WithSeed(1))
	m, sum := g.screens(), 0
	m.PauseIn("over")
	registry.NewIndex(g.w, func(h *Health) int { return h.HP })
	g.add(system.Spec{Name: "roll", If: m.In("title"), Run: do(func(f *system.Frame) {
		sum += f.Random(1).IntN(6) + f.RandomFor(registry.Entity{}).IntN(6)
	})})
	posted := func(*registry.World) {}
	allocatesNothing(t, func() { g.Post(posted); g.ok(g.Update(ms)) })
}

func TestDroppingEvents(t *testing.T) {
	g := newGame(t)
	kept, dropped := system.EventsOf[int](g.Scheduler), system.EventsOf[string](g.Scheduler)
	dropped.ClearOnLoad()
	numbers, words := kept.NewReader(), dropped.NewReader()
	file := g.saved()
	kept.Send(1)
	dropped.Send("old")
	snapshot := g.Snapshot(nil)
	g.load(file)
	equal(t, slices.Collect(words.Read()), nil)
	dropped.Send("new")
	equal(t, slices.Collect(words.Read()), []string{"new"})
	equal(t, slices.Collect(numbers.Read()), []int{1})

	g.ok(g.Restore(snapshot))
	g.w.Create()
	g.ok(save.Read(bytes.NewReader(file), g.w)) // It only adds to the game.
	equal(t, slices.Collect(words.Read()), []string{"old"})
	kept.Send(2)
	for range numbers.Read() {
		g.ClearEvents()
		kept.Send(3)
	}
	equal(t, append(slices.Collect(numbers.Read()), numbers.Missed()), []int{3, 0})
}

func TestOnlyALoadOfTheStateEndsAChange(t *testing.T) {
	bare := newGame(t)
	bare.w.CreateNamed("level")
	level := bare.saved()
	g := newGame(t)
	m, sky := g.screens(), system.NewStates(g.Scheduler, weather(1))
	cloud, bird := g.w.Create(), g.w.Create()
	sky.Own(1, cloud)
	sky.Own(1, bird)
	sky.Disown(bird)
	g.expect(0, "+title")
	checkpoint, snapshot := g.saved(), g.w.Snapshot(nil)
	var onExit func()
	m.OnExit("title", do(func(*system.Frame) { onExit() }))

	for _, onExit = range []func(){func() { g.load(checkpoint) }, func() { g.ok(g.w.Restore(snapshot)) }} {
		m.Set("play")
		sky.Set(2)
		g.expect(0, "-title")
		g.expect(0, "")
		equal(t, []bool{m.Current() == "title", sky.Current() == 1, g.w.Alive(cloud)}, []bool{true, true, true})
	}
	sky.Set(2)
	g.expect(0, "")
	equal(t, []bool{g.w.Alive(cloud), g.w.Alive(bird)}, []bool{false, true})

	onExit = func() { g.load(level) }
	m.Set("play")
	g.expect(0, "-title +play")
	g.ok(g.w.Restore(snapshot))
	g.load(level)
	equal(t, []screen{m.Current()}, []screen{"title"})

	mentions(t, save.Read(bytes.NewReader(checkpoint), registry.NewWorld()), "system.NewStates")
}

func TestACopyIntoAnEmptyWorldKeepsEvents(t *testing.T) {
	g := newGame(t)
	q := system.EventsOf[int](g.Scheduler)
	q.ClearOnLoad()
	r := q.NewReader()
	q.Send(1)
	_, err := save.ReadCopy(bytes.NewReader(g.saved()), g.w)
	g.ok(err)
	equal(t, slices.Collect(r.Read()), []int{1})
}

func TestFramesAreSavedButNotHashed(t *testing.T) {
	start := func() *game {
		g := newGame(t, system.WithSeed(7), system.WithFixedStep(2*ms))
		g.add(system.Spec{Name: "think", Phase: system.AI, Run: do(func(f *system.Frame) { g.log = append(g.log, strconv.Itoa(int(f.Tick))) })})
		return g
	}
	fast, slow := start(), start()
	fast.expect(ms, "1")
	fast.expect(ms, "2")
	slow.expect(2*ms, "1")
	a, errA := save.Hash(fast.w)
	b, errB := save.Hash(slow.w)
	slow.ok(errors.Join(errA, errB))
	equal(t, []uint64{a}, []uint64{b})
	slow.load(fast.saved())
	slow.expect(ms, "3")
}

func TestAStateCanChangeBetweenSteps(t *testing.T) {
	g := newGame(t, system.WithFixedStep(ms))
	m, sky := g.screens(), system.NewStates(g.Scheduler, weather(0))
	m.ChangeEachStep()
	m.PauseIn("over")
	g.add(system.Spec{Name: "step", Phase: system.Physics, Run: do(func(f *system.Frame) {
		g.log = append(g.log, string(m.Current())+strconv.Itoa(int(sky.Current())))
		sky.Set(1)
		m.Set([]screen{"play", "play", "play", "over"}[f.Tick-1])
	})})
	g.expect(3*ms, "+title title0 -title +play play0 play0")
	g.expect(3*ms, "play1 -play +over")
}

func TestStatesMadeInAStepAreEnteredByTheNextUpdate(t *testing.T) {
	s := system.NewScheduler(registry.NewWorld(), system.WithFixedStep(time.Millisecond))
	entries := 0
	err := s.Add(system.Spec{Name: "make", Phase: system.Physics, Run: func(f *system.Frame) error {
		if f.Tick == 1 {
			system.NewStates(s, "first").OnEnter("first", func(*system.Frame) error { entries++; return nil })
		}
		return nil
	}})
	for want := range 2 {
		if err = errors.Join(err, s.Update(3*time.Millisecond)); err != nil || entries != want {
			t.Fatalf("Update %d: %d entries, %v", want+1, entries, err)
		}
	}
	if step, frame := s.Delta(system.Physics), s.Delta(system.AI); step != time.Millisecond || frame != 3*time.Millisecond {
		t.Errorf("Physics covers %v, and AI %v", step, frame)
	}
}
