package core

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/storage"
)

// A Type is a component, resource or relation type of one World. The state that
// it holds is here to be reached quickly, and belongs to the Owner named beside it.
type Type struct {
	w *World
	fastPaths
	id        uint32
	size      uintptr
	sparse    bool
	observed  bool // It has hooks or indexes, or is tracked.
	announced bool // It is observed, or requires other types.
	adding    shortcut
	dropping  shortcut

	columns     columnIndex       // tableSet
	set         storage.SparseSet // sparseSets
	mark        sparseMark        // sparseSets
	resource    Pointer           // resourceSet
	relation    *links.Relation   // relationSet
	changes     *typeChanges      // changeSet
	holes       container.SkipSet // pending: the vacated cells of set.
	stash       storage.Arena     // pending: the values added inside a loop.
	unannounced container.SkipSet // hookState: the slots or links with OnAdd hooks to come.

	indexes []*Index // indexSet

	hooks  [hookKinds]hookList[valueHook]
	splits atomic.Int32 // This many parallel loops hand out its values.

	layout      *storage.Layout
	detach      deep.Detacher
	goType      reflect.Type
	key         Key // It is 0 for a raw type.
	name        string
	aliases     []string
	stockName   string   // It is empty unless the type is a stock one; see stockPrefix.
	lent        []string // A stock type has these names only until a game wants them.
	asksFor     []*Type  // These were named by its Require options.
	required    []*Type  // These are all the others that asksFor leads to.
	initial     Pointer  // This is the registered default, or nil.
	zero        Pointer  // This is a zero value, once one has been needed.
	raw         bool
	cascade     bool
	exclusive   bool
	isResource  bool        // It was registered as a resource.
	isComponent bool        // It was registered as a component.
	wasResource atomic.Bool // It has had a value as a resource.

	Saving SaveRules
}

// SaveRules are exceptions for the resources that Muster keeps for itself.
type SaveRules struct {
	Lasting  bool // A load that replaces the World leaves it, if the save lacks it.
	Unhashed bool // It may differ between peers that agree.
	// Rewound, unless it is nil, has a client that predicts put it back before a replay. It is
	// called when the entities have been put back too.
	Rewound func(value Pointer)
	// Merge, unless it is nil, joins a saved value to that of a World with entities.
	Merge func(kept, loaded Pointer)
}

// fastPaths is what the inlined questions about one entity read. It is zero,
// which sends them all to their slow paths, while accesses are watched.
type fastPaths struct {
	window []Pointer // This is columns.bases.
	first  uint32    // This is columns.first.
	// An entity whose table is from 1 up to this lacks the type, unless window says otherwise.
	decided uint32
	// For an entity whose table is from 1 up to this, the sparse set has the answer.
	inSet    uint32
	readable bool // No watcher needs to hear of a read.
}

// chooseFastPaths must follow a change to anything that fastPaths stands for.
func (t *Type) chooseFastPaths() {
	if t.fastPaths = (fastPaths{}); t.w.types.watcher != nil {
		return
	}
	t.window, t.first, t.readable = t.columns.bases, t.columns.first, true
	if t.sparse {
		t.inSet = entity.MaxTables
	} else if !t.columns.partial {
		t.decided = entity.MaxTables
	}
}

// mustExist panics for the Type of a handle that is a zero value.
func (t *Type) mustExist() {
	if t.w == nil {
		panic(errZeroHandle)
	}
}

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

// Size returns the size of what an entity stores for t.
func (t *Type) Size() uintptr { return t.size }

// IsRaw reports whether t was registered by size alone.
func (t *Type) IsRaw() bool { return t.raw }

// IsSparse reports whether t is stored in a sparse set.
func (t *Type) IsSparse() bool { return t.sparse }

// IsRelation reports whether t is a relation. Entities with a link of that
// relation are in its sparse set, for queries, but it is not a component.
func (t *Type) IsRelation() bool { return t.relation != nil }

// IsOnlyResource reports whether t was registered as a resource, and not as a component.
func (t *Type) IsOnlyResource() bool { return t.isResource && !t.isComponent }

// IsExclusive reports whether t is a relation with at most one link from each source.
func (t *Type) IsExclusive() bool { return t.exclusive }

// IsCascading reports whether t is a relation whose sources are destroyed with their target.
func (t *Type) IsCascading() bool { return t.cascade }

// IsResource reports whether t was registered as a resource.
func (t *Type) IsResource() bool { return t.isResource }

// IsComponent reports whether t is no relation, and not only a resource.
func (t *Type) IsComponent() bool {
	return t.relation == nil && (t.isComponent || !t.isResource && !t.wasResource.Load() || t.Count() > 0)
}

// Default returns a new addressable value: a clone of t's default.
func (t *Type) Default() reflect.Value {
	t.mustExist()
	v := reflect.New(t.goType)
	if t.initial != nil {
		v.Elem().Set(t.Value(t.initial))
		t.unshare(v.UnsafePointer())
	}
	return v.Elem()
}

// CloneInto makes the value at dst a clone of the one at src or, if that is nil,
// of t's default. For a relation these are the values of links.
func (t *Type) CloneInto(dst, src Pointer) {
	if src == nil {
		src = t.defaultValue()
	}
	if t.relation != nil {
		t.Value(dst).Set(t.Value(src))
	} else {
		t.layout.Copy(dst, src)
	}
	t.unshare(dst)
}

// unshare gives the value at p its own slices and maps.
func (t *Type) unshare(p Pointer) {
	if t.detach != nil {
		t.detach(p)
	}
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
