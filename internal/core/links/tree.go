package links

import "github.com/muster/muster/internal/container"

// A Tree links each child, as the source, to its parent. A slot has at most one
// parent, and the caller makes no cycle. The zero value is empty.
type Tree struct {
	Set
	parents []uint32 // It has an element for at least every child.
	version uint64   // A copy does not take this over.
}

// Parent returns the parent of a slot, or 0.
func (t *Tree) Parent(slot uint32) uint32 {
	if p := t.parents; uint(slot) < uint(len(p)) {
		return p[slot]
	}
	return 0
}

// Version returns a number that grows whenever any parent may have changed.
func (t *Tree) Version() uint64 { return t.version }

// Attach makes a root the last child of parent.
func (t *Tree) Attach(child, parent uint32) {
	t.cover(int(child) + 1)
	t.parents[child] = parent
	t.add(child, parent)
	t.version++
}

func (t *Tree) cover(slots int) {
	if slots > len(t.parents) {
		t.parents = append(t.parents, make([]uint32, slots-len(t.parents))...)
	}
}

// Detach makes a child a root.
func (t *Tree) Detach(child uint32) {
	t.parents[child] = 0
	t.cut(t.First(child, Source))
	t.version++
}

// Contains reports whether slot is root or one of its descendants. It walks up
// from slot for no more steps than root has descendants, so building a chain
// from either end takes linear time.
func (t *Tree) Contains(root, slot uint32) bool {
	for down := root; slot != 0 && down != 0; slot, down = t.Parent(slot), t.nextBelow(root, down) {
		if slot == root {
			return true
		}
	}
	return false
}

// nextBelow returns the slot after at in a depth-first walk of root, or 0.
func (t *Tree) nextBelow(root, at uint32) uint32 {
	l := t.First(at, Target)
	for ; l == 0 && at != root; at = t.parents[at] {
		l = t.Next(t.First(at, Source), Target)
	}
	if l == 0 {
		return 0
	}
	return t.Slot(l, Source)
}

// Reserve makes room for n children in all, in slots below the given one.
func (t *Tree) Reserve(n, slots int) {
	t.cover(slots)
	t.reserve(n, slots)
}

// Clear removes every link and keeps the memory.
func (t *Tree) Clear() {
	t.clear()
	t.parents = t.parents[:0]
	t.version++
}

// Shrink frees the memory that is not in use. No link may be retired.
func (t *Tree) Shrink() {
	t.shrink()
	n := len(t.parents)
	for n > 0 && t.parents[n-1] == 0 {
		n--
	}
	t.parents = container.Trimmed(t.parents[:n])
}

// CopyFrom gives t the links of src, with those that were cut recycled.
func (t *Tree) CopyFrom(src *Tree) {
	t.copyFrom(&src.Set)
	t.Recycle()
	t.parents = append(t.parents[:0], src.parents...)
	t.version++
}
