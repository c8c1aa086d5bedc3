// Package life decides which entities take part in a frame and when they end.
//
// # Switching entities off
//
// [Active] switches off an entity and all its descendants, for every stock
// system. Ask about one entity with [IsActive], and about many with an
// [InactiveSet].
//
// # Hurting and killing
//
// [Damage] and [Heal] change a [Health]. A [Lifetime] ends an entity after a
// time. [Install] adds the systems that send each [Death] early in the
// Lifecycle phase and destroy the dead late in it, so a game's system between
// the two can still read them, or revive them.
package life
