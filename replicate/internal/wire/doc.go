// Package wire is the format of replication's packets, which docs/wire-format.md
// leads to. It knows bytes and layouts, and nothing of a World.
//
// A value travels in the encoding of package savefile. A [Shape] cuts that encoding into
// leaves, the units that are sent when they change. The values of one entity make a
// [State], and a record gives a State as its difference from an earlier one:
//
//	packet   [ header | record | record | ... | checksum ]
//	record   [ alias | age of the baseline | column | column | ... ]
//	column   [ which | mask of changed leaves | difference | difference | ... ]
//
// An [Encoder] writes records and a [Decoder] reads them. Nothing that is read is trusted.
package wire
