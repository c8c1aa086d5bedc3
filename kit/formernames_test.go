package kit_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func TestFieldsLoadUnderTheirFormerNames(t *testing.T) {
	type route struct{ Frame registry.Entity }
	type collider struct{ NoticesZones bool }
	old, w := registry.NewWorld(), registry.NewWorld()
	if err := errors.Join(registry.Define[route](old, "Route"), registry.Define[collider](old, "Collider"), kit.Register(w)); err != nil {
		t.Fatal(err)
	}
	ship, guard := old.Create(), old.Create()
	registry.Add(old, guard, route{ship})
	registry.Add(old, guard, collider{true})
	var file bytes.Buffer
	if err := errors.Join(save.Write(&file, old), save.Read(&file, w)); err != nil {
		t.Fatal(err)
	}
	if got := registry.Get[ai.Route](w, guard).RelativeTo; got != ship {
		t.Errorf("RelativeTo is %v, want %v", got, ship)
	}
	if !registry.Get[physics.Collider](w, guard).DetectsTriggers {
		t.Error("DetectsTriggers is false")
	}
}
