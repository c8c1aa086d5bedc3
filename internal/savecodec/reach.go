package savecodec

import (
	"reflect"
	"slices"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/internal/typeinfo"
)

// IsFlat reports whether an assignment copies all that is saved of a value.
func (t *Type) IsFlat() bool {
	return !t.saves(map[*Type]bool{}, savefile.List, savefile.Map, savefile.Pointer, savefile.Binary, savefile.Text)
}

// IsDetachable reports whether an assignment and a deep.Detacher are sure to copy
// all that is saved of a value. A Clone method may change or share any of it, and a
// Detacher never leaves a cycle.
func (t *Type) IsDetachable() bool {
	return !t.saves(map[*Type]bool{}, savefile.Pointer, savefile.Binary, savefile.Text) &&
		!t.info.Holds(func(part *typeinfo.Type) bool {
			return part.Clone != nil || (part.Kind == reflect.Slice || part.Kind == reflect.Map) && part.CanCycle()
		})
}

// saves reports whether t, or any saved part of it, has one of some kinds.
func (t *Type) saves(seen map[*Type]bool, kinds ...savefile.Kind) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return slices.Contains(kinds, t.Layout.Kind) || t.key.saves(seen, kinds...) || t.elem.saves(seen, kinds...) ||
		slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.saves(seen, kinds...) })
}
