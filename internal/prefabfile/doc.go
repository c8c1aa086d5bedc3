// Package prefabfile finds, decodes and parses prefab files. It knows their
// syntax but no component types: parameters stay text, with their positions,
// until package prefab binds them to a World.
//
// [Walk] finds the files of a folder, [Read] takes one in within the size limit,
// and [Parse] turns it into a [File] and its [Problem] list. [Source.Locate]
// turns a byte offset into a line, a column and an excerpt.
package prefabfile
