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
// It is the path that is watched. The folder, or one above it, may be renamed,
// replaced or linked elsewhere. While nothing is there, the prefabs stay as they
// are and Apply reports it once. Links to files and to folders are followed.
//
// Most changes are announced by the operating system. The others, as on network
// drives, are found by listing the folder twice a second, or less often if that
// would take more than a fiftieth of the time. On wasm [New] fails; there, give
// the files to [prefab.Library.Reload] yourself.
package watch
