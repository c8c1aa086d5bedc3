package savefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
)

// Read reads in to its end, and checks the file.
func Read(in io.Reader) (*File, error) {
	body, sum, err := readFrame(in)
	if err != nil {
		return nil, err
	}
	p := parser{File: &File{Checksum: sum}, data: body}
	if p.sections(); p.err == nil {
		p.err = p.check()
	}
	switch {
	case p.err == nil:
		return p.File, nil
	case errors.Is(p.err, ErrNewer):
		return nil, p.err
	}
	return nil, fmt.Errorf("%w: %w", ErrDamaged, p.err)
}

// A parser keeps its first error, and after that reads only zeros.
type parser struct {
	*File
	data    []byte
	err     error
	layouts []Layout
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.data = nil
}

func (p *parser) take(n uint64) []byte {
	if n > uint64(len(p.data)) {
		p.fail("a length runs past the end of its section")
		return nil
	}
	taken := p.data[:n:n]
	p.data = p.data[n:]
	return taken
}

func (p *parser) uint(size uint64) uint64 {
	var b [8]byte
	copy(b[:], p.take(size))
	return le.Uint64(b[:])
}

// count reads the length of a list whose entries take at least so many bytes.
func (p *parser) count(least uint64) int {
	n := p.uint(4)
	if n*least > uint64(len(p.data)) || n > core.MaxEntities {
		p.fail("a count of %d is more than its section holds", n)
		return 0
	}
	return int(n)
}

// place reads a place in a list of n things. It is good only if p.err is nil.
func (p *parser) place(what string, n int) int {
	i := p.uint(4)
	if i >= uint64(n) {
		p.fail("there is no %s %d", what, i)
	}
	return int(i)
}

// name reads a name that is not among those seen, and adds it to them.
func (p *parser) name(seen map[string]bool) string {
	n, size := binary.Uvarint(p.data)
	p.take(uint64(max(size, 0)))
	name := string(p.take(n))
	if name == "" || seen[name] {
		p.fail("the name %.80q is empty or repeated", name)
	}
	seen[name] = true
	return name
}

func (p *parser) sections() {
	last := 0
	for len(p.data) > 0 {
		tag := int(p.uint(1))
		payload := p.take(p.uint(8))
		rest := p.data
		switch once := tag <= typesTag || tag == hierarchyTag || tag == originsTag; {
		case p.err != nil || tag >= optionalTag && tag != originsTag && tag != givenTag:
			continue
		case tag > resourceTag && tag < optionalTag:
			p.fail("%w: it has a section of kind %d", ErrNewer, tag)
		case tag < last || tag == last && once || last < typesTag && tag != last+1:
			p.fail("a section of kind %d is out of order", tag)
		default:
			p.data = payload
			if p.section(tag); len(p.data) > 0 {
				p.fail("a section of kind %d has bytes left over", tag)
			}
		}
		if last = tag; p.err == nil {
			p.data = rest
		}
	}
	if last < typesTag {
		p.fail("it has no list of types")
	}
}

func (p *parser) section(tag int) {
	switch tag {
	case layoutsTag:
		p.readLayouts()
	case typesTag:
		seen := map[string]bool{}
		for n := p.count(10); n > 0 && p.err == nil; n-- {
			t := Type{p.name(seen), uint32(p.uint(4)), p.layout()}
			if p.Types = append(p.Types, t); t.Version == 0 {
				p.fail("the type %.80q has version 0", t.Name)
			}
		}
	case groupTag:
		p.readGroup()
	case setTag:
		typ, members := p.typ(), p.numbers(1)
		p.Sets = append(p.Sets, Set{p.column(typ, members.Len()), members})
	case hierarchyTag:
		p.Parents = p.numbers(2)
	case relationTag:
		typ, sources, pairs := p.typ(), p.numbers(1), p.numbers(2)
		p.Relations = append(p.Relations, Relation{p.column(typ, pairs.Len()/2), sources, pairs})
	case resourceTag:
		p.Resources = append(p.Resources, p.column(p.typ(), 1))
	case originsTag:
		p.readOrigins()
	case givenTag:
		p.readGiven()
	}
}

func (p *parser) readOrigins() {
	if p.Origins = (Value{p.layout(), p.data}); p.err == nil {
		p.data, p.err = skip(p.Origins.Layout, 1, p.data, 0)
	}
}

func (p *parser) readGiven() {
	typ, n := p.typ(), p.uint(4)
	if p.err == nil && (n == 0 || n > core.MaxEntities || n > 1 && p.Types[typ].Layout.IsEmpty()) {
		p.fail("it has %d given values of the type %.80q", n, p.Types[typ].Name)
	}
	p.Given = append(p.Given, p.column(typ, int(n)))
}

func (p *parser) typ() int { return p.place("type", len(p.Types)) }

func (p *parser) readGroup() {
	types := make([]int, p.count(4+8))
	for i := range types {
		if types[i] = p.typ(); i > 0 && types[i] <= types[i-1] {
			p.fail("the types of a group are out of order")
		}
	}
	g := Group{First: p.Len, N: p.count(8), Columns: make([]Column, len(types))}
	for left := g.N; left > 0 && p.err == nil; {
		n := p.count(8)
		if left -= n; n == 0 || left < 0 {
			p.fail("the ids of a group do not add up")
		}
		p.IDs = append(p.IDs, entity.Run{Hi: p.uint(8), Lo: p.take(8 * uint64(n))})
	}
	if g.N > core.MaxEntities-p.Len {
		p.fail("it has more entities than a World can hold")
	}
	for i, typ := range types {
		g.Columns[i] = p.column(typ, g.N)
	}
	p.Len += g.N
	p.Groups = append(p.Groups, g)
}

// numbers reads a list with so many entities in each entry.
func (p *parser) numbers(each uint64) Numbers {
	list := Numbers(p.take(4 * each * uint64(p.count(4*each))))
	for i := range list.Len() {
		if uint(list.At(i)) >= uint(p.Len) {
			p.fail("there is no entity number %d", uint32(list.At(i)))
			break
		}
	}
	return list
}

func (p *parser) column(typ, n int) Column {
	data := p.take(p.uint(8))
	if p.err != nil {
		return Column{}
	}
	t, rest := &p.Types[typ], data
	var err error
	if !t.Layout.IsEmpty() {
		rest, err = skip(t.Layout, uint64(n), data, 0)
	}
	if err != nil {
		p.fail("in the type %.80q, %w", t.Name, err)
	} else if len(rest) > 0 {
		p.fail("a column of the type %.80q has bytes left over", t.Name)
	}
	return Column{typ, t.Layout, n, data}
}
