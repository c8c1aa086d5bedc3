// Package tool is the muster command as a library, so that a game can have it
// for its own component types.
//
// Write a main package that calls [Main] with the function that registers the
// game's types. [Run] does the same without touching the process, for a test or
// for a subcommand of the game itself.
package tool
