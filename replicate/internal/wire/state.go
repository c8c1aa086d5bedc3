package wire

import "iter"

// A State is the values of one entity, in order of column. It is never sent as it is.
//
//	[ column: 2 bytes | length: 4 bytes | value ] ...
type State []byte

// PartOverhead is what a State adds to each value.
const PartOverhead = 6

// noColumn comes after every column.
const noColumn = MaxColumns

// Add appends the value of a column that follows all those in s.
func (s State) Add(column int, value []byte) State {
	return append(le.AppendUint32(le.AppendUint16(s, uint16(column)), uint32(len(value))), value...)
}

// next splits off the first value.
func (s State) next() (column int, value []byte, rest State) {
	if len(s) < PartOverhead {
		return noColumn, nil, nil
	}
	end := PartOverhead + le.Uint32(s[2:])
	return int(le.Uint16(s)), s[PartOverhead:end:end], s[end:]
}

// All yields each column with its value.
func (s State) All() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for len(s) > 0 {
			column, value, rest := s.next()
			if s = rest; !yield(column, value) {
				return
			}
		}
	}
}

// Get returns the value of a column, or nil.
func (s State) Get(column int) []byte { return s.Seek(column) }

// Seek is Get for columns that are asked for in ascending order. It drops those before.
func (s *State) Seek(column int) []byte {
	for {
		found, value, rest := s.next()
		if found == column {
			return value
		}
		if found > column {
			return nil
		}
		*s = rest
	}
}
