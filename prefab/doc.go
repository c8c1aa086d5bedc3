// Package prefab spawns entities from text files that designers write:
//
//	name = HeavyTank
//	extends = Tank
//	component = Health: maxHealth=250 / health=250
//	child = Turret: Transform.position=0,1.2,0
//
// docs/prefabs.md in the repository describes the format.
//
// # Loading
//
// A [Library] holds the files, from [Library.LoadFS] or [Library.Load], in any
// order. Components are found by their registered names. [Library.Check] tries
// every prefab against a World's types, and is worth calling at start-up.
// [Library.Names], [Library.NamesIn] and [Library.Info] say what is loaded.
//
// # Spawning
//
// [Library.Spawn] makes an entity and its children, with [Overrides] if given.
// [Library.SpawnWith] takes a parent and typed values instead.
// For hot paths, [Library.Compile] returns a [Prefab] to keep, which also spawns
// in batches. Without overrides a spawn parses nothing, and it allocates only for
// the slices and maps that its components hold, and for live references.
//
// # Mistakes
//
// An [Error] gives its file, line and column. A call that fails leaves the
// library and the World as they were. Warnings go to a [log/slog] logger, each
// once; see [WithLogger] and [Strict].
//
// # Editing while the game runs
//
// [Library.Reload] takes changed files and keeps the last good version of any
// that is broken. Package watch feeds it from a folder. With [LiveInstances] new
// values also reach the entities already spawned, and with [LiveChildren] new
// children do. [Library.Reattach] does the same for entities from a save.
//
// # Writing
//
// [Write] turns an entity and its children back into files.
package prefab
