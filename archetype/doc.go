// Package archetype groups entities by their set of component types. Games do
// not need to import it.
//
// A [Mask] is a set of type ids. A [Table] stores the entities of one Mask,
// with a column for each type that has a size. A [Graph] makes each Table once
// and remembers the [Edge] that adds or removes a type:
//
//	        A            B
//	{ } <-------> {A} <-------> {A,B}
//	 ^                            ^
//	 |     B              A       |
//	 +---------> {B} <------------+
package archetype
