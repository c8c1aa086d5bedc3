// Package kit gathers Muster's stock components and systems. Each domain is a
// package of its own that also works alone: transform, physics, anim, ai,
// audio, life, tile and render. Package spatial finds the neighbours of points,
// and package tiled, which has a Register of its own, reads Tiled's maps.
//
// # Using the components
//
// [Register] names them all, so that prefabs and saves can find them.
//
// # Running the systems
//
// [Install] adds them all to a scheduler. Each sees where the phases before it
// left things, and skips entities that life.Active switches off.
//
// # Multiplayer
//
// [Replicated] lists the rules by which a server sends them to its clients.
//
// # Scripts
//
// [Script] names code for the game's own scripting engine to run.
package kit
