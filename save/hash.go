package save

import (
	"slices"
	"sync"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/registry"
)

// Hash returns a digest of what [Write] would save of w: ids, components,
// children and links in their order, and resources. It does not depend on the
// machine, the storage of a type, the order of registering or of iteration, or
// which NaN a number is. It fails where Write would.
//
// It is meant for comparing peers that run the same build, every frame if need
// be. It may change between releases, and does not resist forgery.
func Hash(w *registry.World) (uint64, error) {
	var sum uint64
	if err := hashParts((*core.World)(w), func(_ string, h uint64) { sum += h }); err != nil {
		return 0, failed("Hash", err)
	}
	return sum, nil
}

// Hashes has a hash for each type that has a value, under its name, and for the
// ids and the hierarchy, as "(entities)" and "(hierarchy)". Their sum is the [Hash].
type Hashes map[string]uint64

// HashTypes is [Hash], type by type.
func HashTypes(w *registry.World) (Hashes, error) {
	hashes := Hashes{}
	if err := hashParts((*core.World)(w), func(name string, h uint64) { hashes[name] += h }); err != nil {
		return nil, failed("HashTypes", err)
	}
	return hashes, nil
}

// Diff returns the names, sorted, under which h and other differ.
func (h Hashes) Diff(other Hashes) []string {
	var names []string
	for _, side := range []Hashes{h, other} {
		for name := range side {
			if h[name] != other[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A hasher sums one hash for each value, so that their order does not count.
type hasher struct {
	savecodec.Hasher
	w      *core.World
	blocks core.Blocks
	rows   [256]uint64

	sum uint64
	n   int
}

var hashers = sync.Pool{New: func() any { return new(hasher) }}

func hashParts(w *core.World, report func(name string, h uint64)) error {
	defer w.Exit(w.Enter())
	h := hashers.Get().(*hasher)
	defer func() {
		h.w, h.sum, h.n = nil, 0, 0
		h.blocks.Release()
		hashers.Put(h)
	}()
	h.w = w
	finish := func(name string) {
		if h.n > 0 {
			report(name, savecodec.MixBytes(h.sum, name))
		}
		h.sum, h.n = 0, 0
	}
	for slot := range w.Slots() {
		if id := w.IDAt(uint32(slot)); id != (core.ID{}) {
			h.add(savecodec.MixID(0, id))
		}
	}
	finish("(entities)")
	w.EachLink(nil, func(link core.Link) { h.add(h.link(link)) })
	finish("(hierarchy)")
	tr := traitsOf(w)
	for _, t := range w.Types() {
		if !tr.isTransient(t) && !t.Saving.Unhashed {
			if err := h.values(t); err != nil {
				return err
			}
			finish(t.Name())
		}
	}
	return nil
}

func (h *hasher) add(row uint64) {
	h.sum += savecodec.Mix(savecodec.Mix(row, 1), 2)
	h.n++
}

func (h *hasher) link(link core.Link) (row uint64) {
	for _, slot := range [...]uint32{link.Source, link.Target, link.Before[0], link.Before[1]} {
		row = savecodec.MixID(row, h.w.IDAt(slot))
	}
	return row
}

func (h *hasher) values(t *core.Type) (err error) {
	var codec *savecodec.Type
	// mix adds n values, whose rows have been started. owner is for an error.
	mix := func(p core.Pointer, n int, owner func(i int) core.ID) {
		if codec == nil && err == nil {
			codec, err = codecOf(t)
		}
		if err != nil {
			return
		}
		if i, cause := h.Mix(h.rows[:n], codec, p); cause != nil {
			err = unsupported(t, owner(i), cause)
		}
		for _, row := range h.rows[:n] {
			h.add(row)
		}
	}
	if t.IsRelation() {
		h.w.EachLink(t, func(link core.Link) {
			h.rows[0] = h.link(link)
			mix(link.Value, 1, func(int) core.ID { return h.w.IDAt(link.Source) })
		})
		return err
	}
	if p := t.Resource(); p != nil && t.Name() != "" {
		h.rows[0] = 0
		mix(p, 1, func(int) core.ID { return core.ID{} })
	}
	for _, b := range h.blocks.Of(t) {
		for first := 0; err == nil && first < len(b.Slots); first++ {
			slots, n := b.Slots[first:], 0
			for ; n < min(len(h.rows), len(slots)) && slots[n] != 0; n++ {
				h.rows[n] = savecodec.MixID(0, h.w.LiveID(slots[n]))
			}
			if n > 0 {
				mix(core.Advance(b.Base, uintptr(first)*t.Size()), n, func(i int) core.ID { return h.w.IDAt(slots[i]) })
				first += n - 1
			}
		}
	}
	return err
}
