package changelog

// Invariant for unsafe: a Block's Base addresses one value of the Shadow's type
// for each of its Slots. Bytes are copied in bulk only for a type with no pointers.

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/storage"
)

// A Block is values that lie side by side. A slot of 0 stands for no entity.
type Block struct {
	Slots []uint32
	Base  unsafe.Pointer
}

// A Shadow holds the values of one type as one reader last saw them, laid out
// like the Blocks that they came from, so that most are compared in bulk:
//
//	block   slots [ 4 | 9 | 2 ]   values [ a | B | c ]
//	shadow  slots [ 4 | 9 | 7 ]   values [ a | b | d ]
//
// A value whose row now has another entity is parked by slot, and found there
// if its entity turns up elsewhere. The slices and maps in a Shadow are its own
// and never change, so copies of it share them.
type Shadow struct {
	blocks []shadowBlock
	parked storage.SparseSet
	found  []uint32 // These slots have differed since the last Commit.

	size    uintptr
	layout  *storage.Layout
	equal   deep.Equality
	detach  deep.Detacher
	bitwise bool           // Two values are equal exactly if their bytes are.
	spare   unsafe.Pointer // A value is cloned here, since that may panic.
	zero    unsafe.Pointer
}

type shadowBlock struct {
	storage.Rows
	moved bool // Its slots differ from those of the Block being compared.
}

// stretch is how many rows are compared at once.
const stretch = 64

// NewShadow returns a Shadow that has seen nothing, for a type whose size is not zero.
func NewShadow(t reflect.Type) *Shadow {
	layout := storage.LayoutOf(t)
	return &Shadow{
		parked: storage.NewSparseSet(layout), size: t.Size(), layout: layout,
		equal: deep.EqualFor(t), detach: deep.For(t), bitwise: deep.Bitwise(t),
		spare: reflect.New(t).UnsafePointer(), zero: reflect.New(t).UnsafePointer(),
	}
}

// Compare takes in the present values. It returns, in the order of the blocks,
// the slots that are new or whose values differ from those at the last Commit.
// The slice is the Shadow's own.
func (s *Shadow) Compare(blocks []Block) []uint32 {
	s.forgetFound()
	s.extend(len(blocks))
	for i := range s.blocks {
		var slots []uint32
		if i < len(blocks) {
			slots = blocks[i].Slots
		}
		s.align(&s.blocks[i], slots)
	}
	for i, b := range blocks {
		s.compareBlock(&s.blocks[i], b)
	}
	s.parked.Clear()
	return s.found
}

// Commit counts what Compare found as seen.
func (s *Shadow) Commit() { s.found = s.found[:0] }

// forgetFound makes the slots that were found but not committed count as new.
func (s *Shadow) forgetFound() {
	if len(s.found) == 0 {
		return
	}
	var unseen container.SkipSet
	for _, slot := range s.found {
		unseen.Set(int(slot))
		s.parked.Delete(slot)
	}
	for i := range s.blocks {
		for row, slot := range s.blocks[i].Keys() {
			if unseen.Has(int(slot)) {
				s.blocks[i].Keys()[row] = 0
			}
		}
	}
	s.found = s.found[:0]
}

func (s *Shadow) extend(n int) {
	for len(s.blocks) < n {
		s.blocks = append(s.blocks, shadowBlock{Rows: storage.NewRows([]*storage.Layout{s.layout})})
	}
}

func (s *Shadow) at(base unsafe.Pointer, row int) unsafe.Pointer {
	return unsafe.Add(base, uintptr(row)*s.size)
}

func (s *Shadow) bytesAt(base unsafe.Pointer, lo, hi int) []byte {
	return unsafe.Slice((*byte)(s.at(base, lo)), uintptr(hi-lo)*s.size)
}

func sameSlots(a, b []uint32) bool {
	asBytes := func(s []uint32) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), 4*len(s)) }
	return bytes.Equal(asBytes(a), asBytes(b))
}

// align gives b a row for each of slots, which holds that slot or none.
func (s *Shadow) align(b *shadowBlock, slots []uint32) {
	if b.moved = !sameSlots(b.Keys(), slots); !b.moved {
		return
	}
	for last := b.Len() - 1; last >= len(slots); last-- {
		s.park(b, last)
		b.Delete(last)
	}
	for lo, old := 0, b.Keys(); lo < len(old); lo += stretch {
		hi := min(lo+stretch, len(old))
		for row, same := lo, sameSlots(old[lo:hi], slots[lo:hi]); !same && row < hi; row++ {
			if old[row] != slots[row] {
				s.park(b, row)
			}
		}
	}
	if len(slots) > b.Cap() {
		b.Resize(max(len(slots), b.Cap()+b.Cap()/2))
	}
	clear(b.Extend(len(slots) - b.Len()))
}

func (s *Shadow) park(b *shadowBlock, row int) {
	if slot := b.Keys()[row]; slot != 0 {
		s.parked.Delete(slot) // A Compare that panicked may have left one.
		s.layout.Copy(s.parked.Insert(slot), s.at(b.Base(0), row))
		b.Keys()[row] = 0
	}
}

func (s *Shadow) compareBlock(old *shadowBlock, b Block) {
	// A value with slices or maps of its own never has the bytes of its shadow.
	bulk, seen, n := s.detach == nil, old.Base(0), len(b.Slots)
	if n == 0 || bulk && !old.moved && bytes.Equal(s.bytesAt(seen, 0, n), s.bytesAt(b.Base, 0, n)) {
		return
	}
	for lo := 0; lo < n; lo += stretch {
		hi := min(lo+stretch, n)
		was, is := s.bytesAt(seen, lo, hi), s.bytesAt(b.Base, lo, hi)
		switch inPlace := !old.moved || sameSlots(old.Keys()[lo:hi], b.Slots[lo:hi]); {
		case inPlace && bulk && bytes.Equal(was, is):
		case inPlace && bulk && s.bitwise:
			s.found = appendDiffering(s.found, b.Slots[lo:hi], s.at(seen, lo), s.at(b.Base, lo), s.size)
			copy(was, is)
		default:
			for row := lo; row < hi; row++ {
				s.compareRow(&old.Keys()[row], s.at(seen, row), b.Slots[row], s.at(b.Base, row))
			}
		}
	}
}

// compareRow compares the value of a slot with what was seen of it, and leaves
// the value and the slot in the shadow's row.
func (s *Shadow) compareRow(key *uint32, seen unsafe.Pointer, slot uint32, value unsafe.Pointer) {
	if slot == 0 {
		return
	}
	if *key != slot {
		if cell := s.parked.Find(slot); cell >= 0 {
			s.layout.Copy(seen, s.parked.At(cell))
			*key = slot
		}
	}
	known := *key == slot
	same := known && s.equal(seen, value)
	if s.detach == nil {
		s.layout.Copy(seen, value) // Even if it is equal, since equal bytes are compared in bulk.
	} else if !same {
		s.layout.Copy(s.spare, value)
		s.detach(s.spare)
		same = known && s.equal(seen, s.spare) // A Clone method may leave something out.
		s.layout.Copy(seen, s.spare)
		s.layout.Copy(s.spare, s.zero)
	}
	if *key = slot; !same {
		s.found = append(s.found, slot)
	}
}

// appendDiffering appends the slots whose values at a and at b differ in a byte.
func appendDiffering(found, slots []uint32, a, b unsafe.Pointer, size uintptr) []uint32 {
	n := len(found)
	found = slices.Grow(found, len(slots))[:n+len(slots)]
	switch {
	case size%8 == 0:
		n += differing[[8]byte](found[n:], slots, a, b, size)
	case size%4 == 0:
		n += differing[[4]byte](found[n:], slots, a, b, size)
	default:
		n += differing[byte](found[n:], slots, a, b, size)
	}
	return found[:n]
}

// differing is appendDiffering for a size that is a multiple of a W's.
func differing[W comparable](found, slots []uint32, a, b unsafe.Pointer, size uintptr) (n int) {
	start := uintptr(0)
	for _, slot := range slots {
		for at := start; at < start+size; at += unsafe.Sizeof(*new(W)) {
			if *(*W)(unsafe.Add(a, at)) != *(*W)(unsafe.Add(b, at)) {
				if slot != 0 {
					found[n] = slot
					n++
				}
				break
			}
		}
		start += size
	}
	return n
}

// Shrink frees the memory that is not in use.
func (s *Shadow) Shrink() {
	for n := len(s.blocks); n > 0 && s.blocks[n-1].Len() == 0; n-- {
		s.blocks = s.blocks[:n-1]
	}
	s.blocks, s.found = container.Trimmed(s.blocks), container.Trimmed(s.found)
	for i := range s.blocks {
		s.blocks[i].Resize(0)
	}
	s.parked.Shrink()
}

// CopyFrom makes s a copy of src, which is for the same type.
func (s *Shadow) CopyFrom(src *Shadow) {
	s.extend(len(src.blocks))
	for i := range s.blocks {
		if i < len(src.blocks) {
			s.blocks[i].CopyFrom(&src.blocks[i].Rows)
		} else {
			s.blocks[i].Clear()
		}
	}
	s.parked.CopyFrom(&src.parked)
	s.found = append(s.found[:0], src.found...)
}
