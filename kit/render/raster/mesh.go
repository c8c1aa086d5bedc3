package raster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/render"
)

// A vertex is a corner of a triangle, with what shading needs to know of it.
type vertex struct {
	point
	world, normal vec.V
	uv            mgl32.Vec2
	mirrored      bool // The item's matrix and the bones together turn it inside out.
}

// DrawMesh draws the triangles of m that are finite.
func (c *Canvas) DrawMesh(item *render.Item, m *render.Mesh) {
	if !fits(m) {
		c.err = cmp.Or(c.err, fmt.Errorf("raster: drawing entity %s: %w", item.Entity, m.Check()))
		return
	}
	c.surface.setItem(item, item.Material.Color)
	model := affine.FromMat4(item.Matrix)
	place := newPlacer(&model)
	c.vertices = slices.Grow(c.vertices[:0], len(m.Positions))[:len(m.Positions)]
	for i := range c.vertices {
		if len(item.Bones) > 0 && len(m.Joints) > 0 {
			skin := blendBones(item.Bones, m.Joints[i], m.Weights[i])
			skin = model.Times(&skin)
			place = newPlacer(&skin)
		}
		v := &c.vertices[i]
		v.world, v.normal, v.uv = place.point(vec.Of(m.Positions[i])), vec.V{}, mgl32.Vec2{}
		v.mirrored = place.mirrored
		c.project(v)
		if item.Material.Lit && len(m.Normals) > 0 {
			v.normal = place.normal(vec.Of(m.Normals[i]))
		}
		if len(m.UVs) > 0 {
			v.uv = m.UVs[i]
		}
	}
	for i := 0; i+2 < len(m.Indices); i += 3 {
		c.triangle(&c.vertices[m.Indices[i]], &c.vertices[m.Indices[i+1]], &c.vertices[m.Indices[i+2]])
	}
	for i := 0; len(m.Indices) == 0 && i+2 < len(c.vertices); i += 3 {
		c.triangle(&c.vertices[i], &c.vertices[i+1], &c.vertices[i+2])
	}
}

// fits reports whether m can be read without going out of range. It is the part
// of Mesh.Check that is quick enough for every call.
func fits(m *render.Mesh) bool {
	if m == nil {
		return false
	}
	n := len(m.Positions)
	for _, index := range m.Indices {
		if uint64(index) >= uint64(n) {
			return false
		}
	}
	whole := func(count int) bool { return count == 0 || count == n }
	return whole(len(m.Normals)) && whole(len(m.UVs)) && whole(len(m.Joints)) && len(m.Weights) == len(m.Joints)
}

// DrawQuads draws the quads in order.
func (c *Canvas) DrawQuads(item *render.Item, quads []render.Quad) {
	c.vertices = slices.Grow(c.vertices[:0], 4)[:4]
	v := c.vertices
	for i := range quads {
		q := &quads[i]
		c.surface.setItem(item, tint(item.Material.Color, q.Color))
		c.surface.material.DoubleSided = true
		left, top, right, bottom := q.Region.Elem()
		for corner, uv := range [4]mgl32.Vec2{{left, top}, {right, top}, {right, bottom}, {left, bottom}} {
			v[corner] = vertex{world: vec.Of(q.Corners[corner]), uv: uv}
			c.project(&v[corner])
		}
		c.triangle(&v[0], &v[3], &v[1])
		c.triangle(&v[1], &v[3], &v[2])
	}
}

func blendBones(bones []mgl32.Mat4, joints [4]uint16, weights mgl32.Vec4) (blend affine.Matrix) {
	if weights == (mgl32.Vec4{}) {
		return affine.Identity
	}
	for k, joint := range joints {
		bone := affine.Identity
		if int(joint) < len(bones) && weights[k] != 0 {
			bone = affine.FromMat4(bones[joint])
		}
		for i := range 12 {
			blend[i/4][i%4] += weights[k] * bone[i/4][i%4]
		}
	}
	return blend
}

// A placer takes points and normals to the world.
type placer struct {
	x, y, z, origin vec.V
	mirrored        bool
}

func newPlacer(m *affine.Matrix) placer {
	p := placer{x: vec.Of(m.Column(0)), y: vec.Of(m.Column(1)), z: vec.Of(m.Column(2)), origin: vec.Of(m.Position())}
	p.mirrored = p.x.Dot(p.y.Cross(p.z)) < 0
	return p
}

func (p *placer) point(v vec.V) vec.V {
	return p.x.Scale(v.X).Add(p.y.Scale(v.Y)).Add(p.z.Scale(v.Z)).Add(p.origin)
}

// normal uses the cofactors, which are right under uneven scale and exist for
// a flattened matrix too.
func (p *placer) normal(n vec.V) vec.V {
	n, _ = p.y.Cross(p.z).Scale(n.X).Add(p.z.Cross(p.x).Scale(n.Y)).Add(p.x.Cross(p.y).Scale(n.Z)).Unit()
	if p.mirrored {
		return n.Scale(-1)
	}
	return n
}
