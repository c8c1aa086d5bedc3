// Package anim moves entities over time. [Install] adds its systems to the
// Animation phase.
//
// # Playing keyframes
//
// A [Clip] holds a [Track] each for position, rotation and scale. An [Animator]
// plays its own entity's Clip or shares another's, in one of three [Mode]s.
//
// # Animating a sprite
//
// A [SpriteSheet] cuts a texture into frames and names clips of them, and a
// [SpriteAnimator] plays one.
//
// # Posing a skeleton
//
// A [Skin] lists joint entities and receives their bone matrices. A Clip's
// Joints move them.
//
// # Following a path
//
// A [SplineFollower] travels along a [Spline] at constant speed.
//
// # Bad values
//
// Whatever is missing, empty or not finite is left out, and the Transform
// keeps the value it had.
package anim
