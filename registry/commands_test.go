package registry_test

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
)

type (
	ammo  struct{ N int }
	squad struct {
		leader  registry.Entity
		Flanks  [2]registry.Entity
		Members []registry.Entity
		Reserve []squad
	}
	recruit struct {
		Ammo  ammo
		Squad squad
	}
)

func mustApply(t *testing.T, c *registry.Commands, w *registry.World) {
	t.Helper()
	if err := c.Apply(w); err != nil || c.Len() != 0 {
		t.Fatalf("Apply gave %v and left %d commands", err, c.Len())
	}
}

func TestCommandsApplyInOrder(t *testing.T) {
	for _, opts := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		w := registry.NewWorld()
		comp, err := registry.Register[ammo](w, "Ammo", opts...)
		if err != nil {
			t.Fatal(err)
		}
		var log []int
		comp.OnAdd(func(_ registry.Entity, a *ammo) { log = append(log, a.N) })
		comp.OnSet(func(_ registry.Entity, a *ammo) { log = append(log, 10*a.N) })
		comp.OnRemove(func(_ registry.Entity, a *ammo) { log = append(log, -a.N) })
		parent, child, e := w.Create(), w.Create(), w.Create()
		var c registry.Commands
		registry.DeferAdd(&c, e, ammo{1})
		registry.DeferSet(&c, e, ammo{2})
		registry.DeferRemove[ammo](&c, e)
		registry.DeferDiscard[ammo](&c, e)
		c.Do(func(*registry.World) error {
			registry.DeferSet(&c, child, ammo{5}) // joins the end of the line
			log = append(log, 0)
			return nil
		})
		registry.DeferSet(&c, e, ammo{3})
		c.SetParent(e, parent)
		c.SetParent(child, parent)
		c.SetParent(child, registry.Entity{})
		c.DestroyDeep(parent)
		if len(log) != 0 || c.Len() != 10 {
			t.Fatalf("before Apply: hooks saw %v, and %d commands wait", log, c.Len())
		}
		mustApply(t, &c, w)
		if want := []int{1, 20, -2, 0, 3, -3, 5}; !slices.Equal(log, want) || w.Len() != 1 {
			t.Errorf("hooks saw %v, want %v; %d entities", log, want, w.Len())
		}
	}
}

func TestCommandsSkipTheDead(t *testing.T) {
	w := registry.NewWorld()
	e, other := w.Create(), w.Create()
	var c registry.Commands
	c.Destroy(e)
	c.Destroy(e)
	c.DestroyDeep(e)
	registry.DeferAdd(&c, e, ammo{})
	registry.DeferSet(&c, e, ammo{})
	registry.DeferRemove[ammo](&c, e)
	registry.DeferMarkChanged[ammo](&c, e)
	c.SetParent(e, other)
	c.SetParent(other, e)
	mustApply(t, &c, w)
	if w.Len() != 1 || !w.Parent(other).IsZero() {
		t.Errorf("%d entities, and the parent is %v", w.Len(), w.Parent(other))
	}
}

func TestCommandsReportEveryFailureAndGoOn(t *testing.T) {
	w := registry.NewWorld(registry.WithMaxEntities(1))
	e := w.Create()
	registry.Add(w, e, ammo{1})
	var c registry.Commands
	registry.DeferAdd(&c, e, ammo{2})
	registry.DeferRemove[squad](&c, e)
	c.SetParent(e, e)
	registry.DeferAdd(&c, c.Create(), ammo{})
	registry.NewBundle[recruit](w).DeferSpawn(&c, recruit{})
	c.Do(func(*registry.World) error { return io.EOF })
	registry.DeferSet(&c, e, registry.Name("last"))
	err := c.Apply(w)
	for _, want := range []error{registry.ErrExists, registry.ErrMissing, registry.ErrCycle, registry.ErrFull, io.EOF} {
		if !errors.Is(err, want) {
			t.Fatalf("%v lacks %v", err, want)
		}
	}
	if first, _, _ := strings.Cut(err.Error(), "\n"); !strings.Contains(first, "ammo") || !strings.Contains(first, e.String()) {
		t.Errorf("%q does not name the type and the entity", first)
	}
	if registry.Get[ammo](w, e).N != 1 || w.Name(e) != "last" {
		t.Errorf("the entity has %v and the name %q", registry.Get[ammo](w, e), w.Name(e))
	}
}

func TestCommandsResolvePlaceholders(t *testing.T) {
	w := registry.NewWorld()
	old := w.Create()
	var c registry.Commands
	first := c.Create()
	second := registry.NewBundle[recruit](w).DeferSpawn(&c, recruit{Squad: squad{
		leader:  first,
		Flanks:  [2]registry.Entity{old, first},
		Members: []registry.Entity{first},
		Reserve: []squad{{leader: first}},
	}})
	c.SetParent(first, old)
	c.SetParent(second, first)
	registry.DeferSet(&c, old, squad{leader: second})
	mustApply(t, &c, w)

	spawned := registry.Get[squad](w, old).leader
	made, s := w.Parent(spawned), registry.Get[squad](w, spawned)
	if w.Parent(made) != old || s == nil {
		t.Fatal("the new entities are not linked")
	}
	if s.leader != made || s.Flanks != [2]registry.Entity{old, made} || s.Members[0] != made || s.Reserve[0].leader != made {
		t.Errorf("got %+v, want references to %v", *s, made)
	}

	c.Create()
	c.Destroy(first) // from an earlier Apply, so it names nothing
	mustApply(t, &c, w)
	if w.Alive(first) || w.Len() != 4 {
		t.Errorf("%d entities, want 4", w.Len())
	}
}

func TestCommandsAfterAPanicOrAReset(t *testing.T) {
	w := registry.NewWorld()
	var c registry.Commands
	c.Do(func(w *registry.World) error { panic(c.Apply(w)) })
	c.Create()
	func() {
		defer func() {
			if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "already being applied") {
				t.Errorf("recovered %v", err)
			}
		}()
		_ = c.Apply(w)
	}()
	mustApply(t, &c, w)

	value := new([64]byte)
	watch := weak.Make(value)
	registry.DeferSet(&c, c.Create(), value)
	c.Reset()
	runtime.GC()
	mustApply(t, &c, w)
	if w.Len() != 0 || watch.Value() != nil {
		t.Errorf("%d entities; the discarded value is %p", w.Len(), watch.Value())
	}
}

func TestWarmCommandsAllocateNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	w := registry.NewWorld()
	recruits, parent := registry.NewBundle[recruit](w), w.Create()
	var c registry.Commands
	n := testing.AllocsPerRun(100, func() {
		e := c.Create()
		c.SetParent(e, parent)
		registry.DeferAdd(&c, e, ammo{1})
		registry.DeferMarkChanged[ammo](&c, e)
		registry.DeferRemove[ammo](&c, e)
		c.Destroy(recruits.DeferSpawn(&c, recruit{Squad: squad{leader: e}}))
		c.Destroy(e)
		c.Do(func(*registry.World) error { return nil })
		mustApply(t, &c, w)
	})
	if n != 0 {
		t.Errorf("%v allocations per run", n)
	}
}

func TestPlaceholdersInTypesDefinedFromEntity(t *testing.T) {
	type (
		quarry registry.Entity
		chain  []chain
		hunter struct {
			At    quarry
			Trail chain
		}
	)
	w := registry.NewWorld()
	e, loop := w.Create(), make(chain, 1)
	loop[0] = loop
	var c registry.Commands
	registry.DeferSet(&c, e, hunter{quarry(c.Create()), loop})
	mustApply(t, &c, w)
	if at := registry.Entity(registry.Get[hunter](w, e).At); at == e || !w.Alive(at) {
		t.Errorf("the hunter aims at %v", at)
	}
}
