package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
)

// A Backend draws what a [Renderer] has chosen. For each frame it gets Begin,
// the draw calls in order, and End. It must not change the arguments. The Scene
// is good until End, and each Item and slice until the call returns. A *Mesh
// is the one given to [Renderer.SetMesh], so it can key a cache of buffers.
//
// Opaque items arrive near to far, so a back end with no depth buffer has to
// reorder them. Transparent ones, which include all sprites, arrive far to near.
//
// Colours run from 0 to 1, with alpha not premultiplied.
type Backend interface {
	// Size returns the size of the target in pixels.
	Size() (width, height int)
	// Begin starts a frame, also if a panic kept the last one from ending.
	Begin(*Scene)
	DrawMesh(*Item, *Mesh)
	// DrawQuads draws two-sided rectangles that are already in world space,
	// in order, with the Item's Material.
	DrawQuads(*Item, []Quad)
	// End finishes the frame. [Renderer.Draw] returns its error.
	End() error
}

// A Scene is what all the items of a frame share.
type Scene struct {
	// Camera has defaults in place of any bad fields.
	Camera Camera
	// Eye is the camera's position in the world.
	Eye mgl32.Vec3
	// View takes world space to view space, and Projection takes that to
	// OpenGL clip space.
	View, Projection mgl32.Mat4
	Width, Height    int
	// Lights are the active lights that can reach something in view.
	Lights []SceneLight
}

// Project returns the pixel position of a point in the world, from the top left
// corner of the target. It reports false if the point is not between the
// camera's near and far planes.
func (s *Scene) Project(point mgl32.Vec3) (mgl32.Vec2, bool) {
	seen := s.View.Mul4x1(point.Vec4(1))
	if !(-seen[2] >= s.Camera.NearPlane && -seen[2] <= s.Camera.FarPlane) {
		return mgl32.Vec2{}, false
	}
	clip := s.Projection.Mul4x1(seen)
	return mgl32.Vec2{(1 + clip[0]/clip[3]) * float32(s.Width) / 2, (1 - clip[1]/clip[3]) * float32(s.Height) / 2}, true
}

// A SceneLight is a [Light] with its place in the world.
type SceneLight struct {
	Light
	Position mgl32.Vec3
	// Direction is the unit vector that the light shines along.
	Direction mgl32.Vec3
}

// An Item is one entry of the draw list.
type Item struct {
	Scene  *Scene
	Entity registry.Entity
	// Matrix takes the entity's space to the world. It is finite, but may be
	// singular.
	Matrix mgl32.Mat4
	// Material has the entity's own colour multiplied in. Its Color is the
	// real one: here zero does not mean white.
	Material Material
	// Bones is set for a mesh with weights on an entity with an anim.Skin.
	// Bones apply before Matrix; a joint past their end is the identity.
	// Where the two together mirror a triangle, its front is wound clockwise.
	Bones                       []mgl32.Mat4
	Emissive                    float32
	CastShadows, ReceiveShadows bool
}

// A Material says how a surface looks. The zero Material is white, unlit,
// opaque, depth-tested and seen from the front only.
type Material struct {
	// Color is red, green, blue and alpha. The zero value means white.
	Color mgl32.Vec4
	// Texture, if not nil, is multiplied by Color.
	Texture image.Image
	// Lit makes the surface depend on the Scene's lights.
	Lit bool
	// Transparent blends the surface with what is behind it, and keeps it out
	// of the depth buffer. An alpha below 1 implies it.
	Transparent bool
	// NoDepthTest draws over everything earlier in the list, and keeps the
	// surface out of the depth buffer.
	NoDepthTest bool
	DoubleSided bool
}

// A Quad is one sprite, placed in the world.
type Quad struct {
	// Corners are the top left, top right, bottom right and bottom left.
	Corners [4]mgl32.Vec3
	// Color multiplies the Item's.
	Color mgl32.Vec4
	// Region is the left, top, right and bottom of the part of the texture to
	// show, from 0 to 1.
	Region mgl32.Vec4
}
