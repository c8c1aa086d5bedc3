package savefile

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/muster/muster/internal/core"
)

// A Builder collects a whole file, so that nothing is written unless all of it
// can be. Call its methods in the order of the sections, and follow each one
// that opens a section with its columns.
type Builder struct {
	// Buf is the body so far, less what is borrowed. A column appends to it.
	Buf []byte

	loans    []loan
	borrowed int
	section  mark
	layouts  map[*Layout]int // their places in the file
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder returns an empty Builder, perhaps with the memory of a released one.
func NewBuilder() *Builder { return builders.Get().(*Builder) }

// Release ends the use of b. Only the memory of a small file is kept for the next.
func (b *Builder) Release() {
	if cap(b.Buf) <= 64<<10 {
		clear(b.layouts)
		*b = Builder{Buf: b.Buf[:0], layouts: b.layouts}
		builders.Put(b)
	}
}

// A loan is bytes that belong at a place in Buf, and are not copied there.
type loan struct {
	at   int
	data []byte
}

// A mark is a length that is not yet known.
type mark struct{ end, borrowed int }

func (b *Builder) openLength() mark {
	b.Buf = le.AppendUint64(b.Buf, 0)
	return mark{len(b.Buf), b.borrowed}
}

func (b *Builder) closeLength(m mark) {
	if m.end > 0 {
		le.PutUint64(b.Buf[m.end-8:], uint64(len(b.Buf)-m.end+b.borrowed-m.borrowed))
	}
}

func (b *Builder) open(tag byte) {
	b.closeLength(b.section)
	b.Buf = append(b.Buf, tag)
	b.section = b.openLength()
}

func (b *Builder) number(n int) { b.Buf = le.AppendUint32(b.Buf, uint32(n)) }

func (b *Builder) numbers(list []uint32, each int) {
	b.number(len(list) / each)
	b.Buf = slices.Grow(b.Buf, 4*len(list))
	for _, n := range list {
		b.Buf = le.AppendUint32(b.Buf, n)
	}
}

// AppendString appends a String, Binary or Text value.
func AppendString[S string | []byte](buf []byte, s S) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(s))), s...)
}

// Types adds the layouts and the types, which other sections give by their
// places in the list. The layouts include some further ones.
func (b *Builder) Types(types []Type, further ...*Layout) {
	var roots []*Layout
	for _, t := range types {
		roots = append(roots, t.Layout)
	}
	b.open(layoutsTag)
	b.listLayouts(append(roots, further...))

	b.open(typesTag)
	b.number(len(types))
	for _, t := range types {
		b.Buf = AppendString(b.Buf, t.Name)
		b.Buf = le.AppendUint32(b.Buf, t.Version)
		b.number(b.layouts[t.Layout])
	}
}

// Group opens a section for the entities in some slots of w, which have the
// given types, in increasing order. A column follows for each type.
func (b *Builder) Group(types []uint32, w *core.World, slots []uint32) {
	b.open(groupTag)
	b.numbers(types, 1)
	b.number(len(slots))
	buf := slices.Grow(b.Buf, 8*len(slots)+1024)
	for len(slots) > 0 {
		first, _ := w.IDAt(slots[0]).Halves()
		count, n := len(buf), 0
		buf = le.AppendUint64(le.AppendUint32(buf, 0), first)
		for ; n < len(slots); n++ {
			hi, lo := w.IDAt(slots[n]).Halves()
			if hi != first {
				break
			}
			buf = le.AppendUint64(buf, lo)
		}
		le.PutUint32(buf[count:], uint32(n))
		slots = slots[n:]
	}
	b.Buf = buf
}

// Set opens a section for a component of the entities with the given numbers.
func (b *Builder) Set(typ uint32, members []uint32) {
	b.open(setTag)
	b.number(int(typ))
	b.numbers(members, 1)
}

// Hierarchy adds pairs of a child and its parent.
func (b *Builder) Hierarchy(pairs []uint32) {
	b.open(hierarchyTag)
	b.numbers(pairs, 2)
}

// Relation opens a section for pairs of a source and a target.
func (b *Builder) Relation(typ uint32, sources, pairs []uint32) {
	b.open(relationTag)
	b.number(int(typ))
	b.numbers(sources, 1)
	b.numbers(pairs, 2)
}

// Resource opens a section for a column of one value.
func (b *Builder) Resource(typ uint32) {
	b.open(resourceTag)
	b.number(int(typ))
}

// Origins adds the section of that name: one value, of a layout that Types was given.
func (b *Builder) Origins(v Value) {
	b.open(originsTag)
	b.number(b.layouts[v.Layout])
	b.Borrow(v.Data)
}

// Given opens a section for a column of n values that prefabs gave.
func (b *Builder) Given(typ uint32, n int) {
	b.open(givenTag)
	b.number(int(typ))
	b.number(n)
}

// Column adds a column, whose values fill appends to Buf or gives to Borrow.
func (b *Builder) Column(l *Layout, fill func() error) error {
	defer b.closeLength(b.openLength())
	if l.IsEmpty() {
		return nil
	}
	return fill()
}

// Borrow adds bytes that will not change before Flush returns.
func (b *Builder) Borrow(data []byte) {
	if len(data) < 16<<10 {
		b.Buf = append(b.Buf, data...)
		return
	}
	b.loans = append(b.loans, loan{len(b.Buf), data})
	b.borrowed += len(data)
}

// Flush writes the file.
func (b *Builder) Flush(out io.Writer) error {
	b.closeLength(b.section)
	size := len(b.Buf) + b.borrowed
	if buffer, ok := out.(*bytes.Buffer); ok {
		buffer.Grow(headerSize + size + trailerSize)
	}
	var sum checksum
	var err error
	write := func(data []byte) {
		for block := range slices.Chunk(data, blockSize) {
			if err != nil {
				return
			}
			sum.add(block)
			var n int
			if n, err = out.Write(block); err == nil && n < len(block) {
				err = io.ErrShortWrite
			}
		}
	}
	write(header(Version, uint64(size)))
	done := 0
	for _, l := range b.loans {
		write(b.Buf[done:l.at])
		write(l.data)
		done = l.at
	}
	write(b.Buf[done:])
	write(le.AppendUint64(nil, sum.value()))
	return err
}
