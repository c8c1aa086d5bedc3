// Package watch reloads a folder of prefabs while a game runs.
//
// [New] loads the folder and starts watching it. Nothing changes in the library
// until the game calls [Watcher.Apply], usually once a frame. A file with a
// mistake is reported there, and its last good version stays in use. To update
// the entities already spawned too, make the library with [prefab.LiveInstances].
//
// A file is read once it has been left alone for a tenth of a second, so it does
// not matter how an editor saves: in place, in pieces, or by renaming. Swap and
// backup files are ignored. Subfolders are watched as they appear.
//
// Changes are noticed through the operating system, which often misses those on
// network drives and behind symbolic links. There, and on wasm, give the files to
// [prefab.Library.Reload] yourself.
package watch
