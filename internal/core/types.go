package core

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/storage"
)

// A Type is a component, resource or relation type of one World.
type Type struct {
	w        *World
	window   []Pointer // bases, or nil while accesses are watched
	first    uint32    // the table that bases starts at
	id       uint32
	size     uintptr
	observed bool // whether it has hooks or is tracked
	sparse   bool
	group    uint32 // its flag among the sparse types
	adding   shortcut
	dropping shortcut
	set      storage.SparseSet

	bases  []Pointer // by table: its column, or nil if the table lacks the type
	holes  skipSet   // the vacated cells of set
	stash  storage.Arena
	layout *storage.Layout
	detach deep.Detacher
	hooks  [hookKinds][]*hook
	// unannounced marks the slots whose value has OnAdd hooks still to run.
	unannounced skipSet
	logs        *[changeKinds]changeLog
	splits      atomic.Int32 // parallel loops that hand out its values

	goType     reflect.Type
	name       string
	aliases    []string
	initial    Pointer // the registered default, or nil
	raw        bool
	isResource bool
	resource   Pointer
	relation   *relation
}

// A shortcut is the edge last taken to add or remove a type.
type shortcut struct {
	state uint32 // of a record that can take it, without flags
	edge  *archetype.Edge
}

// noShortcut matches no record.
var noShortcut = shortcut{state: flagFree | flagDying}

type typeSet struct {
	keys      []keyedType // open addressing; the length is a power of two
	types     []*Type     // by id; element 0 is nil
	names     map[string]*Type
	sparse    [sparseGroups][]*Type
	sparseN   int
	applied   uint64
	relations []*Type
	watch     func(t *Type, write bool)
}

type keyedType struct {
	key Key
	typ *Type
}

func (w *World) initTypes() {
	w.keys = make([]keyedType, 16)
	w.types = make([]*Type, 1, 8)
	w.names = map[string]*Type{}
	w.typeStamp = 1
}

func (w *World) keyCell(key Key) *keyedType {
	for i := uint(uint64(key) * goldenRatio >> 40); ; i++ {
		if c := &w.keys[i&uint(len(w.keys)-1)]; c.key == key || c.key == 0 {
			return c
		}
	}
}

// Lookup returns the Type with a key, or nil if it has not been used.
func (w *World) Lookup(key Key) *Type { return w.keyCell(key).typ }

// Use returns the Type for a Go type, making it on first use.
func (w *World) Use(goType reflect.Type) *Type {
	if t := w.Lookup(keyOf(goType)); t != nil {
		return t
	}
	return w.newType(keyOf(goType), goType, goType)
}

// TypeFor returns the Type for T, making it on first use.
func TypeFor[T any](w *World) *Type { return w.Use(reflect.TypeFor[T]()) }

// newType adds a type whose entities each store a value of type stored. A key
// of 0 leaves it to be found by id and name alone.
func (w *World) newType(key Key, goType, stored reflect.Type) *Type {
	w.mustOwn("first use of " + goType.String())
	t := &Type{
		w: w, id: uint32(len(w.types)), goType: goType, size: stored.Size(),
		layout: storage.LayoutOf(stored), detach: deep.For(stored),
		adding: noShortcut, dropping: noShortcut,
	}
	t.stash = storage.NewArena(t.layout)
	w.types = append(w.types, t)
	if 2*len(w.types) > len(w.keys) {
		old := w.keys
		w.keys = make([]keyedType, 2*len(old))
		for _, c := range old {
			*w.keyCell(c.key) = c
		}
	}
	if key != 0 {
		*w.keyCell(key) = keyedType{key, t}
	}
	w.typesChanged()
	return t
}

// typesChanged makes shapes, queries and open loops look at the types again.
func (w *World) typesChanged() {
	w.typeStamp++
	w.planStamp++
	w.disturb()
}

// Types returns every Type in order of id. The slice is the World's own.
func (w *World) Types() []*Type { return w.types[1:] }

// TypeByID returns the Type with an id, or nil.
func (w *World) TypeByID(id uint32) *Type {
	if uint(id) < uint(len(w.types)) {
		return w.types[id]
	}
	return nil
}

// TypeByName returns the Type with a name or alias in any ASCII case, or nil.
func (w *World) TypeByName(name string) *Type { return w.names[foldName(name)] }

// TypeStamp returns a number that changes whenever a type is added or
// registered, so that what was compiled against the types can be checked.
func (w *World) TypeStamp() uint64 { return w.typeStamp }

// Registrations returns the number of registrations that have succeeded.
func (w *World) Registrations() uint64 { return w.applied }

// World returns the World that t belongs to.
func (t *Type) World() *World { return t.w }

// ID returns t's number, from 1.
func (t *Type) ID() uint32 { return t.id }

// Name returns t's registered name, or "".
func (t *Type) Name() string { return t.name }

// Aliases returns t's other names. The slice is the Type's own.
func (t *Type) Aliases() []string { return t.aliases }

// GoType returns the type of t's values: a byte array for a raw type, and a
// link's data for a relation.
func (t *Type) GoType() reflect.Type { return t.goType }

// IsRaw reports whether t was registered by size alone.
func (t *Type) IsRaw() bool { return t.raw }

// IsSparse reports whether t is stored in a sparse set.
func (t *Type) IsSparse() bool { return t.sparse }

// IsRelation reports whether t is a relation. Entities with a link of that
// relation are in its sparse set, for queries, but it is not a component.
func (t *Type) IsRelation() bool { return t.relation != nil }

// IsResource reports whether t was registered as a resource.
func (t *Type) IsResource() bool { return t.isResource }

// Default returns a new addressable value: a clone of t's default.
func (t *Type) Default() reflect.Value {
	v := reflect.New(t.goType)
	if t.initial != nil {
		v.Elem().Set(t.Value(t.initial))
		if detach := deep.For(t.goType); detach != nil {
			detach(v.UnsafePointer())
		}
	}
	return v.Elem()
}

// Value returns the addressable value of type t at p.
func (t *Type) Value(p Pointer) reflect.Value { return reflect.NewAt(t.goType, p).Elem() }

// String names t for messages.
func (t *Type) String() string {
	switch {
	case t.name == "":
		return t.goType.String()
	case t.raw:
		return t.name
	}
	return fmt.Sprintf("%s (%v)", t.name, t.goType)
}
