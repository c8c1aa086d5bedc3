package system_test

import (
	"fmt"
	"io"
	"testing"

	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func TestOnUpdateRunsAtTheStartOfLifecycle(t *testing.T) {
	g := newGame(t)
	g.add(system.Spec{Name: "audio", Phase: system.Audio})
	g.add(system.Spec{Name: "life", Phase: system.Gameplay, Priority: -1000})
	a, b := g.w.Create(), g.w.Create()
	g.OnUpdate(b, g.note("b"))
	cancel := g.OnUpdate(a, g.note("a1"))
	g.OnUpdate(a, g.note("a2"))
	g.OnUpdate(registry.Entity{}, g.note("nobody"))()
	g.expect(ms, "audio b a1 a2 life")
	cancel()
	cancel()
	g.w.Destroy(b)
	g.ok(g.w.CreateWithID(b))
	g.expect(ms, "audio a2 life")
	g.w.Reset()
	g.expect(ms, "audio life")
}

func TestOnUpdateEditedFromACallback(t *testing.T) {
	g := newGame(t)
	var doomed []registry.Entity
	for range 10 {
		doomed = append(doomed, g.w.Create())
	}
	g.OnUpdate(doomed[0], func(f *system.Frame, _ registry.Entity) {
		for _, e := range doomed {
			f.World.Destroy(e)
		}
		g.OnUpdate(f.World.Create(), g.note("new"))
	})
	for _, e := range doomed {
		g.OnUpdate(e, g.note("doomed"))
	}
	g.OnUpdate(g.w.Create(), g.note("survivor"))
	g.expect(ms, "survivor")
	g.expect(ms, "survivor new")
}

func TestOnUpdateAddedWhileItsEntityIsDestroyed(t *testing.T) {
	g := newGame(t)
	e := g.w.CreateNamed("e")
	g.w.OnDispose(e, func(registry.Entity) { g.OnUpdate(e, g.note("dispose")) })
	registry.Type[registry.Name](g.w).OnRemove(func(registry.Entity, *registry.Name) { g.OnUpdate(e, g.note("hook")) })
	g.w.Destroy(e)
	g.expect(ms, "")
}

func TestOnUpdatePanicNamesTheEntity(t *testing.T) {
	g := newGame(t)
	e := g.w.Create()
	cancel := g.OnUpdate(e, func(*system.Frame, registry.Entity) { panic(io.EOF) })
	err := g.Update(ms)
	mentions(t, err, "OnUpdate", e.String())
	wraps(t, err, io.EOF)
	cancel()
	g.expect(ms, "")
}

func TestCallbacksFollowWorldRestore(t *testing.T) {
	type entry struct {
		entity registry.Entity
		word   string
	}
	rapid.Check(t, func(rt *rapid.T) {
		g := newGame(t)
		q := system.EventsOf[int](g.Scheduler)
		entities := []registry.Entity{g.w.Create()}
		var model []entry
		var cancels []func()
		var restores []func()
		keep := func(ok func(entry) bool) {
			var kept []entry
			for _, en := range model {
				if ok(en) {
					kept = append(kept, en)
				}
			}
			model = kept
		}
		callOne := func(fs *[]func()) func(*rapid.T) {
			return func(rt *rapid.T) {
				if len(*fs) > 0 {
					(*fs)[rapid.IntRange(0, len(*fs)-1).Draw(rt, "index")]()
				}
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"create": func(*rapid.T) { entities = append(entities, g.w.Create()) },
			"destroy": func(rt *rapid.T) {
				e := rapid.SampledFrom(entities).Draw(rt, "entity")
				g.w.Destroy(e)
				keep(func(en entry) bool { return en.entity != e })
			},
			"add": func(rt *rapid.T) {
				e, word := rapid.SampledFrom(entities).Draw(rt, "entity"), fmt.Sprint(len(cancels))
				stop := g.OnUpdate(e, g.note(word))
				unsubscribe := q.Subscribe(e, func(registry.Entity, int) { g.log = append(g.log, word) })
				cancels = append(cancels, func() {
					stop()
					unsubscribe()
					keep(func(en entry) bool { return en.word != word })
				})
				if g.w.Alive(e) {
					model = append(model[:len(model):len(model)], entry{e, word})
				}
			},
			"cancel": callOne(&cancels),
			"snapshot": func(*rapid.T) {
				snap, then := g.w.Snapshot(nil), model
				restores = append(restores, func() { g.ok(g.w.Restore(snap)); model = then })
			},
			"restore": callOne(&restores),
			"": func(rt *rapid.T) {
				var want []string
				g.log = nil
				g.ok(g.Update(ms))
				for _, en := range model {
					want = append(want, en.word)
				}
				for _, e := range entities {
					q.SendTo(e, 0)
					for _, en := range model {
						if en.entity == e {
							want = append(want, en.word)
						}
					}
				}
				if fmt.Sprint(g.log) != fmt.Sprint(want) {
					rt.Fatalf("called %v, want %v", g.log, want)
				}
			},
		})
	})
}
