// Package physics moves bodies and keeps them out of each other. Motion is
// linear only: nothing here turns an entity.
//
// # Moving things
//
// Give an entity a Transform and a [RigidBody], and call [Install]. Set its
// Velocity to push it. [Gravity] is a resource.
//
// # Making them solid
//
// A [Collider] is a box, sphere, capsule or plane. Its Layer and Mask choose
// what it meets. Each step sends a [Contact] for each touching pair.
//
// # Trigger zones
//
// A Collider with IsTrigger set stops nothing, and sends a [Trigger] as others
// enter, stay and exit.
//
// # Asking what is where
//
// A [Space] answers ray casts and overlap queries.
package physics
