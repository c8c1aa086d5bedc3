package inspect_test

import (
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

type (
	chain []chain
	moody int
	Odd   struct {
		Big     uint64
		NaN     mgl32.Vec2
		Lines   string
		Flipped string
		Long    []int
		Cycle   chain
		Mood    moody
		Squad   []registry.Entity
		Ranks   map[string]Target
		Pointer *int
		Armor   struct{ Front int }
		hidden  registry.Entity
	}
	Guarded struct {
		sync.Mutex
		Seen map[int]int
	}
)

func (*moody) UnmarshalText([]byte) error  { return nil }
func (moody) MarshalText() ([]byte, error) { panic("not today") }

func TestFieldsOfEveryKind(t *testing.T) {
	f := newFixture(t)
	e, friend, gone := f.w.Create(), f.w.CreateNamed("Friend"), f.w.Create()
	f.w.Destroy(gone)
	cycle := make(chain, 1)
	cycle[0] = cycle
	registry.Add(f.w, e, Odd{
		Big: math.MaxUint64, NaN: mgl32.Vec2{float32(math.NaN()), 1}, Lines: "a\nb", Flipped: "a\u202eb", Long: make([]int, 1e6),
		Cycle: cycle, Squad: []registry.Entity{friend, gone}, Ranks: map[string]Target{"b": {}, "a": {friend}}, Pointer: new(1), hidden: friend,
	})
	registry.Add(f.w, e, Body{Position: mgl32.Vec3{1, 2.5, 3}, Rotation: mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{0, 1, 0}), Kind: physics.Static})
	registry.Add(f.w, e, Burning{Left: 90 * time.Second})
	registry.Add(f.w, e, Target{})
	registry.Add(f.w, e, Guarded{})
	fields := f.start().fields(e)
	for _, want := range []struct {
		name, text string
		editable   bool
		refs       string
	}{
		{"Body.position", "1, 2.5, 3", true, ""},
		{"Body.rotation", "0, 90, 0", true, ""},
		{"Body.kind", "Static", true, ""},
		{"Burning.left", "1m30s", true, ""},
		{"Target.entity", "none", true, ""},
		{"Odd.big", "18446744073709551615", true, ""},
		{"Odd.naN", "(NaN, 1)", true, ""},
		{"Odd.lines", `"a\nb"`, false, ""},
		{"Odd.flipped", `"a\u202eb"`, false, ""},
		{"Odd.long", "0, … 999937 more]", false, ""},
		{"Odd.cycle", "[[… 1 more]]", false, ""},
		{"Odd.mood", "panic: not today", false, ""},
		{"Odd.squad", gone.String(), true, "Friend "},
		{"Odd.ranks", `{"a": (` + friend.String() + `), "b": (none)}`, false, "Friend"},
		{"Odd.pointer", "<*int>", false, ""},
		{"Odd.armor.front", "0", true, ""},
		{"Odd.hidden", friend.String(), false, "Friend"},
	} {
		if got := fields[want.name]; !strings.Contains(got.Text, want.text) || got.Editable != want.editable || names(got.Refs) != want.refs {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if refs := fields["Odd.squad"].Refs; len(refs) != 2 || refs[0].Dead || !refs[1].Dead {
		t.Errorf("the squad links to %+v", refs)
	}
	if choices := fields["Body.kind"].Choices; !slices.Contains(choices, "Kinematic") {
		t.Errorf("an enum offers %q", choices)
	}
	if _, read := fields["Guarded.seen"]; read {
		t.Error("a value with a lock was read")
	}
	f.expect(request("set", edit[Guarded](f, e, "seen", "")), http.StatusBadRequest, "has a lock")
}

func TestEditIsASet(t *testing.T) {
	f := newFixture(t)
	e := f.w.Create()
	registry.Add(f.w, e, Health{1, 2})
	registry.Add(f.w, e, Burning{})
	var hooked []Health
	registry.Type[Health](f.w).OnSet(func(_ registry.Entity, h *Health) { hooked = append(hooked, *h) })
	changes := 0
	must(t, f.s.Add(system.Spec{Name: "watch", Run: func(frame *system.Frame) error {
		changes += len(slices.Collect(system.Changed[Health](frame)))
		return nil
	}}))
	f.start()

	f.expect(request("set", edit[Health](f, e, "max", "lots")), http.StatusBadRequest, `"lots"`)
	f.expect(request("set", edit[Health](f, e, "mix", "1")), http.StatusBadRequest, `did you mean "max"`)
	f.expect(request("set", edit[Body](f, e, "asleep", "yes")), http.StatusBadRequest, "has no Body")
	f.expect(request("set", object{"entity": e, "type": 999}), http.StatusBadRequest, "no component type 999")
	call[any](f, "set", edit[Health](f, e, "max", " 1.5e2f "))
	call[any](f, "set", edit[Burning](f, e, "left", "2s"))
	f.runFor(2)
	f.do(func() {
		if !slices.Equal(hooked, []Health{{1, 150}}) || changes != 2 || registry.Get[Burning](f.w, e).Left != 2*time.Second {
			t.Errorf("the hook saw %v, and the system %d changes with the Add", hooked, changes)
		}
		f.w.Destroy(e)
	})
	f.expect(request("set", edit[Health](f, e, "max", "1")), http.StatusNotFound, "not alive")
	f.expect(request("entity?id="+e.String(), nil), http.StatusNotFound, "not alive")
}

func TestHookPanicGoesToThePage(t *testing.T) {
	f := newFixture(t)
	e := f.w.Create()
	registry.Add(f.w, e, Health{})
	registry.Type[Health](f.w).OnSet(func(registry.Entity, *Health) { panic("too\x1b strong") })
	f.start().expect(request("set", edit[Health](f, e, "max", "9")), http.StatusInternalServerError, `panic: too\x1b strong`)
	f.runFor(2) // which fails the test if Update does
}

func TestResources(t *testing.T) {
	f := newFixture(t)
	score := registry.SetResource(f.w, Score{3})
	call[any](f.start(), "set", edit[Score](f, registry.Entity{}, "points", "4"))
	if list := call[[]component](f, "resources", nil); len(list) != 1 || list[0].Fields[0].Text != "4" || score.Points != 4 {
		t.Errorf("got %+v", list)
	}
}

func TestRelationsAreLinks(t *testing.T) {
	f := newFixture(t)
	star, idol := f.w.CreateNamed("Star"), f.w.CreateNamed("Idol")
	likes := registry.RelationOf[Likes](f.w)
	must(t, likes.Link(star, idol, Likes{}))
	for range 50 {
		must(t, likes.Link(f.w.Create(), star, Likes{}))
	}
	links := call[details](f.start(), "entity?id="+star.String(), nil).Links
	if len(links) != 2 || names(links[0].Refs) != "Idol" || !links[1].Incoming || links[1].Count != 50 || len(links[1].Refs) != 32 {
		t.Errorf("got %+v", links)
	}
	if n := call[listing](f, "entities?count&query=Likes", nil).Total; n != 51 {
		t.Errorf("%d entities like something", n)
	}
}

func TestSpawnCopyDestroy(t *testing.T) {
	f := newFixture(t).start()
	f.expect(request("spawn", object{"name": "Tonk"}), http.StatusBadRequest, "Tonk")
	tank := call[row](f, "spawn", object{"name": "Tank"}).ID
	call[any](f, "set", edit[Health](f, tank, "current", "7"))

	copies := prefab.NewLibrary()
	files := call[[]struct{ Name, Text string }](f, "prefab?id="+tank.String(), nil)
	for _, file := range files {
		must(t, copies.Load(file.Name, strings.NewReader(file.Text)))
	}
	var twin registry.Entity
	f.do(func() {
		var err error
		twin, err = copies.Spawn(f.w, "Tank")
		if h := registry.Get[Health](f.w, twin); err != nil || *h != (Health{7, 80}) || f.w.Len() != 4 || files[0].Name != "Tank.prefab" {
			t.Errorf("the copy has %v, error %v, from %v", h, err, files)
		}
	})

	call[any](f, "destroy", object{"entity": tank})
	call[any](f, "destroy", object{"entity": twin, "deep": true})
	f.expect(request("destroy", object{"entity": twin}), http.StatusNotFound, "not alive")
	left := call[listing](f, "entities", nil).Rows
	if names(left) != "Turret" {
		t.Fatalf("left: %s", names(left))
	}
	f.do(func() {
		for range 300 {
			must(t, f.w.SetParent(f.w.Create(), left[0].ID))
		}
	})
	f.expect(request("prefab?id="+left[0].ID.String(), nil), http.StatusBadRequest, "limit of 256")
}

func TestTypesDefinedFromEntity(t *testing.T) {
	type (
		quarry    registry.Entity
		lookalike struct{ hi, lo uint64 }
		Hunter    struct {
			At, Nobody quarry
			Seen       map[quarry]bool
			key        lookalike
		}
	)
	f := newFixture(t)
	e, deer := f.w.Create(), f.w.CreateNamed("Deer")
	must(t, second(registry.Register[Hunter](f.w, "Hunter")))
	registry.Add(f.w, e, Hunter{At: quarry(deer), Seen: map[quarry]bool{quarry(deer): true}, key: lookalike{1, 2}})
	fields := f.start().fields(e)
	for name, want := range map[string][2]string{
		"Hunter.at": {deer.String(), "Deer"}, "Hunter.nobody": {"none", ""},
		"Hunter.seen": {"{" + deer.String() + ": true}", "Deer"}, "Hunter.key": {"()", ""},
	} {
		if got := fields[name]; got.Text != want[0] || names(got.Refs) != want[1] {
			t.Errorf("%s is %+v, want %q", name, got, want)
		}
	}
	call[any](f, "set", edit[Hunter](f, e, "nobody", e.String()))
	if got := f.fields(e)["Hunter.nobody"]; got.Text != e.String() || !got.Editable {
		t.Errorf("after an edit the field is %+v", got)
	}
}
