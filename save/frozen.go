package save

import (
	"errors"
	"io"
	"maps"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/registry"
)

// A Frozen is what a save would have held of a World at one moment. Any one
// goroutine at a time may use it, whatever happens to the World meanwhile.
// The zero Frozen is empty, and can be given to [Freeze].
type Frozen struct {
	twin    core.Twin
	ready   bool
	types   []frozenType // by id, less one
	encoded encodedValues
	omitted []*core.Type
}

// A frozenType says what parts the values of a type from the game's, once they are
// assigned. For most types, nothing has to.
type frozenType struct {
	detach deep.Detacher
	codec  *savecodec.Type // It is set if only encoding them does.
}

// Freeze copies what [Write] would save of w into reuse, or into a new Frozen if
// that is nil, and returns the copy. It only reads w, and may be called inside a
// loop. No other goroutine may be using reuse. That forgets what it held and
// omitted, and keeps its memory if it was last given the same World.
//
// It takes about as long as [registry.World.Snapshot], and leaves the rest of the
// work, and any error, to [Frozen.Write]. The exception is a type that is saved
// through a pointer or a marshalling method, or whose slices or maps come with a
// Clone method or can form a cycle. Freeze encodes the values of those itself, so
// none of the game's code runs later.
func Freeze(w *registry.World, reuse *Frozen) *Frozen {
	f, world := reuse, (*core.World)(w)
	if f == nil {
		f = new(Frozen)
	}
	defer world.Exit(world.Enter())
	f.ready, f.omitted = false, nil // A marshalling method may panic.
	before := f.twin.World()
	if f.twin.CopyFrom(world); f.twin.World() != before {
		f.types, f.encoded = nil, nil
	}
	f.copyTraits(traitsOf(world))
	f.keepValues()
	f.keepOrigins(origin.Kind.Find(world))
	f.ready = true
	return f
}

func (f *Frozen) copyTraits(from *traits) {
	twin := f.twin.World()
	own := traitsOf(twin)
	if own.transient == nil {
		own.transient, own.histories = map[*core.Type]bool{}, map[*core.Type]history{}
	}
	for t := range from.transient {
		own.transient[twin.TypeByID(t.ID())] = true
	}
	for t, h := range from.histories {
		if t = twin.TypeByID(t.ID()); len(own.histories[t]) != len(h) { // A history only grows.
			own.histories[t] = maps.Clone(h)
		}
	}
}

// keepValues makes the saved values independent of the game's.
func (f *Frozen) keepValues() {
	twin := f.twin.World()
	for _, t := range twin.Types()[len(f.types):] {
		f.types, f.encoded = append(f.types, frozenTypeOf(t)), append(f.encoded, nil)
	}
	for i, t := range twin.Types() {
		switch how := f.types[i]; {
		case how.detach == nil && how.codec == nil:
		case t.Name() == "" || traitsOf(twin).isTransient(t):
			f.encoded[i] = nil
		case how.detach != nil:
			f.twin.EachValue(t, how.detach)
		default:
			f.encoded[i] = f.encoded[i].emptied(how.codec)
			f.twin.EachValue(t, f.encoded[i].add)
		}
	}
}

func frozenTypeOf(t *core.Type) frozenType {
	switch codec, err := savecodec.For(t.GoType()); {
	case err != nil || codec.IsFlat(): // Write reports the error, if the type has a value.
		return frozenType{}
	case codec.IsDetachable():
		return frozenType{detach: deep.For(t.GoType())}
	default:
		return frozenType{codec: codec}
	}
}

// keepOrigins copies a World's origins, which may be nil. What they point to never
// changes, but a given value shares its pointers with the instances.
func (f *Frozen) keepOrigins(all *origin.Origins) {
	twin := f.twin.World()
	if all == nil {
		origin.Kind.Leave(twin)
		return
	}
	origin.Kind.Of(twin).CopyFrom(&all.PerEntity)
	if !f.encoded.any() {
		return
	}
	seen := map[origin.Value]bool{}
	keep := func(v origin.Value) {
		if column := f.encoded.of(v.Type); column != nil && !seen[v] {
			seen[v] = true
			column.add(v.Data.Addr().UnsafePointer())
		}
	}
	var last *origin.Given
	for slot := range uint32(twin.Slots()) {
		if g := all.Get(slot).Given; g != nil && g != last {
			g.EachValue(keep)
			last = g
		}
	}
}

// Omit leaves every entity that had the component t out of each later
// [Frozen.Write], until the next [Freeze]. It leaves out no other entity: the links
// to and from those go, and their children become roots. The type may be
// [Transient]. For an id that was no type at the Freeze, it does nothing.
func (f *Frozen) Omit(t registry.TypeID) {
	if !f.ready {
		return
	}
	if typ := f.twin.World().TypeByID(uint32(t)); typ != nil {
		f.omitted = append(f.omitted, typ)
	}
}

var errNotFrozen = errors.New("the Frozen is empty")

// Write gives the bytes, or the error, that [Write] would have given at the
// [Freeze], apart from what [Frozen.Omit] leaves out. It can be called again.
// It fails for a Frozen that is empty.
func (f *Frozen) Write(out io.Writer) error {
	if !f.ready {
		return failed("Write", errNotFrozen)
	}
	c := wholeWorld(f.twin.World())
	c.encoded = f.encoded
	c.omit(f.omitted)
	return failed("Write", c.write(out))
}
