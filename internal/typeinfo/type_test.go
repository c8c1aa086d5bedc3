package typeinfo_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/typeinfo"
)

func of[T any]() *typeinfo.Type { return typeinfo.Of(reflect.TypeFor[T]()) }

func TestWhatIsAnEntity(t *testing.T) {
	type (
		defined   entity.ID
		twice     defined
		lookalike struct{ hi, lo uint64 } //nolint:unused // only the layout matters
		embeds    struct{ entity.ID }
	)
	for info, want := range map[*typeinfo.Type]bool{
		of[entity.ID](): true, of[defined](): true, of[twice](): true,
		of[lookalike](): false, of[struct{ hi, lo uint64 }](): false, of[embeds](): false,
		of[*entity.ID](): false, of[[2]uint64](): false, of[any](): false,
	} {
		if info.IsEntity != want {
			t.Errorf("%v: IsEntity is %v", info.Go, info.IsEntity)
		}
	}
}

func TestTags(t *testing.T) {
	fields := of[struct {
		A int `save:"-" prefab:"uniform"`
		B int `save:"was=X,was=Y" prefab:"-"`
		C int `save:"was="`
	}]().Fields
	if a := fields[0]; !a.Transient || !a.Uniform || a.NoPrefab || a.BadTag != nil {
		t.Errorf("%+v", a)
	}
	if b := fields[1]; b.Transient || !b.NoPrefab || !slices.Equal(b.OldNames, []string{"X", "Y"}) {
		t.Errorf("%+v", b)
	}
	if fields[2].BadTag == nil {
		t.Error("an empty old name is accepted")
	}
}

func TestPointerOffsets(t *testing.T) {
	word := of[uintptr]().Size
	got := of[struct {
		N    uintptr
		None [0]*int
		S    [2]string
		I    any
		Huge *[1 << 26]string
	}]().PointerOffsets()
	if want := []uintptr{word, 3 * word, 5 * word, 6 * word, 7 * word}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if flat := of[struct{ A [0]string }](); flat.HasPointers || flat.PointerOffsets() != nil {
		t.Error("an empty array has pointers")
	}
}

func TestPromotedMethodsAreNotOwned(t *testing.T) {
	type stamped struct{ time.Time }
	if !of[time.Time]().Owns(typeinfo.TextPair|typeinfo.BinaryPair) || of[*time.Time]().Has(typeinfo.MarshalText) {
		t.Error("the methods belong to the value, and not to a pointer to it")
	}
	if s := of[stamped](); !s.Has(typeinfo.TextPair) || s.Owns(typeinfo.TextPair) {
		t.Error("an embedded field's methods are had but not owned")
	}
}

func TestRecursiveTypes(t *testing.T) {
	type (
		list []list
		node struct {
			Next *node
			Seen map[entity.ID]bool
		}
		holder struct{ First *node }
	)
	isEntity := func(t *typeinfo.Type) bool { return t.IsEntity }
	if of[list]().Elem() != of[list]() || of[list]().Holds(isEntity) || !of[node]().Holds(isEntity) || of[holder]().Holds(isEntity) {
		t.Error("Holds looks through slices and maps, and stops at pointers")
	}
	for info, want := range map[*typeinfo.Type]bool{
		of[list](): true, of[node](): true, of[*node](): true, of[[]any](): true,
		of[holder](): false, of[[][]string](): false,
	} {
		if info.CanCycle() != want {
			t.Errorf("%v: CanCycle is %v", info.Go, !want)
		}
	}
}
