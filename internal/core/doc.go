// Package core is the engine behind registry.World. The public packages are
// typed shells over it: registry.World, Entity and Component convert to
// [World], [ID] and [Type].
//
// An id holds its slot, so finding a value takes one record and one column:
//
//	id [ key | counter | slot ]
//	                       |
//	records  [ id | row | table, flags ]
//	                 |      |
//	Type.bases[table] + row * size
//
// While a loop is open no value moves. A change then takes effect in the
// records at once, and the row follows when the outermost loop ends:
//
//	record [ id | entry | no table ]      table keys [ 4 | mark+entry | 9 ]
//	                |                                         |
//	touched  [ id | slot | row | from | to | stash ] <--------+
//
// By task:
//
//   - Entities: slots.go, adopt.go, destroy.go, clone.go
//   - Types and values: types.go, register.go, get.go, change.go, shape.go
//   - Loops: loop.go, pending.go, settle.go
//   - Queries: query.go, plan.go, backlog.go, cursor.go, stretch.go,
//     scan.go, sieve.go, batch.go
//   - Links: links.go, hierarchy.go, relation.go
//   - The whole World: reset.go, snapshot.go
package core
