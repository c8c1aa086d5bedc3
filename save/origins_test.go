package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// levelLibrary returns some prefabs in which every number is n.
func levelLibrary(n int) *prefab.Library {
	lib := prefab.NewLibrary(prefab.LiveChildren(), prefab.WithLogger(slog.New(slog.DiscardHandler)))
	must(lib.Reload(map[string][]byte{
		"level": fmt.Appendf(nil, "name = Level\ncomponent = Position: %d / %[1]d / %[1]d\nchild = Door\nchild = Door: Name.p0=Back / +Frozen / Refs.one=@Door\nlink = Likes: @Back -> @ / %[1]d", n),
		"door":  fmt.Appendf(nil, "name = Door\ncomponent = Refs\ncomponent = Padded: big=%d", n),
	}))
	return lib
}

// levelWorld is what testdata/origins.save holds, ids aside: a level from version
// 1 of its files, whose Z is overridden, and whose Y the game has changed.
func levelWorld() *registry.World {
	w := newWorld(mixed)
	registry.Get[Position](w, must(levelLibrary(1).Spawn(w, "Level", prefab.Overrides{"Position.z": "1"}))).Y = 5
	return w
}

func TestASaveWithOriginsOpensAndReattaches(t *testing.T) {
	for _, file := range [][]byte{must(os.ReadFile("testdata/origins.save")), saved(levelWorld())} {
		w := loaded(file, newWorld(mixed))
		wantSame(t, "a second save", string(saved(w)), string(file))
		level := w.Find(registry.Entity{}, "Level")
		back := w.Find(level, "Back")
		ok(levelLibrary(2).Reattach(w))
		got := fmt.Sprint(prefab.Of(w, back), *registry.Get[Position](w, level), registry.Get[Padded](w, back).Big,
			*registry.RelationOf[Likes](w).Get(back, level), registry.Get[Refs](w, back).One == w.Find(level, "Door"), w.Len())
		wantSame(t, "the level", got, "Door{2 5 1} 2 {2} true 3")
	}
}

func TestOriginsAreInNoHashAndNeedNoType(t *testing.T) {
	w := levelWorld()
	level := w.Find(registry.Entity{}, "Level")
	hash := must(save.Hash(w))
	plain := newWorld(mixed, registry.WithSeed(2))
	ok(w.MoveTo(plain, level))
	if must(save.Hash(plain)) != hash || prefab.Of(plain, level) != "Level" {
		t.Error("the moved level differs")
	}

	// Only its origin still knows of these.
	registry.Remove[Position](plain, level)
	registry.RelationOf[Likes](plain).Unlink(plain.Find(level, "Back"), level)
	older := registry.NewWorld()
	ok(errors.Join(registry.Define[Refs](older, "Refs"), registry.Define[Padded](older, "Padded"), registry.Define[Frozen](older, "Frozen")))
	var log strings.Builder
	ok(save.ReadWith(bytes.NewReader(saved(plain)), older, save.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))))
	wantSame(t, "the log", log.String(), "")
}

func TestReattachRestoresWhatASaveLeavesOut(t *testing.T) {
	w := levelWorld()
	save.Transient(w, registry.Type[Position](w).ID())
	w = loaded(saved(w), newWorld(mixed))
	ok(levelLibrary(1).Reattach(w))
	wantSame(t, "Position", fmt.Sprint(registry.Get[Position](w, w.Find(registry.Entity{}, "Level"))), "&{1 1 1}")
}

func TestOriginsTakeLittleRoom(t *testing.T) {
	size := func(opts ...prefab.Option) int {
		w, lib := newWorld(inTables), prefab.NewLibrary(opts...)
		ok(lib.Load("a", strings.NewReader("name = A\ncomponent = Position\ncomponent = Padded")))
		for i := range 1000 {
			must(lib.Spawn(w, "A", prefab.Overrides{"Position.x": fmt.Sprint(i % 2)}))
		}
		return len(saved(w))
	}
	if extra := size(prefab.LiveInstances()) - size(); extra > 40*1000 {
		t.Errorf("%d further bytes for 1,000 entities", extra)
	}
}

func TestAPlayerEntersASeededWorldAfterARestart(t *testing.T) {
	start := func() (w *registry.World, town registry.Entity) {
		w = newWorld(mixed)
		ok(registry.DefineRelation[Owns](w, "Owns", registry.Cascade()))
		return w, w.CreateNamed("town")
	}
	w, town := start()
	player, hat, sword := w.CreateNamed("player"), w.CreateNamed("hat"), w.CreateNamed("sword")
	ok(errors.Join(w.SetParent(hat, player), registry.RelationOf[Owns](w).Link(sword, player, Owns{})))
	registry.Add(w, hat, Refs{Many: []registry.Entity{player, sword, town}})
	owned := slices.Collect(save.Owned(w, player))
	wantSame(t, "Owned", fmt.Sprint(owned, slices.Collect(save.Owned(w, registry.Entity{}))), fmt.Sprint([]registry.Entity{player, hat, sword}, []registry.Entity{}))
	var file bytes.Buffer
	ok(save.WriteEntities(&file, w, save.Owned(w, player)))

	w, _ = start()
	rat := w.CreateNamed("rat")
	var got save.Copy
	wantError(t, load(file.Bytes(), w, save.WithResult(&got)), registry.ErrExists, "FreshIfTaken")
	ok(load(file.Bytes(), w, save.FreshIfTaken(), save.WithResult(&got)))
	now := got.IDs[player]
	wantSame(t, "the player", fmt.Sprint(w.Name(rat), w.Name(now), len(got.Entities), len(got.Roots), got.IDs[hat], w.Parent(hat), registry.Get[Refs](w, hat).Many),
		fmt.Sprint("rat", "player", 3, 2, hat, now, []registry.Entity{now, sword, town}))
	if fresh := w.Create(); slices.Contains(got.Entities, fresh) || !w.DestroyDeep(now) || w.Len() != 3 {
		t.Errorf("%d entities are left", w.Len())
	}
}

func TestReplaceCanKeepNewerResources(t *testing.T) {
	old := saved(newWorld(inTables))
	for i, opt := range []func(*registry.World) save.Option{
		func(w *registry.World) save.Option { return save.KeepResources(registry.Type[Position](w).ID()) },
		func(w *registry.World) save.Option { return save.KeepResources(registry.Type[Score](w).ID()) },
		func(*registry.World) save.Option { return save.KeepResources() },
	} {
		w := newWorld(inTables)
		registry.SetResource(w, Score{Points: 1})
		ok(load(old, w, save.Replace(), opt(w)))
		if kept := registry.Resource[Score](w) != nil; kept != (i > 0) {
			t.Errorf("option %d: kept is %v", i, kept)
		}
	}
}

func TestATypeThatChangedItsRoleGetsAWarning(t *testing.T) {
	component, _ := savedAs(Position{})
	asResource := func() *registry.World {
		w := registry.NewWorld()
		ok(registry.RegisterResource[Position](w, "Thing"))
		return w
	}
	w := asResource()
	registry.SetResource(w, Position{})
	for _, c := range []struct {
		file []byte
		w    *registry.World
		want int
	}{{component, asResource(), 1}, {saved(w), worldOf[Position](), 1}, {component, worldOf[Position](), 0}, {saved(w), asResource(), 0}} {
		var log strings.Builder
		ok(load(c.file, c.w, save.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))))
		if strings.Count(log.String(), "type=Thing") != c.want {
			t.Errorf("want %d warnings, got %q", c.want, &log)
		}
	}
}

func TestCheckFindsTypesBeforeTheyAreUsed(t *testing.T) {
	type script struct{ Run func() }
	w := newWorld(mixed)
	ok(save.Check(w))
	scripts := must(registry.Register[script](w, "Script"))
	registry.Add(w, w.Create(), 7)
	ok(save.Migrate(w, "Position", 1, func(int, *string) error { return nil }))
	wantError(t, save.Check(w), save.ErrUnsupported, "Script", "Run", "int", "no name", "migration from version 1 gives a string")
	save.Transient(w, scripts.ID(), registry.Type[int](w).ID(), registry.Type[Position](w).ID())
	ok(save.Check(w))
}
