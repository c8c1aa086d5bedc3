// Package ebitengame runs a Scheduler in an Ebitengine window, with drawing, sound
// and keys.
//
// # Running a game
//
// [New] makes a [Game]. Give its Renderer textures and its Player clips, set Advance
// to read the [Keys] and Overlay to draw a HUD, and call [Game.Run]. [Game.DrawLabel]
// writes text.
//
// # Testing a game
//
// A [Script] stands in for the keyboard and the clock, so that each run is the same.
// [ReadScript] makes one from a file. [Game.Screenshot] writes a frame as a PNG.
// [Game.RunHeadless] plays a Script with no window.
package ebitengame
