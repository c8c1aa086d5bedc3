// Package transform places entities in space. A [Transform] is a pose relative
// to the entity's parent; an ancestor without one counts as the identity.
// Matrices act on column vectors, +Y is up and an entity faces its -Z axis.
//
// # Reading and moving one entity
//
// Write to a Transform through its pointer, or use the getters and setters from
// [LocalPosition] to [SetWorldScale]. [WorldMatrix] and the other getters are
// never stale, and take time in proportion to the entity's depth.
//
// # Turning
//
// [LookAt] aims an entity at a point. [FromEuler] and [ToEuler] convert between
// quaternions and degrees.
//
// # Changing parents
//
// [Reparent] keeps either the local or the world pose.
//
// # Reading many entities
//
// [Propagate] brings a cache of world matrices up to date, rebuilding only what
// changed, and [Poses] reads it in constant time. The matrices have the same
// bits on every platform, with or without the AVX2 assembly, which the purego
// build tag leaves out.
//
// # Bad values
//
// A Transform that holds a NaN or an infinity, or whose world matrix would
// overflow, counts as the identity, so its descendants stay finite.
package transform
