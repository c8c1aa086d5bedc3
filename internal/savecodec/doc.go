// Package savecodec takes Go values to and from the encoding of package savefile.
//
// [For] describes a Go type once. The resulting [Type] encodes values and hashes
// them, and a [Decoder] matches it against a layout from a file, field by field.
// None of them ever reads a padding byte.
//
// A core.Pointer that travels with a Type is the address of a value of its Go
// type, or of the first of several that follow one another in memory.
package savecodec
