// Package core is the engine behind registry.World. The public packages are
// typed shells over it: registry.World, Entity and Component convert to
// [World], [ID] and [Type].
//
// An id names its slot, so finding a value takes one record and one column:
//
//	id [ key | counter | slot ]
//	                       |
//	records  [ id | row | table, flags ]
//	                 |      |
//	         bases[table] + row * size
//
// While a loop is open no value moves. A change then takes effect in the
// records at once, and the row follows when the outermost loop ends.
//
// # State
//
// Each kind of state has one owner, and Reset, Shrink, Snapshot and Restore walk
// the list of them (owner.go, reset.go, snapshot.go). Those that need nothing
// from the World are packages: entity, links, dispose, changelog and buckets. The others
// are in typeset.go, tables.go, sparse.go, relation.go, resource.go, changes.go,
// indexset.go, hooks.go, pending.go, loops.go and query.go.
//
// # Changes
//
// These call the owners directly: create.go, bundle.go, clone.go, move.go, addremove.go,
// bundlechange.go, required.go, destroy.go, parents.go, batch.go and settle.go. Their hooks
// run through arrivals.go and removals.go.
//
// # Loops
//
// A query has a plan (plan.go, backlog.go). A Cursor takes whole tables
// (cursor.go) or looks for candidates (scan.go, union.go), which it may have to
// sift (gather.go, passes.go, block.go). rows.go has its protocol with a row loop.
// Links, change lists, indexes and sorts have loops of their own, in walk.go,
// changereader.go, index.go and revisit.go.
// A question about one entity needs no loop: see get.go and keytable.go.
//
// docs/architecture.md has a glossary, and the steps to add a kind of state.
package core
