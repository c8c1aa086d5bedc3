package savedump

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/muster/muster/internal/savefile"
)

// Dump writes a file as JSON, with one line for each value.
func Dump(out io.Writer, f *savefile.File) error {
	x, w := newIndex(f), bufio.NewWriter(out)
	p := printer{w}
	fmt.Fprintf(w, "{\n  \"format\": %d,\n  \"types\": {", savefile.Version)
	for i, t := range f.Types {
		p.key(i, "\n    ", t.Name)
		fmt.Fprintf(w, `{"version": %d}`, t.Version)
	}
	p.end(len(f.Types), "\n  ", "},\n  \"resources\": ")
	p.object(x.resources(), "\n    ")
	p.print(",\n  \"entities\": [")
	for i := range x.entities {
		p.item(i, "\n    ")
		p.entity(x, i)
	}
	p.end(f.Len, "\n  ", "]\n}\n")
	return w.Flush()
}

// A printer's writer keeps its own first error.
type printer struct{ w io.StringWriter }

func (p printer) print(s string) { _, _ = p.w.WriteString(s) }

// item starts the i'th part of an array or object, on a new line or, if indent
// is empty, on the same one.
func (p printer) item(i int, indent string) {
	if i > 0 {
		if p.print(","); indent == "" {
			p.print(" ")
		}
	}
	p.print(indent)
}

func (p printer) key(i int, indent, name string) {
	p.item(i, indent)
	p.print(quote(name) + ": ")
}

func (p printer) end(items int, indent, bracket string) {
	if items > 0 {
		p.print(indent)
	}
	p.print(bracket)
}

func (p printer) object(parts []named, indent string) {
	p.print("{")
	for i, part := range parts {
		p.key(i, indent, part.name)
		p.value(part.value)
	}
	p.end(len(parts), strings.TrimSuffix(indent, "  "), "}")
}

func (p printer) entity(x *index, number int) {
	const outer, inner = "\n      ", "\n        "
	e := &x.entities[number]
	p.print("{" + outer + `"id": ` + quote(x.ids[number].String()))
	if e.parent != none {
		p.print("," + outer + `"parent": ` + quote(e.parent.String()))
	}
	if e.children != nil {
		p.print("," + outer + `"children": [`)
		for i, child := range e.children {
			p.item(i, "")
			p.print(quote(child.String()))
		}
		p.print("]")
	}
	p.print("," + outer + `"components": `)
	p.object(x.components(number), inner)
	if e.links != nil {
		p.print("," + outer + `"links": [`)
		for i, l := range e.links {
			p.item(i, inner)
			p.print(`{"relation": ` + quote(l.name) + `, "target": ` + quote(l.target.String()) + `, "value": `)
			p.value(l.value)
			p.print("}")
		}
		p.print(outer + "]")
	}
	p.print("\n    }")
}

func (p printer) value(v savefile.Value) {
	switch l := v.Layout; {
	case v.IsNil():
		p.print("null")
	case l.Kind == savefile.Struct:
		p.print("{")
		i := 0
		for name, field := range v.Fields() {
			p.key(i, "", name)
			p.value(field)
			i++
		}
		p.print("}")
	case l.Kind == savefile.Pointer:
		for _, target := range v.Elems() {
			p.value(target)
		}
	case l.Elem != nil:
		p.elements(v)
	default:
		p.print(leaf(v))
	}
}

// elements prints a map as an object if its keys are simple, and else as pairs.
func (p printer) elements(v savefile.Value) {
	isMap, brackets := v.Layout.Kind == savefile.Map, "[]"
	if isMap && v.Layout.Key.Kind < savefile.Array {
		brackets = "{}"
	}
	p.print(brackets[:1])
	i := 0
	for key, elem := range v.Elems() {
		switch p.item(i, ""); {
		case !isMap:
			p.value(elem)
		case brackets == "{}":
			p.print(`"` + strings.TrimSuffix(strings.TrimPrefix(leaf(key), `"`), `"`) + `": `)
			p.value(elem)
		default:
			p.print("[")
			p.value(key)
			p.print(", ")
			p.value(elem)
			p.print("]")
		}
		i++
	}
	p.print(brackets[1:])
}

func leaf(v savefile.Value) string {
	switch kind := v.Layout.Kind; {
	case kind == savefile.Bool:
		return strconv.FormatBool(v.Uint() != 0)
	case kind.IsFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return quote(string(v.AppendNumber(nil)))
	case kind.IsNumber():
		return string(v.AppendNumber(nil))
	case kind == savefile.Entity && v.ID() == none:
		return "null"
	case kind == savefile.Entity:
		return quote(v.ID().String())
	}
	s, _ := savefile.CutString(v.Data)
	if v.Layout.Kind == savefile.Binary {
		return quote(hex.EncodeToString(s))
	}
	return quote(string(s))
}

// quote makes a JSON string that is safe to show on a terminal. A byte that is
// not UTF-8 becomes the lone surrogate U+DC00 plus the byte, so nothing is lost.
func quote(s string) string {
	buf := append(make([]byte, 0, len(s)+2), '"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			buf = fmt.Appendf(buf, `\udc%02x`, s[0])
		case r == '"' || r == '\\':
			buf = append(buf, '\\', s[0])
		case r == '\n':
			buf = append(buf, `\n`...)
		case unicode.IsPrint(r):
			buf = append(buf, s[:size]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				buf = fmt.Appendf(buf, `\u%04x`, unit)
			}
		}
		s = s[size:]
	}
	return string(append(buf, '"'))
}
