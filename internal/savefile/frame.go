package savefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"strings"
)

// Version is the newest format that this package reads, and the one it writes.
const Version = 1

// The ways in which a file can be unreadable.
var (
	ErrTruncated = errors.New("the save is cut short")
	ErrDamaged   = errors.New("the save is damaged")
	ErrForeign   = errors.New("not a Muster save")
	ErrNewer     = errors.New("the save is from a newer release")
)

const (
	magic       = "\x89MUSTER\n"
	headerSize  = 24
	trailerSize = 8
	// blockSize is how much is read or written at once, so that the checksum
	// finds it in the cache.
	blockSize = 128 << 10
)

// The tags of the sections, in the order that they come.
const (
	layoutsTag = iota + 1
	typesTag
	groupTag
	setTag
	hierarchyTag
	relationTag
	resourceTag

	optionalTag = 128 // and above: a reader that does not know the section skips it
	originsTag  = 183
	givenTag    = 184
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// A checksum is two CRCs with different polynomials. Together they are as strong
// as one of 64 bits, and both run in hardware.
type checksum struct{ c, ieee uint32 }

func (s *checksum) add(data []byte) {
	s.c, s.ieee = crc32.Update(s.c, castagnoli, data), crc32.Update(s.ieee, crc32.IEEETable, data)
}

func (s checksum) value() uint64 { return uint64(s.ieee)<<32 | uint64(s.c) }

func header(version uint32, bodySize uint64) []byte {
	h := le.AppendUint64(le.AppendUint32([]byte(magic), version), bodySize)
	return le.AppendUint32(h, crc32.Checksum(h, castagnoli))
}

// Frame returns the file with the given version and body.
func Frame(version uint32, body []byte) []byte {
	file := append(header(version, uint64(len(body))), body...)
	var sum checksum
	sum.add(file)
	return le.AppendUint64(file, sum.value())
}

func readHeader(in io.Reader, sum *checksum) (bodySize uint64, err error) {
	h := make([]byte, headerSize)
	n, err := io.ReadFull(in, h)
	if err != nil && !isEnd(err) {
		return 0, err
	}
	version, bodySize := le.Uint32(h[8:]), le.Uint64(h[12:])
	want := header(version, bodySize)
	switch intact := string(h[len(magic):]) == string(want[len(magic):]); {
	case !intact && !strings.HasPrefix(magic, string(h[:min(n, len(magic))])):
		return 0, ErrForeign
	case n < headerSize:
		return 0, fmt.Errorf("%w: it has %d bytes, fewer than a header", ErrTruncated, n)
	case string(h) != string(want) || version == 0 || bodySize > math.MaxInt64:
		return 0, fmt.Errorf("%w: its header is wrong", ErrDamaged)
	case version > Version:
		return 0, fmt.Errorf("%w: it has format version %d, and this release reads up to %d", ErrNewer, version, Version)
	}
	sum.add(h)
	return bodySize, nil
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// available returns how many bytes in is known to hold, or 0.
func available(in io.Reader) uint64 {
	switch in := in.(type) {
	case interface{ Len() int }:
		return uint64(max(in.Len(), 0))
	case fs.File:
		if info, err := in.Stat(); err == nil && info.Mode().IsRegular() {
			return uint64(info.Size())
		}
	}
	return 0
}

// readFrame reads in to its end, and returns the body and the checksum.
func readFrame(in io.Reader) ([]byte, uint64, error) {
	var sum checksum
	size, err := readHeader(in, &sum)
	if err != nil {
		return nil, 0, err
	}
	cut := func(got int, err error) error {
		if !isEnd(err) {
			return err
		}
		return fmt.Errorf("%w: it has %d of its %d bytes", ErrTruncated, headerSize+uint64(got), headerSize+size+trailerSize)
	}
	var body []byte
	for uint64(len(body)) < size {
		if len(body) == cap(body) {
			room := min(size, max(2*uint64(len(body)), available(in), 4096))
			if room > math.MaxInt {
				return nil, 0, fmt.Errorf("a save of %d bytes is too large for this machine", size)
			}
			body = append(make([]byte, 0, room), body...)
		}
		block := body[len(body):cap(body)]
		block = block[:min(len(block), blockSize)]
		if n, err := io.ReadFull(in, block); err != nil {
			return nil, 0, cut(len(body)+n, err)
		}
		sum.add(block)
		body = body[:len(body)+len(block)]
	}
	trailer := make([]byte, trailerSize+1)
	switch n, err := io.ReadFull(in, trailer); {
	case n < trailerSize || err != nil && !isEnd(err):
		return nil, 0, cut(len(body)+n, err)
	case le.Uint64(trailer) != sum.value():
		return nil, 0, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	case n > trailerSize:
		return nil, 0, fmt.Errorf("%w: more bytes follow its end", ErrDamaged)
	}
	return body, sum.value(), nil
}
