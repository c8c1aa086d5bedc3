package render_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/registry"
)

func TestGroupsOrderAndHideTheirDescendants(t *testing.T) {
	st := newFlatStudio(t)
	put(st, "first", vec3{0, 0, -3}, dot())
	outer, inner := put(st, "outer", vec3{0, 0, -3}, dot()), put(st, "inner", vec3{}, render.DrawGroup{})
	st.must(st.w.SetParent(inner, outer))
	st.must(st.w.SetParent(put(st, "leaf", vec3{}, dot()), inner))
	put(st, "last", vec3{0, 0, -3}, dot())
	for _, c := range []struct {
		outer, inner render.DrawGroup
		want         string
	}{
		{want: "first outer leaf last"},
		{outer: render.DrawGroup{Hidden: true}, want: "first last"},
		{inner: render.DrawGroup{Fade: 1}, want: "first outer last"},
		{inner: render.DrawGroup{Order: -1}, want: "leaf first outer last"},
		{render.DrawGroup{Order: 1}, render.DrawGroup{Order: -1}, "first last outer leaf"},
		{render.DrawGroup{Priority: 1}, render.DrawGroup{Priority: -2}, "leaf first last outer"},
		{render.DrawGroup{Priority: 30000}, render.DrawGroup{Priority: 30000}, "first last outer leaf"},
	} {
		registry.Set(st.w, outer, c.outer)
		registry.Set(st.w, inner, c.inner)
		st.expectList(c.want)
	}
}

func TestAFadedGroupMakesMeshesTransparent(t *testing.T) {
	st := newStudio(t)
	group := put(st, "group", vec3{}, render.DrawGroup{Color: mgl32.Vec4{1, 0.5, 0, 1}})
	st.must(st.w.SetParent(put(st, "near", vec3{0, 0, -2}, cube), group))
	st.must(st.w.SetParent(put(st, "far", vec3{0, 0, -4}, cube), group))
	put(st, "wall", vec3{0, 0, -6}, cube)
	st.expectList("near far wall")
	registry.Get[render.DrawGroup](st.w, group).Fade = 0.75
	st.expectList("wall far near")
	if m := st.items[2].Material; !m.Transparent || m.Color != (mgl32.Vec4{1, 0.5, 0, 0.25}) {
		t.Errorf("the material is %+v", m)
	}
}
