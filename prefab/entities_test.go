package prefab_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

type (
	quarry    registry.Entity
	lookalike struct{ hi, lo uint64 }
	wound     struct {
		registry.Entity
		Damage int
	}
	scratch struct{ Frames int }
	hunter  struct {
		At      quarry
		Others  []quarry
		Last    wound
		Wounds  []wound
		Key     lookalike
		scratch `save:"-"`
	}
)

// hunt returns a World that knows the types above, and a strict library.
func hunt(t *testing.T, opts ...prefab.Option) (*registry.World, *prefab.Library) {
	w := registry.NewWorld()
	_, hunterErr := registry.Register[hunter](w, "Hunter")
	_, quarryErr := registry.Register[quarry](w, "Quarry")
	if hunterErr != nil || quarryErr != nil {
		t.Fatal(hunterErr, quarryErr)
	}
	return w, prefab.NewLibrary(append(opts, prefab.Strict())...)
}

func reloadAndSpawn(t *testing.T, w *registry.World, lib *prefab.Library, text string) registry.Entity {
	t.Helper()
	if _, err := lib.Reload(map[string][]byte{"A.prefab": []byte(text)}, w); err != nil {
		t.Fatal(err)
	}
	e, err := lib.Spawn(w, "A")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWriteKeepsWhatASaveKeepsOfEntities(t *testing.T) {
	w, lib := hunt(t)
	e, deer := w.CreateNamed("A"), w.Create()
	want := hunter{At: quarry(deer), Others: []quarry{{}, quarry(deer)}, Last: wound{deer, 3}, Wounds: []wound{{deer, 0}, {deer, 5}}}
	given := want
	given.Key, given.Frames = lookalike{1, 2}, 9
	registry.Add(w, e, given)
	registry.Add(w, e, quarry(deer))
	files, err := prefab.Write(w, e, "")
	text := strings.NewReplacer("DEER", deer.String(), "NONE", registry.Entity{}.String()).Replace(`name = A
component = Hunter: at=DEER / others=[NONE, DEER] / last=(DEER, 3) / wounds=[DEER, (DEER, 5)]
component = Quarry: DEER
`)
	if got := string(files["A.prefab"]); err != nil || got != text {
		t.Fatalf("wrote\n%s\nwith error %v", got, err)
	}
	twin := reloadAndSpawn(t, w, lib, text)
	if got := *registry.Get[hunter](w, twin); !reflect.DeepEqual(got, want) || *registry.Get[quarry](w, twin) != quarry(deer) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWaysToGiveNoEntity(t *testing.T) {
	w, lib := hunt(t)
	e := reloadAndSpawn(t, w, lib, "name = A\ncomponent = Hunter: at=none / others=[(), None]")
	if got := *registry.Get[hunter](w, e); !reflect.DeepEqual(got, hunter{Others: []quarry{{}, {}}}) {
		t.Errorf("got %+v", got)
	}
}

func TestReloadReachesATypeDefinedFromEntity(t *testing.T) {
	w, lib := hunt(t, prefab.LiveInstances())
	e, deer := reloadAndSpawn(t, w, lib, "name = A\ncomponent = Hunter"), w.Create()
	reloadAndSpawn(t, w, lib, "name = A\ncomponent = Hunter: "+deer.String())
	if got := registry.Get[hunter](w, e).At; got != quarry(deer) {
		t.Errorf("the live instance aims at %v", registry.Entity(got))
	}
}

// A motto takes any text, and lends that method to a banner.
type (
	Motto  string
	banner struct {
		Motto
		Size int
	}
)

func (m *Motto) UnmarshalText(text []byte) error { *m = Motto(text); return nil }
func (m Motto) MarshalText() ([]byte, error)     { return []byte(m), nil }

func TestWriteRefusesToLoseAFieldBesideAnEmbeddedOne(t *testing.T) {
	type army struct{ Banner banner }
	w := registry.NewWorld()
	armies, err := registry.Register[army](w, "Army")
	if err != nil {
		t.Fatal(err)
	}
	e := w.Create()
	armies.Add(e, army{banner{"Onward", 2}})
	if _, err := prefab.Write(w, e, ""); err == nil || !strings.Contains(err.Error(), "lose a field") {
		t.Errorf("got %v", err)
	}
}
