package wire

import "bytes"

// A blob is sent as edits to its baseline. Each keeps some bytes where they are, and then
// gives some. Last comes the number of bytes to take from the baseline's end:
//
//	baseline  [ a b c d e f g h ]
//	blob      [ a b X d e Y Y Y g h ]     keep 2, "X"; keep 2, "YYY"; the last 2

// shortestKept is the fewest equal bytes that are worth starting a new edit for.
const shortestKept = 4

func (w *Writer) edits(from, to []byte) {
	tail := commonSuffix(from, to)
	from, to = from[:len(from)-tail], to[:len(to)-tail]
	for len(to) > 0 {
		keep := commonPrefix(from, to)
		end := keep
		for end < len(to) && !keeps(from, to, end) {
			end++
		}
		w.flag(true)
		w.count(uint64(keep))
		w.bytes(to[keep:end])
		from, to = from[min(end, len(from)):], to[end:]
	}
	w.flag(false)
	w.count(uint64(tail))
}

func keeps(from, to []byte, at int) bool {
	end := at + shortestKept
	return end <= min(len(from), len(to)) && le.Uint32(from[at:]) == le.Uint32(to[at:])
}

// stretch is how many bytes are compared at once.
const stretch = 256

func commonPrefix(a, b []byte) (n int) {
	limit := min(len(a), len(b))
	for n+stretch <= limit && bytes.Equal(a[n:n+stretch], b[n:n+stretch]) {
		n += stretch
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) int {
	i, j := len(a), len(b)
	for min(i, j) >= stretch && bytes.Equal(a[i-stretch:i], b[j-stretch:j]) {
		i, j = i-stretch, j-stretch
	}
	for min(i, j) > 0 && a[i-1] == b[j-1] {
		i, j = i-1, j-1
	}
	return len(a) - i
}

// appendEdited appends the blob that the next edits make of a baseline. If known is false
// the baseline is not at hand, and only the Reader's place afterwards means anything.
// No byte of the baseline is taken twice, so a blob grows only by what is sent.
func (r *Reader) appendEdited(buf, from []byte, known bool) []byte {
	start, kept := len(buf), uint64(0)
	for r.flag() {
		keep, given := r.count(), r.bytes()
		if at := uint64(len(buf) - start); known && keep > 0 {
			if kept = at + keep; kept > uint64(len(from)) {
				r.fail()
				return buf
			}
			buf = append(buf, from[at:kept]...)
		}
		buf = append(buf, given...)
	}
	switch tail := r.count(); {
	case !known:
	case kept+tail > uint64(len(from)):
		r.fail()
	default:
		buf = append(buf, from[len(from)-int(tail):]...)
	}
	return buf
}
