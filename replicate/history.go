package replicate

import (
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
)

// A resourceHistory has what the resources that are rewound were after each predicted tick.
type resourceHistory struct {
	past  []pastResource // These ascend by tick.
	spare []pastResource
}

type pastResource struct {
	tick    uint64
	typ     *core.Type
	value   core.Pointer
	present bool
}

// record notes the resources as they are after a tick, and forgets those from long before the
// one that the server has acted on.
func (h *resourceHistory) record(rules *ruleSet, tick, acted uint64) {
	old := 0
	for old < len(h.past) && h.past[old].tick+keptTicks < acted {
		old++
	}
	h.drop(0, old)
	for _, t := range rules.world.Types() {
		if t.Saving.Rewound != nil || slices.Contains(rules.rewound, t) {
			r := h.take(t)
			if r.tick, r.present = tick, t.Resource() != nil; r.present {
				t.CloneInto(r.value, t.Resource())
			}
			h.past = append(h.past, r)
		}
	}
}

func (h *resourceHistory) take(t *core.Type) pastResource {
	i := slices.IndexFunc(h.spare, func(r pastResource) bool { return r.typ == t })
	if i < 0 {
		return pastResource{typ: t, value: reflect.New(t.GoType()).UnsafePointer()}
	}
	r := h.spare[i]
	h.spare = slices.Delete(h.spare, i, i+1)
	return r
}

func (h *resourceHistory) drop(from, to int) {
	h.spare = append(h.spare, h.past[from:to]...)
	h.past = slices.Delete(h.past, from, to)
}

// rewind puts the resources back to what they were after a tick, if that is known, and forgets the later ones.
func (h *resourceHistory) rewind(tick uint64) {
	end := 0
	for ; end < len(h.past) && h.past[end].tick <= tick; end++ {
		switch r := &h.past[end]; {
		case r.tick < tick:
		case r.present:
			if r.typ.CloneInto(r.typ.PutResource(), r.value); r.typ.Saving.Rewound != nil {
				r.typ.Saving.Rewound(r.typ.Resource())
			}
		default:
			r.typ.RemoveResource()
		}
	}
	h.drop(end, len(h.past))
}
