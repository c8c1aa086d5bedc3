// Package ai steers bodies: it reads where things are in this frame, and
// writes the velocity that the next physics step moves them by.
//
// # Going towards or away
//
// Give an entity a physics.RigidBody and a [Steering] whose Behavior is [Seek],
// [Arrive] or [Flee], and call [Install]. The goal is another entity or a
// fixed point.
//
// # Patrolling
//
// [Patrol] walks the waypoints of the entity's [Route].
package ai
