package system

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// callChecked is call, with an error for each access that was not declared.
// Nothing else may be running.
func (sys *system) callChecked() {
	w := sys.owner.core
	types := w.Types()
	mayWrite := func(t *core.Type) bool { return slices.Contains(sys.Writes, registry.TypeID(t.ID())) }

	// A write through a pointer shows only in the bytes.
	before := make([]uint64, len(types))
	for i, t := range types {
		if !mayWrite(t) {
			before[i] = t.Hash()
		}
	}
	var mu sync.Mutex
	used, written := map[*core.Type]bool{}, map[*core.Type]bool{}
	w.Watch(func(t *core.Type, write bool) {
		mu.Lock()
		defer mu.Unlock()
		used[t], written[t] = true, written[t] || write
	})
	defer w.Watch(nil)
	sys.call(0)

	for i, t := range types {
		switch {
		case mayWrite(t):
		case written[t] || t.Hash() != before[i]:
			sys.err = errors.Join(sys.err, fmt.Errorf("it wrote %v, which is not in its Writes", t))
		case used[t] && !slices.Contains(sys.Reads, registry.TypeID(t.ID())):
			sys.err = errors.Join(sys.err, fmt.Errorf("it used %v, which is not in its Reads or Writes", t))
		}
	}
}
