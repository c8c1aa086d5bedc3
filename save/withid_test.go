package save_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func TestWithID(t *testing.T) {
	type follower struct{ Of registry.Entity }
	w := registry.NewWorld()
	hero, pet, bystander, chosen := w.Create(), w.Create(), w.Create(), registry.NewWorld().Create()
	registry.Add(w, pet, follower{hero})
	var file bytes.Buffer
	if err := errors.Join(registry.Define[follower](w, "Follower"), w.SetParent(pet, hero), save.WriteEntities(&file, w, save.Owned(w, hero))); err != nil {
		t.Fatal(err)
	}
	w.DestroyDeep(hero)
	for _, bad := range []struct {
		saved, id registry.Entity
		want      error
	}{{hero, pet, registry.ErrExists}, {hero, bystander, registry.ErrExists}, {bystander, chosen, registry.ErrDead}, {hero, registry.Entity{}, registry.ErrDead}} {
		if err := save.ReadWith(bytes.NewReader(file.Bytes()), w, save.WithID(bad.saved, bad.id)); !errors.Is(err, bad.want) || w.Len() != 1 {
			t.Errorf("%v: got %v, and %d entities", bad, err, w.Len())
		}
	}
	if err := save.ReadWith(bytes.NewReader(file.Bytes()), w, save.WithID(hero, chosen)); err != nil {
		t.Fatal(err)
	}
	if w.Alive(hero) || w.Parent(pet) != chosen || registry.Get[follower](w, pet).Of != chosen {
		t.Error("the references have not followed")
	}
	w.DestroyOnly(chosen)
	copied, err := save.ReadCopy(&file, w, save.WithID(hero, chosen))
	if twin := copied.IDs[pet]; err != nil || twin == pet || w.Parent(twin) != chosen {
		t.Errorf("a copy gave %v, %v", copied, err)
	}
}
