package saveslot_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
	"github.com/muster/muster/registry"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// worldOf returns a World with one entity of that name.
func worldOf(name string) *registry.World {
	w := registry.NewWorld()
	w.CreateNamed(name)
	return w
}

func wantOnly(t *testing.T, w *registry.World, name string) {
	t.Helper()
	if w.Len() != 1 || !w.Alive(w.Find(registry.Entity{}, name)) {
		t.Errorf("the World has %d entities, want only %q", w.Len(), name)
	}
}

func TestALoadReplacesTheWorld(t *testing.T) {
	slot, w := emptySlot(t), worldOf("title")
	if err := slot.Load(w, nil); slot.Exists() || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty slot exists: %v, and loads with %v", slot.Exists(), err)
	}
	wantOnly(t, w, "title")
	must(t, slot.Save(worldOf("first")))
	must(t, slot.Save(worldOf("second")))
	must(t, slot.Load(w, nil))
	wantOnly(t, w, "second")
	if !slot.Exists() {
		t.Error("a slot with a save does not exist")
	}
}

func TestAFailedCheckUndoesTheLoad(t *testing.T) {
	slot, w, refusal := emptySlot(t), worldOf("title"), errors.New("another game")
	must(t, slot.Save(worldOf("saved")))
	err := slot.Load(w, func() error {
		wantOnly(t, w, "saved")
		return refusal
	})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, w, "title")
	must(t, slot.Load(w, func() error { return nil }))
	wantOnly(t, w, "saved")
}

func TestAFailedSaveKeepsTheOldOne(t *testing.T) {
	type unnamed struct{ N int }
	slot, w := emptySlot(t), registry.NewWorld()
	must(t, slot.Save(worldOf("old")))
	registry.Add(w, w.Create(), unnamed{})
	if slot.Save(w) == nil {
		t.Error("a component with no name was saved")
	}
	must(t, slot.Load(w, nil))
	wantOnly(t, w, "old")
}

func TestADamagedSaveChangesNothing(t *testing.T) {
	slot, w := emptySlot(t), worldOf("title")
	must(t, slot.Save(worldOf("saved")))
	damage(t, slot)
	if err := slot.Load(w, nil); err == nil || !slot.Exists() {
		t.Errorf("got %v, and the slot exists: %v", err, slot.Exists())
	}
	wantOnly(t, w, "title")
}

func TestBadNames(t *testing.T) {
	dir, w := emptySlot(t).Dir, registry.NewWorld()
	for _, name := range []string{"", ".", "a/../b", "a/", `a\b`, "c:a"} {
		slot := saveslot.Slot{Name: name, Dir: dir}
		if slot.Exists() || !errors.Is(slot.Save(w), fs.ErrInvalid) || !errors.Is(slot.Load(w, nil), fs.ErrInvalid) {
			t.Errorf("%q was taken as a name", name)
		}
	}
}
