// Package storage holds component values. It is the bottom layer of Muster
// and knows nothing of entities or worlds; games do not need to import it.
//
// A [Layout] describes a Go type well enough to allocate, copy and clear its
// values under the garbage collector's rules. Three containers build on it:
//
//   - [Rows] is a set of dense typed columns of equal length, and a [Route]
//     moves rows between two of them. A [Source] writes a row from a struct.
//   - [SparseSet] maps small integer keys to values packed in pages.
//   - [Arena] hands out cells that never move.
//
// Row numbers are bounds-checked. A function that takes an unsafe.Pointer
// trusts it to point to a value of the right Layout. None of the containers
// locks: any number of goroutines may read one that nobody is changing.
package storage
