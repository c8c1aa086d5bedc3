// Package buckets groups slots by the hash of a key, in the order of arrival.
//
// It stores no key. Its user reads the key from each candidate's value, which it
// must do anyway to see a write through a pointer.
//
//	heads   hash -> first slot, and whether there are more
//	bySlot  slot -> hash, node
//	nodes   [ 4 ] <-> [ 9 ] <-> [ 2 ]      The first one's prev is the last.
//
// A node that has left its list keeps its next until Recycle, so a walk that
// stands on it can go on.
package buckets

import "github.com/muster/muster/internal/container"

// Buckets holds each slot under at most one hash. The zero value is empty.
type Buckets struct {
	heads   container.HashIndex
	bySlot  container.Paged[place]
	nodes   []node // Node 0 is none.
	free    []uint32
	retired []uint32
	serial  uint64 // This is the latest node's.
}

type place struct {
	hash uint64
	node uint32
}

type node struct {
	serial           uint64
	slot, prev, next uint32 // The slot is 0 once the node has left its list.
}

// hasMore is set in an entry of heads whose list is longer than one.
const hasMore = 1 << 31

// First returns the oldest slot under a hash, or 0, and whether others follow.
// Hashes that are equal in their low half share a list.
func (b *Buckets) First(hash uint64) (slot uint32, more bool) {
	head := b.heads.Get(uint32(hash))
	return head &^ hasMore, head&hasMore != 0
}

// IsEmpty reports whether no slot is there.
func (b *Buckets) IsEmpty() bool { return b.heads.Len() == 0 }

// Put puts a slot last under a hash, unless it is under that already.
func (b *Buckets) Put(slot uint32, hash uint64) {
	at := b.bySlot.At(slot)
	if at.node != 0 && at.hash == hash {
		return
	}
	b.Remove(slot)
	n := b.newNode()
	b.serial++
	*at, b.nodes[n] = place{hash, n}, node{serial: b.serial, slot: slot, prev: n}
	first, _ := b.First(hash)
	if first == 0 {
		b.heads.Insert(uint32(hash), slot)
		return
	}
	head := &b.nodes[b.bySlot.Get(first).node]
	b.nodes[n].prev, b.nodes[head.prev].next = head.prev, n
	head.prev = n
	b.heads.Replace(uint32(hash), first|hasMore)
}

func (b *Buckets) newNode() uint32 {
	if last := len(b.free) - 1; last >= 0 {
		n := b.free[last]
		b.free = b.free[:last]
		return n
	}
	if len(b.nodes) == 0 {
		b.nodes = append(b.nodes, node{})
	}
	b.nodes = append(b.nodes, node{})
	return uint32(len(b.nodes) - 1)
}

// Remove takes a slot out, if it is there.
func (b *Buckets) Remove(slot uint32) {
	at := b.bySlot.Find(slot)
	if at == nil || at.node == 0 {
		return
	}
	hash, n := uint32(at.hash), &b.nodes[at.node]
	first, _ := b.First(at.hash)
	head := b.bySlot.Get(first).node
	b.retired, *at, n.slot = append(b.retired, at.node), place{}, 0
	switch {
	case first == slot && n.next == 0:
		b.heads.Remove(hash, slot)
		return
	case first == slot:
		head, b.nodes[n.next].prev = n.next, n.prev
	case n.next == 0:
		b.nodes[n.prev].next, b.nodes[head].prev = 0, n.prev
	default:
		b.nodes[n.prev].next, b.nodes[n.next].prev = n.next, n.prev
	}
	if first = b.nodes[head].slot; b.nodes[head].next != 0 {
		first |= hasMore
	}
	b.heads.Replace(hash, first)
}

// A Walk is a place in one list. It is good until Recycle.
type Walk struct {
	node uint32
	last uint64 // It visits no node that is newer than this.
}

// WalkFrom begins a Walk at a slot that is in a list.
func (b *Buckets) WalkFrom(slot uint32) Walk { return Walk{b.bySlot.Get(slot).node, b.serial} }

// Next moves k past the next slot that has stayed in its list, and returns that or 0.
func (b *Buckets) Next(k *Walk) (slot uint32) {
	for slot == 0 && k.node != 0 && b.nodes[k.node].serial <= k.last {
		slot, k.node = b.nodes[k.node].slot, b.nodes[k.node].next
	}
	return slot
}

// Retired returns the number of nodes that wait for Recycle.
func (b *Buckets) Retired() int { return len(b.retired) }

// Recycle lets the nodes that have left their lists be used again.
func (b *Buckets) Recycle() { b.free, b.retired = append(b.free, b.retired...), b.retired[:0] }

// Shrink frees the memory that is not in use.
func (b *Buckets) Shrink() {
	var packed Buckets
	for slot, at := range b.bySlot.All() {
		if first, _ := b.First(at.hash); first != slot {
			continue
		}
		for n := at.node; n != 0; n = b.nodes[n].next {
			packed.Put(b.nodes[n].slot, b.bySlot.Get(b.nodes[n].slot).hash)
		}
	}
	packed.nodes = container.Trimmed(packed.nodes)
	*b = packed
}

// CopyFrom makes b a copy of src, recycled.
func (b *Buckets) CopyFrom(src *Buckets) {
	b.heads.CopyFrom(&src.heads)
	b.bySlot.CopyFrom(&src.bySlot)
	b.nodes, b.serial = append(b.nodes[:0], src.nodes...), src.serial
	b.free, b.retired = append(append(b.free[:0], src.free...), src.retired...), b.retired[:0]
}
