package tiled

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// priorityStep lies between the priorities of two layers, which leaves a game room between them.
const priorityStep = 10

// components is what the description of an entity edits.
type components = prefabfile.Components

// A level turns a map into a prefab, whose children are the layers and the objects.
type level struct {
	m     *tmx.Map
	file  *prefabfile.File
	scale float64 // pixels to a unit

	objects     map[uint32]placedObject
	keys        map[string]int // how many children have asked for each
	tileLists   map[solidity][]tile.Tile
	setSolidity map[*tmx.Tileset]solidity
	shapes      map[*tmx.Tile][][]mgl32.Vec2
	work        work
}

// newLevel returns the prefab for a map.
func newLevel(m *tmx.Map, pixelsPerUnit float64) (*prefabfile.File, error) {
	v := &level{
		m: m, scale: cmp.Or(pixelsPerUnit, m.TileSize[0]), objects: map[uint32]placedObject{}, keys: map[string]int{},
		tileLists: map[solidity][]tile.Tile{}, setSolidity: map[*tmx.Tileset]solidity{}, shapes: map[*tmx.Tile][][]mgl32.Vec2{},
		file: &prefabfile.File{
			Source: prefabfile.Source{Filename: m.Source.Filename, Text: m.Source.Text}, Name: prefabfile.Token{Text: m.Source.Filename, Offset: m.Offset},
			Imported: &prefabfile.Imported{Warnings: m.Warnings, Mend: mendLayer},
		},
	}
	// Priority 0, which whatever the game spawns has, goes to the top layer that has prefabs.
	zero := len(m.Layers)
	for i, l := range m.Layers {
		for _, o := range l.Objects {
			if v.objects[o.ID] = (placedObject{o, l}); o.Class != "" {
				zero = i
			}
		}
	}
	if err := v.describeRoot(); err != nil {
		return nil, err
	}
	for i, l := range m.Layers {
		add := [...]func(*tmx.Layer, int16) error{tmx.TileLayer: v.addTiles, tmx.ObjectLayer: v.addObjects, tmx.ImageLayer: v.addImage}[l.Kind]
		if err := add(l, int16((i-zero)*priorityStep)); err != nil {
			return nil, err
		}
	}
	return v.file, nil
}

// size turns pixels into units.
func (v *level) size(pixels mgl64.Vec2) mgl32.Vec2 {
	return mgl32.Vec2{float32(pixels[0] / v.scale), float32(pixels[1] / v.scale)}
}

// point is size for a place, whose Y changes direction.
func (v *level) point(pixels mgl64.Vec2) mgl32.Vec2 {
	return v.size(mgl64.Vec2{pixels[0], 0 - pixels[1]})
}

// corner returns the pixel at the top left of a cell.
func (v *level) corner(column, row int) mgl64.Vec2 {
	return times(mgl64.Vec2{float64(column), float64(row)}, v.m.TileSize)
}

func (v *level) describeRoot() (err error) {
	m, bounds := v.m, v.m.Bounds
	info := Map{
		Class: m.Class, CellSize: v.size(m.TileSize), Background: m.Background,
		Min: v.point(v.corner(bounds.Min.X, bounds.Max.Y)), Max: v.point(v.corner(bounds.Max.X, bounds.Min.Y)),
	}
	for i, t := range m.Tiles {
		if t != nil && (t.Class != "" || len(t.Properties) > 0) {
			info.Tiles = append(info.Tiles, TileInfo{uint32(i + 1), t.Class, listOf(t.Properties, nil)})
		}
	}
	v.file.Imported.Root, err = v.entity(description{at: m.Place, properties: m.Properties, finish: func(c components) error {
		*prefabfile.Add[Map](c) = info
		return nil
	}})
	return err
}

// addChild adds a layer or an object to the prefab. An empty name leaves it that of its class, or else its key.
func (v *level) addChild(key, name string, d description) error {
	finish := d.finish
	d.finish = func(c components) error {
		if name != "" || d.class == "" {
			*prefabfile.Add[registry.Name](c) = registry.Name(cmp.Or(name, key))
		}
		return finish(c)
	}
	child, err := v.entity(d)
	if err != nil {
		return err
	}
	if v.keys[key]++; v.keys[key] > 1 { // An old file has no ids.
		key = fmt.Sprint(key, "#", v.keys[key])
	}
	child.Key = key
	v.file.Imported.Children = append(v.file.Imported.Children, child)
	v.file.Children = append(v.file.Children, prefabfile.Line{Name: prefabfile.Token{Text: cmp.Or(d.class, prefabfile.Blank), Offset: d.at.Offset}})
	return nil
}

// A description is what makes the entity of the map, a layer or an object. It starts
// from its class's prefab, a Transform and the types in adds. Then come its properties,
// and then finish.
type description struct {
	at         tmx.Place
	class      string
	adds       []core.Key
	properties tmx.Properties
	finish     func(components) error
}

func (v *level) entity(d description) (prefabfile.Entity, error) {
	at, class, properties := d.at, d.class, d.properties
	e := prefabfile.Entity{Offset: at.Offset, Adds: append(d.adds, core.KeyFor[transform.Transform]()), Finish: func(c components) error {
		if class == "" && len(properties) > 0 {
			prefabfile.Add[Properties](c)
		}
		if list := prefabfile.Find[Properties](c); list != nil {
			*list = append(slices.DeleteFunc(*list, func(p Property) bool { return properties.Find(p.Name) != nil }), listOf(properties, c)...)
		}
		return d.finish(c)
	}}
	for _, p := range properties {
		for _, id := range p.Objects {
			if v.objects[id].Object == nil {
				return e, p.Errorf("the property %s refers to object %d, which the map lacks", literal.Show(p.Name), id)
			}
		}
		if o, ok := overrideOf(p, class != ""); ok {
			if o.Offset = at.Offset; p.Source == at.Source {
				o.Offset = p.Offset
			}
			e.Overrides = append(e.Overrides, o)
		}
	}
	// Tiled sorts properties by name, but a file need not, and a + has to come first.
	slices.SortStableFunc(e.Overrides, func(a, b prefabfile.Override) int {
		return cmp.Compare(strings.Count(b.Key, "+"), strings.Count(a.Key, "+"))
	})
	return e, nil
}

var propertiesKey = core.KeyFor[Properties]()

// overrideOf returns the override that a property stands for, if any. A name alone
// can only be a field of a class's prefab.
func overrideOf(p tmx.Property, hasClass bool) (prefabfile.Override, bool) {
	adds, dotted := strings.HasPrefix(p.Name, "+"), strings.Contains(p.Name, ".")
	unset := p.Type == "color" && p.Text == "" || p.Type == "class" && !adds
	if unset || adds && !dotted && p.Text == "false" || !adds && !dotted && !hasClass {
		return prefabfile.Override{}, false
	}
	return prefabfile.Override{
		Key: p.Name, Text: p.Text, Value: p.Value, NotText: p.Type == "object" || p.Type == "list", KeptIn: &propertiesKey,
		Grouped:  p.Member && !adds,
		Optional: !hasClass || slices.ContainsFunc(ownProperties, func(name string) bool { return strings.EqualFold(name, p.Name) }),
	}, true
}

// The properties to which this package gives a meaning.
const (
	solidProperty  = "solid"
	oneWayProperty = "oneWay"
	routeProperty  = "route"
)

var ownProperties = []string{solidProperty, oneWayProperty, routeProperty}

// listOf returns properties for a component. With a nil c they refer to no entity.
func listOf(properties tmx.Properties, c components) (list Properties) {
	for _, p := range properties {
		item := Property{Name: p.Name, Value: p.Text}
		if c != nil && p.Type == "object" && len(p.Objects) == 1 {
			item.Entity = registry.Entity(c.Ref(tmx.ObjectKey(p.Objects[0])))
		}
		list = append(list, item)
	}
	return list
}
