package save

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
)

// encodedValues has the values that [Freeze] encoded, by the id of their type less
// one. An element is nil for a type whose values are still to be encoded.
type encodedValues []*encodedColumn

func (e encodedValues) of(t *core.Type) *encodedColumn {
	if e == nil {
		return nil
	}
	return e[t.ID()-1]
}

func (e encodedValues) any() bool {
	return slices.ContainsFunc(e, func(c *encodedColumn) bool { return c != nil })
}

// An encodedColumn stands in for the codec of one type. It knows each value by its
// address, and does not read it again.
type encodedColumn struct {
	codec     *savecodec.Type
	data      []byte
	addresses []core.Pointer
	starts    []int         // Value i is data[starts[i]:starts[i+1]].
	errs      map[int]error // These values could not be encoded.

	next   int                  // Most values are asked for in the order added.
	places map[core.Pointer]int // This is made when one is not.
}

// emptied returns a column with no values, and with the memory of c unless that is nil.
func (c *encodedColumn) emptied(codec *savecodec.Type) *encodedColumn {
	if c == nil {
		c = new(encodedColumn)
	}
	clear(c.addresses)
	*c = encodedColumn{codec: codec, data: c.data[:0], addresses: c.addresses[:0], starts: append(c.starts[:0], 0)}
	return c
}

func (c *encodedColumn) add(p core.Pointer) {
	if data, _, err := c.codec.Append(c.data, p, 1); err == nil {
		c.data = data
	} else if c.errs == nil {
		c.errs = map[int]error{len(c.addresses): err}
	} else {
		c.errs[len(c.addresses)] = err
	}
	c.addresses, c.starts = append(c.addresses, p), append(c.starts, len(c.data))
}

func (c *encodedColumn) find(p core.Pointer) int {
	if c.next < len(c.addresses) && c.addresses[c.next] == p {
		return c.next
	}
	if c.places == nil {
		c.places = make(map[core.Pointer]int, len(c.addresses))
		for i, address := range c.addresses {
			c.places[address] = i
		}
	}
	return c.places[p]
}

// appendValue appends the encoding of the value at p. If c is nil, that comes from
// the codec. Otherwise the value is one that c was given.
func (c *encodedColumn) appendValue(buf []byte, codec *savecodec.Type, p core.Pointer) (_ []byte, err error) {
	if c == nil {
		buf, _, err = codec.Append(buf, p, 1)
		return buf, err
	}
	i := c.find(p)
	c.next = i + 1
	return append(buf, c.data[c.starts[i]:c.starts[i+1]]...), c.errs[i]
}
