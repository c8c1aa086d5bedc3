// Package savefile reads and writes the structure of a save, with no knowledge
// of a game's types. docs/save-format.md specifies the format.
//
// A [Builder] makes a file. [Read] checks one completely, so that whoever uses
// the resulting [File] can trust every length, number and value in it. A [Value]
// looks inside the values, and a [Layout] says how they are encoded.
package savefile
