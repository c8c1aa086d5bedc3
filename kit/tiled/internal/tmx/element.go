package tmx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/prefab"
)

// A Place is a byte offset in one of a map's files.
type Place struct {
	Source *prefabfile.Source
	Offset int
}

// Errorf returns an error that names the place.
func (p Place) Errorf(format string, args ...any) error {
	line, column := p.Source.Locate(p.Offset)
	return &prefab.Error{Filename: p.Source.Filename, Line: line, Column: column, Msg: literal.Printable(fmt.Sprintf(format, args...))}
}

// An element is a node of an XML file. It keeps what go-tiled's types lose: the order
// of different children, which attributes were given, and the place in the file.
type element struct {
	Place
	xml.StartElement
	children []*element
	text     []byte
	gids     []uint32 // These stand for the <tile> children of a layer's data.
}

func (e *element) tag() string { return e.Name.Local }

func (e *element) lookUp(name string) (value string, ok bool) {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value, true
		}
	}
	return "", false
}

func (e *element) attr(name string) string {
	value, _ := e.lookUp(name)
	return value
}

// child returns the first child with one of the tags, or nil.
func (e *element) child(tags ...string) *element {
	if i := slices.IndexFunc(e.children, func(c *element) bool { return slices.Contains(tags, c.tag()) }); i >= 0 {
		return e.children[i]
	}
	return nil
}

// all yields the children with a tag. A nil element has none.
func (e *element) all(tag string) func(func(*element) bool) {
	return func(yield func(*element) bool) {
		for i := 0; e != nil && i < len(e.children); i++ {
			if e.children[i].tag() == tag && !yield(e.children[i]) {
				return
			}
		}
	}
}

// decode fills v from e's attributes and from its children with the given tags.
func (e *element) decode(v any, tags ...string) error {
	var list tokens
	list.add(e, func(c *element) bool { return slices.Contains(tags, c.tag()) })
	err := xml.NewTokenDecoder(&list).Decode(v)
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		if i := slices.IndexFunc(e.Attr, func(a xml.Attr) bool { return strings.TrimSpace(a.Value) == number.Num }); i >= 0 {
			return e.Errorf("<%s> cannot have %s=%s", e.tag(), e.Attr[i].Name.Local, literal.Show(number.Num))
		}
		return e.Errorf("in <%s>, %s is not a number that can be used", e.tag(), literal.Show(number.Num))
	} else if err != nil {
		return e.Errorf("in <%s>: %v", e.tag(), err)
	}
	return nil
}

// tokens implements xml.TokenReader.
type tokens []xml.Token

func (list *tokens) add(e *element, wanted func(*element) bool) {
	*list = append(*list, e.Copy())
	for _, c := range e.children {
		if wanted(c) {
			list.add(c, func(c *element) bool { return c.tag() == "frame" })
		}
	}
	*list = append(*list, e.End())
}

func (list *tokens) Token() (xml.Token, error) {
	if len(*list) == 0 {
		return nil, io.EOF
	}
	first := (*list)[0]
	*list = (*list)[1:]
	return first, nil
}

// parse reads a file whose root element has a tag.
func (r *reader) parse(filename string, data []byte, tag string) (*element, error) {
	text, cause := prefabfile.Decode(data)
	source := &prefabfile.Source{Filename: filename, Text: text}
	if cause != "" {
		return nil, Place{source, len(text)}.Errorf("%s", cause)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, Place{source, 0}.Errorf("Tiled's JSON formats are not supported; save the %s as XML", tag)
	}
	d := xml.NewDecoder(strings.NewReader(text))
	// The text is UTF-8 by now, whatever an editor has left in the declaration.
	d.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	top := &element{Place: Place{source, 0}}
	if err := r.readChildren(d, top, 0); err != nil {
		return nil, err
	}
	if len(top.children) != 1 || top.children[0].tag() != tag {
		return nil, top.Errorf("this is no Tiled %s: it should hold one <%[1]s> element", tag)
	}
	return top.children[0], nil
}

// readChildren reads up to the end of e or, at depth 0, of the file.
func (r *reader) readChildren(d *xml.Decoder, e *element, depth int) error {
	for {
		at := Place{e.Source, min(int(d.InputOffset()), len(e.Source.Text))}
		token, err := d.Token()
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return at.Errorf("invalid XML: %s", syntax.Msg)
		} else if err != nil {
			return at.Errorf("invalid XML: %v", err)
		}
		switch t := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			if len(e.children) == 0 && e.gids == nil {
				e.text = append(e.text, t...)
			}
		case xml.StartElement:
			if err := r.readChild(d, e, &element{Place: at, StartElement: t}, depth+1); err != nil {
				return err
			}
		}
	}
}

func (r *reader) readChild(d *xml.Decoder, parent, e *element, depth int) error {
	if depth > maxDepth {
		return e.Errorf("elements nest deeper than the limit of %d", maxDepth)
	}
	if len(e.Attr) > maxAttributes {
		return e.Errorf("<%s> has more attributes than the limit of %d", e.tag(), maxAttributes)
	}
	if err := r.readChildren(d, e, depth); err != nil {
		return err
	}
	if e.tag() != "tile" || parent.tag() != "data" && parent.tag() != "chunk" {
		parent.children = append(parent.children, e)
		return r.items.spend(e.Place, 1)
	}
	text, given := e.lookUp("gid")
	gid, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	if given && err != nil {
		return e.Errorf("%s is not a tile's number", literal.Show(text))
	}
	parent.gids = append(parent.gids, uint32(gid))
	return nil
}
