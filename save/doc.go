// Package save writes a World to a file that later versions of the game can
// still open.
//
// # Saving and loading
//
// [WriteFile] and [ReadFile] work on a path, and a crash or a full disk leaves
// the old save whole. [Write] and [Read] work on streams. A save holds every
// entity under its own id, its named components, the hierarchy, the links of
// named relations, the named resources, and the order of iteration. A load
// adds to the World, or with [Replace] takes the place of what it holds.
//
// [Freeze] copies a World quickly, so that another goroutine can save it while the
// game goes on.
//
// # Parts of a World
//
// [WriteEntities] saves a [Subtree] or the entities of a query. [ReadCopy] gives
// fresh ids, so that one file can be loaded many times. For a player, see [Owned],
// [FreshIfTaken] and [WithResult].
//
// # What is saved
//
// Exported fields are saved, through structs, arrays, slices, maps and pointers.
// A type that this does not cover, such as [time.Time], is saved by its
// MarshalBinary or MarshalText method. Anything else is an error, unless its
// field is tagged `save:"-"` or its type is [Transient].
//
// # Changing a type
//
// Types match by name or alias, and fields by name. A new field gets its
// registered default, a lost one is dropped with a warning, and a number
// converts if it fits. Tag a renamed field `save:"was=OldName"`. [Migrate] is for
// everything else, and [Retire] for a type that has gone. [Check] finds what could
// not be saved.
//
// # Finding a desync
//
// [Hash] sums up the state that a save would hold, and [HashTypes] says where
// two Worlds differ. [Diff] lists the values that differ between two saves, and
// [Dump] writes one as JSON.
package save
