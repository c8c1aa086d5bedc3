package tmx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	gotiled "github.com/lafriks/go-tiled"

	"github.com/muster/muster/internal/literal"
)

// A Property is a custom property. The members of a class are properties of their
// own, with names such as "Health.maxHealth".
type Property struct {
	Place
	Name string
	// Type is Tiled's, such as "int" or "object", and "string" if none is given.
	Type string
	// Text is the value. For a file it is the path in the file system.
	Text string
	// Value is the same in the syntax of a prefab.
	Value string
	// Objects are those that the property refers to, in a list too.
	Objects []uint32
	// Member is true for a member of a class.
	Member bool
}

// Properties have different names, and keep the order of the file.
type Properties []Property

// Find returns the property with a name in any letter case, or nil.
func (list Properties) Find(name string) *Property {
	if i := slices.IndexFunc(list, func(p Property) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return &list[i]
	}
	return nil
}

// Over returns list together with the properties of base that it does not replace.
func (list Properties) Over(base Properties) Properties {
	if len(base) == 0 {
		return list
	}
	own := make(map[string]bool, len(list))
	for _, p := range list {
		own[strings.ToLower(p.Name)] = true
	}
	return append(slices.DeleteFunc(slices.Clone(base), func(p Property) bool { return own[strings.ToLower(p.Name)] }), list...)
}

// ObjectKey returns the name by which a reference finds an object.
func ObjectKey(id uint32) string { return fmt.Sprint("object#", id) }

func (r *reader) properties(e *element) (Properties, error) {
	list, err := r.appendProperties(nil, e, "")
	seen := make(map[string]bool, len(list))
	for _, p := range list {
		if seen[p.Name] {
			return nil, p.Errorf("the property %s is given twice", literal.Show(p.Name))
		}
		seen[p.Name] = true
	}
	return list, err
}

// maxName keeps the names of a class's members, which repeat its own, in proportion.
const maxName = 256

func (r *reader) appendProperties(list Properties, owner *element, prefix string) (_ Properties, err error) {
	for group := range owner.all("properties") {
		for e := range group.all("property") {
			name := prefix + strings.TrimSpace(e.attr("name"))
			if len(name) > maxName {
				return nil, e.Errorf("the name of a property is longer than the limit of %d bytes", maxName)
			}
			if e.attr("type") == "class" && e.child("properties") != nil {
				if list, err = r.appendProperties(list, e, name+"."); err != nil {
					return nil, err
				}
				continue
			}
			p, err := r.value(e)
			if err != nil {
				return nil, err
			}
			p.Name, p.Member = name, prefix != ""
			list = append(list, p)
		}
	}
	return list, nil
}

// value reads a <property> or an <item>.
func (r *reader) value(e *element) (p Property, err error) {
	text, ok := e.lookUp("value")
	if !ok {
		text = string(e.text)
	}
	p = Property{Place: e.Place, Type: e.attr("type"), Text: text, Value: text}
	switch p.Type {
	case "", "string":
		p.Type = "string"
	case "int", "float", "bool":
	case "file":
		if text != "" {
			p.Text = resolve(e.Place, text)
			p.Value = p.Text
		}
	case "color":
		if c, err := gotiled.ParseHexColor(text); err == nil {
			rgba := colorOf(c, white)
			p.Value = fmt.Sprintf("(%v,%v,%v,%v)", rgba[0], rgba[1], rgba[2], rgba[3])
		} else if text != "" {
			return p, e.Errorf("%s is not a colour", literal.Show(text))
		}
	case "object":
		id, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
		if err != nil && text != "" {
			return p, e.Errorf("%s is not the id of an object", literal.Show(text))
		}
		if p.Value = "none"; id != 0 {
			p.Objects, p.Value = []uint32{uint32(id)}, "@"+ObjectKey(uint32(id))
		}
	case "list":
		return r.compound(p, e.all("item"), "[", "]")
	case "class":
		return r.compound(p, e.child("properties").all("property"), "(", ")")
	default:
		return p, e.Errorf("the property type %s is not supported", literal.Show(p.Type))
	}
	return p, nil
}

// compound writes the items of a list, or the members of a class in one, in brackets.
func (r *reader) compound(p Property, items func(func(*element) bool), opening, closing string) (Property, error) {
	var values []string
	for e := range items {
		item, err := r.value(e)
		if err != nil {
			return p, err
		}
		if item.Type == "string" || item.Type == "file" {
			if item.Value, err = literal.Quote(item.Text); err != nil {
				return p, e.Errorf("in a list: %v", err)
			}
		}
		if name, ok := e.lookUp("name"); ok {
			item.Value = name + "=" + item.Value
		}
		values, p.Objects = append(values, item.Value), append(p.Objects, item.Objects...)
	}
	p.Value = opening + strings.Join(values, ", ") + closing
	p.Text = p.Value
	return p, nil
}
