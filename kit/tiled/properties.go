package tiled

import (
	"slices"
	"strconv"
	"strings"

	"github.com/muster/muster/registry"
)

// Properties are custom properties for the game's own code to read, registered as
// "TiledProperties". A map, a layer and an object with no class get the component if
// they have properties. An object with a class gets them if its prefab has the component.
//
// The methods find a name in any letter case, and return zero for one that is absent
// or has another kind of value.
type Properties []Property

// A Property is one of [Properties].
type Property struct {
	// Name is "group.member" for a member of a class.
	Name string
	// Value is the text in the file. For a file it is the path in the file system.
	Value string
	// Entity is what an object property refers to.
	Entity registry.Entity
}

// PropertiesOf returns e's Properties, or nil.
func PropertiesOf(w *registry.World, e registry.Entity) Properties {
	if p := registry.Get[Properties](w, e); p != nil {
		return *p
	}
	return nil
}

// Lookup returns the property with a name, if there is one.
func (list Properties) Lookup(name string) (Property, bool) {
	if i := slices.IndexFunc(list, func(p Property) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return list[i], true
	}
	return Property{}, false
}

// Text returns a property's value.
func (list Properties) Text(name string) string {
	p, _ := list.Lookup(name)
	return p.Value
}

// Number returns the value of an int or a float.
func (list Properties) Number(name string) float64 {
	if text := list.Text(name); text != "" {
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return x
		}
	}
	return 0
}

// Bool returns the value of a bool.
func (list Properties) Bool(name string) bool { return strings.EqualFold(list.Text(name), "true") }

// Entity returns the entity that an object property refers to.
func (list Properties) Entity(name string) registry.Entity {
	p, _ := list.Lookup(name)
	return p.Entity
}
