// Package physics moves bodies and keeps them out of each other. Motion is
// linear only: nothing here turns an entity.
//
// # Moving things
//
// Give an entity a Transform and a [RigidBody], and call [Install]. Set its
// Velocity to push it, and in a 2D game its Lock. [Gravity] is a resource. A
// [Character] walks on slopes, steps and platforms.
//
// # Making them solid
//
// A [Collider] is a box, sphere, capsule or plane. Its Layer and Mask choose
// what it meets. Tile layers collide as grids. Each step sends a [Contact] for
// each touching pair. [Immovable] makes a static collider cost next to nothing.
//
// # Trigger zones
//
// A Collider with IsTrigger set stops nothing, and sends a [Trigger] as others
// enter, stay and exit.
//
// # Asking what is where
//
// A [Space] answers ray casts, shape sweeps and overlap queries.
package physics
