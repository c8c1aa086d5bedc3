package prefab

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/typeinfo"
)

// maxListBytes bounds the lists of one spawn's descendants. Each entity gets its
// own copy, so a few small files could otherwise ask for terabytes.
const maxListBytes = literal.MaxListBytes

var errListLimit = fmt.Errorf("one spawn would copy more lists than the limit of %d GiB", maxListBytes>>30)

// listsIn returns the bytes of the lists in some values.
func (c *compiler) listsIn(parts ...part) (size int64) {
	for _, p := range parts {
		if deep.For(p.goType) != nil {
			size += c.lists.in(p.value, nil)
		}
	}
	return size
}

// addLists counts the lists of a child or a link of n, and those below it.
func (c *compiler) addLists(n *node, own, below int64, at prefabfile.Token) {
	if max(n.listBytes, below) <= maxListBytes && n.listBytes+own+below > maxListBytes {
		n.problems.Errorf(at.Offset, "%v", errListLimit)
	}
	n.listBytes = min(n.listBytes+own+below, maxListBytes+1)
}

// listSizes remembers the size of each outermost slice, since many recipes share
// one. A nil listSizes remembers nothing.
type listSizes map[sliceID]int64

type sliceID struct {
	first reflect.Value // its first element
	len   int
}

// in returns the bytes of the slices in v, through its fields and elements. Around
// holds the slices that v lies in, so that one that holds itself counts once.
func (known listSizes) in(v reflect.Value, around []sliceID) (size int64) {
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range typeinfo.Of(v.Type()).Fields {
			if f.Type.HasPointers {
				size += known.in(v.Field(f.Index), around)
			}
		}
	case reflect.Array:
		size = known.inElements(v, around)
	case reflect.Slice:
		if v.Len() == 0 {
			return 0
		}
		id := sliceID{v.Index(0), v.Len()}
		if size = known[id]; size == 0 && !slices.Contains(around, id) {
			size = int64(v.Len())*int64(v.Type().Elem().Size()) + listSizes(nil).inElements(v, append(around, id))
			if known != nil {
				known[id] = size
			}
		}
	}
	return size
}

func (known listSizes) inElements(v reflect.Value, around []sliceID) (size int64) {
	if deep.For(v.Type().Elem()) != nil {
		for i := range v.Len() {
			size += known.in(v.Index(i), around)
		}
	}
	return size
}
