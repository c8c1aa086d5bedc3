// Package deep copies and compares values by content.
//
// A [Detacher] gives a copied value its own slices and maps. An [Equality] tells
// whether a value still has the content of such a copy. The two agree on what a
// value owns and what it shares, so a value always equals its own detached copy.
package deep
