// Package view loops over the entities that have given components.
//
// # Views
//
// [Of], [Of2] and so on up to [Of8] return a view of the entities that have
// every one of their types. A view is a small value: build it fresh each frame,
// which allocates nothing, or keep it. It has:
//
//   - All and Each, which hand out a pointer to each component, row by row.
//   - Sorted and Shuffled, which do the same in another order.
//   - Chunks, which hands out slices, and is as fast as a loop over slices.
//   - Entities, Count, Get for one entity, and Single for the only one.
//   - Parallel, which spreads the chunks over several goroutines.
//
// A [Filter] narrows a view: [With], [Without], [AnyOf], [Linked] and
// [LinkedTo]. [Optional] and [IncludeDisabled] widen it.
//
// # Queries
//
// A [Query] selects by [registry.TypeID], for types that are only known at run
// time. [All], [Any] and [Excluding] make one. [AddAll], [SetAll], [RemoveAll]
// and [DestroyAll] change everything in a view or query at once.
//
// # Changing the World in a loop
//
// Every change is allowed in a loop, and is seen at once. A loop visits exactly
// once each entity that matched when it began and still matches at its turn. It
// never visits one that does not match at that moment, or one created after it
// began. Pointers to components stay good until the outermost loop ends. A loop
// needs no closing.
package view

//go:generate go run ./internal/gen
