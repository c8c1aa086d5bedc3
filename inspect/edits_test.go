package inspect_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

type (
	Bag   struct{ Items []string }
	Rides struct{ Seat int }
	Part  struct{}
)

// describe returns all that a client can see of some entities, but for the order of links.
func describe(f *fixture, entities []registry.Entity) (lines []string) {
	for _, e := range entities {
		var alive bool
		if f.do(func() { alive = f.w.Alive(e) }); !alive {
			continue
		}
		d := call[object](f, "entity?id="+e.String(), nil)
		lists, _ := d["links"].([]any)
		for _, l := range lists {
			refs, _ := l.(object)["refs"].([]any)
			slices.SortFunc(refs, func(a, b any) int { return bytes.Compare(fmt.Append(nil, a), fmt.Append(nil, b)) })
		}
		lines = append(lines, fmt.Sprintln(d))
	}
	return lines
}

func TestUndoRetracesRandomEdits(t *testing.T) {
	for seed := range uint64(3) {
		f, r := newFixture(t), rand.New(rand.NewPCG(seed, 0))
		must(t, registry.Define[Bag](f.w, "Bag", registry.Require[Health]()),
			registry.DefineRelation[Rides](f.w, "Rides", registry.Exclusive()), registry.DefineRelation[Part](f.w, "Part", registry.Cascade()),
			registry.DefineRelation[Score](f.w, "Owes"))
		known := addRocks(f.w, 4)
		f.start()
		one := func(list ...string) string { return list[r.IntN(len(list))] }
		var states [][]string
		for len(states) < 50 {
			route := one("set", "add", "add", "remove", "revert", "link", "link", "link", "unlink", "create", "spawn", "clone", "reparent", "reparent", "destroy", "enable")
			e, other := known[r.IntN(len(known))], known[r.IntN(len(known))]
			body := object{"entity": e, "name": "Tank", "deep": r.IntN(2) == 0, "on": r.IntN(2) == 0, "parent": other, "type": one("Health", "Bag", "Burning")}
			switch route {
			case "set":
				body["type"], body["field"], body["text"] = "Health", "max", fmt.Sprint(r.Int32())
			case "link", "unlink":
				body["type"], body["target"] = one("Rides", "Part", "Owes"), other
			}
			before := describe(f, known)
			reply := serve(f.in, request(route, body))
			if reply.Code == http.StatusInternalServerError {
				t.Fatalf("seed %d: %s %v: %s", seed, route, body, reply.Body)
			}
			f.do(func() {
				for e := range view.Everything(f.w).IncludeDisabled().Entities() {
					if !slices.Contains(known, e) {
						known = append(known, e)
					}
				}
			})
			if changed := !slices.Equal(before, describe(f, known)); changed && reply.Code != http.StatusOK {
				t.Fatalf("seed %d: %s %v changed the World, and said %s", seed, route, body, reply.Body)
			} else if changed {
				states = append(states, before)
			}
		}
		for i, want := range slices.Backward(states) {
			undone := call[struct{ Undone string }](f, "undo", object{}).Undone
			if got := describe(f, known); !slices.Equal(got, want) {
				t.Fatalf("seed %d: undoing edit %d, %s, left\n%s\nwant\n%s", seed, i, undone, got, want)
			}
		}
		f.refuses("undo", object{}, "nothing to undo")
	}
}

func TestUndoKeepsWhatTheGameDidSince(t *testing.T) {
	f := newFixture(t)
	e := addRocks(f.w, 1)[0]
	f.start()
	f.post("set", object{"entity": e, "type": "Health", "field": "max", "text": "9"})
	f.do(func() { registry.Get[Health](f.w, e).Current = 5 })
	f.post("undo", object{})
	f.until("only max is back", func() bool { return *registry.Get[Health](f.w, e) == Health{5, 2} })

	made := f.post("create", object{"name": "Flag"})
	f.post("remove", object{"entity": e, "type": "Health"})
	f.do(func() { f.w.Destroy(e) })
	f.expect(request("undo", object{}), http.StatusConflict, `cannot undo "remove Health from Rock 1"`)
	f.post("undo", object{})
	f.until("the edit before it is undone", func() bool { return !f.w.Alive(made) })
}

func TestUndoTakesNothingOfTheGames(t *testing.T) {
	f := newFixture(t)
	rides, err := registry.RegisterRelation[Rides](f.w, "Rides", registry.Exclusive())
	rocks := addRocks(f.w, 3)
	must(t, err, rides.Link(rocks[0], rocks[1], Rides{}))
	tank := f.start().post("spawn", object{"name": "Tank"})
	f.post("remove", object{"entity": rocks[0], "type": "Health"})
	f.post("unlink", object{"entity": rocks[0], "target": rocks[1], "type": "Rides"})
	f.do(func() {
		registry.Add(f.w, rocks[0], Health{99, 99})
		must(t, f.w.SetParent(rocks[2], tank), rides.Link(rocks[0], rocks[2], Rides{}))
	})
	f.expect(request("undo", object{}), http.StatusConflict, "has been given another Rides")
	f.expect(request("undo", object{}), http.StatusConflict, "has been given another Health")
	f.post("undo", object{})
	f.until("only the tank has gone", func() bool {
		return f.w.Len() == 3 && rides.Has(rocks[0], rocks[2]) && registry.Get[Health](f.w, rocks[0]).Max == 99
	})
}

func TestEditsEndWithTheirWorld(t *testing.T) {
	f := newFixture(t)
	snapshot := f.s.Snapshot(nil)
	f.start()
	for _, restart := range []func(){func() { must(t, f.s.Restore(snapshot)) }, f.w.Reset} {
		f.post("create", object{})
		f.do(restart)
		f.refuses("undo", object{}, "nothing to undo")
	}
}

func TestUndoOfAnInterruptedDestroy(t *testing.T) {
	f := newFixture(t)
	rocks := addRocks(f.w, 3)
	must(t, f.w.SetParent(rocks[1], rocks[0]), f.w.SetParent(rocks[2], rocks[0]))
	registry.Type[Health](f.w).OnRemove(func(e registry.Entity, _ *Health) {
		if e == rocks[0] {
			panic("the last one")
		}
	})
	before := f.start().hash()
	f.expect(request("destroy", object{"entity": rocks[0], "deep": true}), http.StatusInternalServerError, "the last one")
	if f.post("undo", object{}); f.hash() != before {
		t.Error("the World is not as it was")
	}
}

func TestUndoOfACascadeKeepsTheOrderOfChildren(t *testing.T) {
	f, r := newFixture(t), rand.New(rand.NewPCG(1, 2))
	part, err := registry.RegisterRelation[Part](f.w, "Part", registry.Cascade())
	must(t, err)
	parent, owner, children := f.w.Create(), f.w.Create(), addRocks(f.w, 6000)
	for _, child := range children {
		must(t, f.w.SetParent(child, parent))
	}
	for _, i := range r.Perm(len(children))[:4000] {
		must(t, part.Link(children[i], owner, Part{}))
	}
	f.start().post("destroy", object{"entity": owner})
	f.post("undo", object{})
	f.until("they are in order", func() bool { return slices.Equal(slices.Collect(f.w.Children(parent)), children) })
}

func TestUndoHasALimit(t *testing.T) {
	f := newFixture(t).start()
	for range 103 {
		f.post("create", object{})
	}
	for f.status().Undo != "" {
		f.post("undo", object{})
	}
	if n := len(call[listing](f, "entities", nil).Rows); n != 3 {
		t.Errorf("%d entities are left, want 3", n)
	}
}

func TestBadEditsNameTheirCauseAndChangeNothing(t *testing.T) {
	f := newFixture(t)
	must(t, registry.DefineRelation[Likes](f.w, "Likes"))
	rocks := addRocks(f.w, 2)
	a, b := rocks[0], rocks[1]
	must(t, f.w.SetParent(b, a))
	f.start()
	before := f.hash()
	f.refuses("add", object{"entity": a, "type": "Health"}, "Rock 1 has Health already")
	f.refuses("add", object{"entity": a, "type": "Helth"}, `did you mean "Health"?`)
	f.refuses("add", object{"entity": a, "type": "Likes"}, `unknown component "Likes"`)
	f.refuses("add", object{"entity": a}, `needs a "type"`)
	f.refuses("add", object{"entity": "bob", "type": "Body"}, `"bob" is not a UUID`)
	f.refuses("remove", object{"entity": a, "type": "Body"}, "Rock 1 has no Body")
	f.refuses("unlink", object{"entity": a, "target": b, "type": "Likes"}, "Rock 1 has no Likes link to Rock 2")
	f.refuses("reparent", object{"entity": a, "parent": b}, "its own descendant")
	f.refuses("reparent", object{"entity": b}, `needs a "parent"`)
	f.refuses("revert", object{"entity": a, "type": "Health"}, "prefab.LiveInstances")
	f.refuses("destroy", object{"entity": a, "deep": "yes"}, `"deep" cannot be a string`)
	f.refuses("set", object{"entity": a, "type": "Name", "field": "p0", "value": "Boss"}, `unknown key "value"`)
	f.refuses("pause", object{"paused": true}, `unknown key "paused"`)
	f.refuses("clone", object{"entity": a, "depp": true}, `did you mean "deep"?`)
	f.refuses("enable", object{"entity": a}, `needs "on"`)
	f.post("pause", object{"on": false, "note": "a released route takes further keys"})
	f.refuses("rewind", object{"frame": 0}, "inspect.WithHistory")
	f.expect(request("destroy", object{"entity": a, "deadline": f.status().Now - 1}), http.StatusGatewayTimeout, "nothing was done")
	if f.hash() != before || f.status().Undo != "" {
		t.Error("a refused edit left a trace")
	}
}

func TestEntityIsComparedWithItsPrefab(t *testing.T) {
	f := newFixture(t).start()
	tank := f.post("spawn", object{"name": "Tank"})
	f.post("set", object{"entity": tank, "type": "Health", "field": "max", "text": "9"})
	f.post("add", object{"entity": tank, "type": "Burning"})
	if all := f.fields(tank); all["Health.current"].Prefab != nil || all["Health.max"].Prefab == nil || *all["Health.max"].Prefab != "80" {
		t.Errorf("only max differs, from 80, but the fields are %+v", all)
	}
	f.post("remove", object{"entity": tank, "type": "Health"})
	d := call[details](f, "entity?id="+tank.String(), nil)
	if d.Prefab.Name != "Tank" || len(d.Prefab.Removed) != 1 || d.Prefab.Removed[0].Name != "Health" || names(d.ChildRefs) != "Turret" {
		t.Errorf("got %+v", d)
	}
	for _, c := range d.Components {
		if c.Added != (c.Name == "Burning") {
			t.Errorf("%s: added is %v", c.Name, c.Added)
		}
	}
}

func TestDownloadIsASave(t *testing.T) {
	f, other := newFixture(t, inspect.ReadOnly()), newFixture(t)
	must(t, second(f.lib.Spawn(f.w, "Tank")))
	reply := serve(f.start().in, request("save", nil))
	must(t, save.Read(reply.Body, other.w))
	if other.w.Len() != 2 || other.hash() != f.hash() {
		t.Errorf("the save gave another World, of %d entities", other.w.Len())
	}
}
