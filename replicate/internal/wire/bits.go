package wire

import (
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// A Writer appends bits to a slice, filling each byte from its lowest bit. A copy of
// a Writer is a place to go back to.
type Writer struct {
	buf     []byte
	pending uint64
	n       uint // This many bits are pending, fewer than 32.
}

// Len returns the number of bits written.
func (w *Writer) Len() int { return 8*len(w.buf) + int(w.n) }

// short writes v, which fits in n bits, for an n of at most 32.
func (w *Writer) short(v uint64, n uint) {
	w.pending |= v << (w.n & 63)
	if w.n += n; w.n >= 32 {
		w.buf = le.AppendUint32(w.buf, uint32(w.pending))
		w.pending, w.n = w.pending>>32, w.n-32
	}
}

// long is short for an n of up to 64.
func (w *Writer) long(v uint64, n uint) {
	if n > 32 {
		w.short(v&(1<<32-1), 32)
		v, n = v>>32, n-32
	}
	w.short(v, n)
}

func (w *Writer) flag(set bool) bool {
	var bit uint64
	if set {
		bit = 1
	}
	w.short(bit, 1)
	return set
}

// count writes a number below 2⁶³ in Elias's gamma code, so that 0 takes one bit.
func (w *Writer) count(v uint64) {
	n := uint(bits.Len64(v+1)) - 1
	if low := v + 1 - 1<<n; n < 16 {
		w.short((low<<1|1)<<n, 2*n+1)
	} else {
		w.long(1<<n, n+1)
		w.long(low, n)
	}
}

// bytes writes a length, zeros up to the end of a byte, and data.
func (w *Writer) bytes(data []byte) {
	w.count(uint64(len(data)))
	w.buf = append(w.finish(), data...)
}

// finish fills the last byte with zeros, and returns all that was written.
func (w *Writer) finish() []byte {
	w.buf = le.AppendUint32(w.buf, uint32(w.pending))[:len(w.buf)+int(w.n+7)/8]
	w.pending, w.n = 0, 0
	return w.buf
}

// A Reader reads what a Writer wrote. Past the end, or after an impossible number, it
// has failed and reads only zeros.
type Reader struct {
	data   []byte
	at     uint // in bits
	failed bool
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Err returns an error if r has failed.
func (r *Reader) Err() error {
	if r.failed {
		return errCut
	}
	return nil
}

func (r *Reader) fail() { *r = Reader{failed: true} }

// peek returns the next 57 bits or more.
func (r *Reader) peek() uint64 {
	rest := r.data[r.at/8:]
	if len(rest) >= 8 {
		return le.Uint64(rest) >> (r.at % 8)
	}
	var last [8]byte
	copy(last[:], rest)
	return le.Uint64(last[:]) >> (r.at % 8)
}

func (r *Reader) short(n uint) uint64 {
	v := r.peek() & (1<<n - 1)
	if r.at += n; r.at > 8*uint(len(r.data)) {
		r.fail()
		return 0
	}
	return v
}

func (r *Reader) long(n uint) uint64 {
	if n > 32 {
		return r.short(32) | r.short(n-32)<<32
	}
	return r.short(n)
}

func (r *Reader) flag() bool { return r.short(1) != 0 }

// maxCountBits bounds what count reads.
const maxCountBits = 48

func (r *Reader) count() uint64 {
	n := uint(bits.TrailingZeros64(r.peek()))
	if n > maxCountBits {
		r.fail()
		return 0
	}
	r.long(n + 1)
	if v := r.long(n) + 1<<n - 1; !r.failed {
		return v
	}
	return 0
}

func (r *Reader) bytes() []byte {
	n := r.count()
	return r.Take(n)
}

// Take goes on to the start of a byte, and returns the next n bytes.
func (r *Reader) Take(n uint64) []byte {
	start := uint64(r.at+7) / 8
	if n > uint64(len(r.data))-start {
		r.fail()
		return nil
	}
	r.at = 8 * uint(start+n)
	return r.data[start : start+n : start+n]
}

// Rest returns the bytes that have not been begun, and leaves them to be read.
func (r *Reader) Rest() []byte { return r.data[(r.at+7)/8:] }

// MaxNumber bounds ticks, offsets and the like, so that sums of a few cannot overflow.
const MaxNumber = 1 << 60

// Number reads an unsigned varint of at most MaxNumber.
func (r *Reader) Number() uint64 {
	v, n := binary.Uvarint(r.Rest())
	if n <= 0 || v > MaxNumber {
		r.fail()
		return 0
	}
	r.Take(uint64(n))
	return v
}

// Sized reads a Number, and that many bytes.
func (r *Reader) Sized() []byte { return r.Take(r.Number()) }

func (r *Reader) word(size uint64) uint64 {
	var b [8]byte
	copy(b[:], r.Take(size))
	return le.Uint64(b[:])
}

// End returns an error unless all of the data, and no more, has been read.
func (r *Reader) End() error {
	if len(r.Rest()) > 0 {
		return Damaged("it has bytes left over")
	}
	return r.Err()
}

// AppendNumbers appends what Reader.Number reads.
func AppendNumbers(buf []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		buf = binary.AppendUvarint(buf, n)
	}
	return buf
}

func zigzag(d int64) uint64 { return uint64(d<<1) ^ uint64(d>>63) }

func unzigzag(z uint64) int64 { return int64(z>>1) ^ -int64(z&1) }
