package tiled

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
)

// A filter is the collision layer and mask that an object layer gives its solid objects
// with no class. Either may be nil.
type filter struct{ layer, mask *uint32 }

// A solid object is a Collider or a TileLayer by its shape, so either name does for both.
var (
	layerProperties = []string{"Collider.layer", "TileLayer.layer"}
	maskProperties  = []string{"Collider.mask", "TileLayer.mask"}
)

func filterOf(l *tmx.Layer) (filter, error) {
	layer, layerErr := bitsOf(l.Properties, layerProperties)
	mask, maskErr := bitsOf(l.Properties, maskProperties)
	return filter{layer, mask}, cmp.Or(layerErr, maskErr)
}

// bitsOf returns the value of the properties with some names, or nil if there is none.
func bitsOf(list tmx.Properties, names []string) (found *uint32, _ error) {
	for _, name := range names {
		p := list.Find(name)
		if p == nil {
			continue
		}
		var bits uint32
		if err := literal.Parse(p.Text, reflect.ValueOf(&bits).Elem()); err != nil {
			return nil, p.Errorf("the property %s: %v", literal.Show(p.Name), err)
		} else if found != nil && *found != bits {
			return nil, p.Errorf("on an object layer %s mean the same, but their values differ", strings.Join(names, " and "))
		}
		found = &bits
	}
	return found, nil
}

func (f filter) apply(c components) {
	set := func(layer, mask *uint32) { *layer, *mask = *cmp.Or(f.layer, layer), *cmp.Or(f.mask, mask) }
	if collider := prefabfile.Find[physics.Collider](c); collider != nil {
		set(&collider.Layer, &collider.Mask)
	}
	if ground := prefabfile.Find[tile.Layer](c); ground != nil {
		set(&ground.Layer, &ground.Mask)
	}
}

// warnOfLostOverrides reports the overrides of an object layer that reach no entity.
func (v *level) warnOfLostOverrides(l *tmx.Layer) {
	filters := len(l.Objects) == 0 || slices.ContainsFunc(l.Objects, func(o *tmx.Object) bool { return o.Class == "" })
	for _, p := range l.Properties {
		named := func(name string) bool { return strings.EqualFold(name, p.Name) }
		isFilter := slices.ContainsFunc(layerProperties, named) || slices.ContainsFunc(maskProperties, named)
		if _, overrides := overrideOf(p, false); !overrides || isFilter && filters {
			continue
		}
		v.file.Imported.Warnings = append(v.file.Imported.Warnings, prefabfile.Problem{
			Offset: p.Offset, Warning: true,
			Msg: "the property " + literal.Show(p.Name) + " does nothing on the object layer " + literal.Show(l.Name) + "; put it on the objects",
		})
	}
}
