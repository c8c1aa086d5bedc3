package savedump

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

var none core.ID

// absent stands for the side of a difference that has nothing.
const absent = "(absent)"

// Diff writes a line for each difference between two files, and counts them.
// Entities match by id, and types and fields by name.
func Diff(out io.Writer, a, b *savefile.File) int {
	d := &differ{out: out}
	x, y := newIndex(a), newIndex(b)
	versions := map[string]uint32{}
	for _, t := range a.Types {
		versions[t.Name] = t.Version
	}
	for _, t := range b.Types {
		if old, ok := versions[t.Name]; ok && old != t.Version {
			d.report("type "+label(t.Name)+" version", fmt.Sprint(old), fmt.Sprint(t.Version))
		}
	}
	d.parts(x.resources(), y.resources(), func(name string) string { return "resource " + label(name) })

	numbers := make(map[core.ID]int, b.Len)
	for j, id := range y.ids {
		numbers[id] = j
	}
	for i, id := range x.ids {
		if j, ok := numbers[id]; ok {
			d.entity(x, y, i, j)
			delete(numbers, id)
		} else {
			d.report(x.title(i), x.summary(i), absent)
		}
	}
	for j, id := range y.ids {
		if _, ok := numbers[id]; ok {
			d.report(y.title(j), absent, y.summary(j))
		}
	}
	if d.count == 0 && a.Checksum != b.Checksum {
		fmt.Fprintln(out, "the values are equal, but the order of iteration, a type's storage, a value's encoding or what prefabs gave differs")
		d.count++
	}
	return d.count
}

type differ struct {
	out   io.Writer
	count int
}

func (d *differ) report(where, old, now string) {
	d.count++
	fmt.Fprintf(d.out, "%s: %s -> %s\n", where, old, now)
}

// label quotes a name from a file unless it is a plain word.
func label(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		return quote(name)
	}
	return name
}

func text(v savefile.Value) string {
	var b strings.Builder
	printer{&b}.value(v)
	return b.String()
}

// title gives an entity's id, and its name if it has one.
func (x *index) title(number int) string {
	for _, c := range x.components(number) {
		if c.name == "Name" && c.value.Layout.Kind == savefile.String {
			return x.ids[number].String() + " " + text(c.value)
		}
	}
	return x.ids[number].String()
}

func (x *index) summary(number int) string {
	var names []string
	for _, c := range x.components(number) {
		names = append(names, label(c.name))
	}
	return "entity {" + strings.Join(names, ", ") + "}"
}

func (d *differ) entity(x, y *index, i, j int) {
	title := x.title(i) + " "
	a, b := &x.entities[i], &y.entities[j]
	show := func(ids ...core.ID) string {
		if len(ids) == 0 || ids[0] == none {
			return absent
		}
		return strings.Trim(fmt.Sprint(ids), "[]")
	}
	if a.parent != b.parent {
		d.report(title+"(parent)", show(a.parent), show(b.parent))
	}
	if !slices.Equal(a.children, b.children) {
		d.report(title+"(children)", show(a.children...), show(b.children...))
	}
	d.parts(x.components(i), y.components(j), func(name string) string { return title + label(name) })
	links := func(e *entity) (list []named) {
		for _, l := range e.links {
			list = append(list, named{label(l.name) + "(" + l.target.String() + ")", l.value})
		}
		return list
	}
	d.parts(links(a), links(b), func(name string) string { return title + name })
}

// parts compares two lists of values by name.
func (d *differ) parts(a, b []named, where func(name string) string) {
	others := make(map[string]savefile.Value, len(b))
	for _, part := range b {
		others[part.name] = part.value
	}
	for _, part := range a {
		if other, ok := others[part.name]; ok {
			d.value(func() string { return where(part.name) }, part.value, other)
			delete(others, part.name)
		} else {
			d.report(where(part.name), text(part.value), absent)
		}
	}
	for _, part := range b {
		if _, ok := others[part.name]; ok {
			d.report(where(part.name), absent, text(part.value))
		}
	}
}

func (d *differ) value(where func() string, a, b savefile.Value) {
	kind, width := a.Layout.Kind, a.Layout.Width
	switch {
	case isSequence(a) && isSequence(b):
		d.elements(where, a, b)
	case kind == b.Layout.Kind && kind > savefile.Array && !a.IsNil() && !b.IsNil():
		if x, y := partsOf(a), partsOf(b); len(x)+len(y) > 0 {
			d.parts(x, y, func(step string) string { return where() + step })
		}
	case kind == b.Layout.Kind && kind <= savefile.Entity && bytes.Equal(a.Data[:width], b.Data[:width]):
	default:
		if x, y := text(a), text(b); x != y {
			d.report(where(), x, y)
		}
	}
}

// isSequence reports whether v is an array or a list whose elements can be cut from its data.
func isSequence(v savefile.Value) bool {
	return v.Layout.Kind == savefile.Array && !v.Layout.IsEmpty() || v.Layout.Kind == savefile.List && !v.IsNil()
}

// elements compares two sequences in step, so that a long one takes no memory.
func (d *differ) elements(where func() string, a, b savefile.Value) {
	m, restA := savefile.CutLen(a.Layout, a.Data)
	n, restB := savefile.CutLen(b.Layout, b.Data)
	i := 0
	here := func() string { return where() + "[" + strconv.Itoa(i) + "]" }
	for ; i < max(m, n); i++ {
		var x, y savefile.Value
		if i < m {
			x, restA = savefile.Cut(a.Layout.Elem, restA)
		}
		if i < n {
			y, restB = savefile.Cut(b.Layout.Elem, restB)
		}
		switch {
		case i >= m:
			d.report(here(), absent, text(y))
		case i >= n:
			d.report(here(), text(x), absent)
		default:
			d.value(here, x, y)
		}
	}
}

// partsOf names each part of a struct, a map or a pointer by the step that leads to it.
func partsOf(v savefile.Value) (list []named) {
	if v.Layout.Kind == savefile.Struct {
		for name, field := range v.Fields() {
			list = append(list, named{"." + label(name), field})
		}
		return list
	}
	repeats := map[string]int{} // keys that are NaN or pointers can look alike
	for key, elem := range v.Elems() {
		step := ""
		if v.Layout.Kind == savefile.Map {
			step = "[" + text(key) + "]"
			if repeats[step]++; repeats[step] > 1 {
				step += "#" + strconv.Itoa(repeats[step])
			}
		}
		list = append(list, named{step, elem})
	}
	return list
}
