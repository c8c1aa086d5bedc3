package render

import (
	"github.com/go-gl/mathgl/mgl32"
)

// MeshRenderer draws meshes with a material at the entity's world pose. The
// registered default, like MeshRenderer{Visible: true}, is a white, unlit,
// depth-tested unit cube.
type MeshRenderer struct {
	// MeshPath is a name given to [Renderer.SetMesh], or one of the built-in
	// "cube", "sphere", "quad" (facing +Z) and "plane" (facing +Y), all one
	// unit across. Empty means "cube".
	MeshPath string
	// MaterialPath is a name given to [Renderer.SetMaterial], or one of the
	// built-in "unlit" and "lit", both white. Empty means "unlit".
	MaterialPath string
	// CastShadows and ReceiveShadows are passed on to the back end.
	CastShadows    bool
	ReceiveShadows bool
	Visible        bool
	// Emissive is light of the surface's own: 1 adds its colour once.
	Emissive float32
	// Color multiplies the material's red, green, blue and alpha. The zero
	// value means white. An alpha below 1 makes the entity transparent.
	Color mgl32.Vec4
	// Priority orders the draw list, lowest first; 0 is automatic.
	Priority int16
	// Fade takes away that share of the alpha: at 1 nothing is drawn.
	Fade float32 `prefab:"optional"`
}

// SpriteBatch draws rectangles from one texture, in slice order, as a single
// transparent item of the draw list. Its depth is midway between those of its
// nearest and farthest sprites. An [anim.SpriteAnimator] on the entity animates them.
type SpriteBatch struct {
	// TexturePath is a name given to [Renderer.SetTexture]. Empty means white.
	TexturePath string
	Sprites     []Sprite
	Visible     bool
	// Billboard turns each sprite to face the camera. Otherwise sprites are
	// parallel to the entity's XY plane. Either way, a negative X or Y scale on the
	// entity or an ancestor mirrors them.
	Billboard bool
	// Priority orders the draw list, lowest first; 0 is automatic.
	Priority int16
	// Fade takes away that share of every sprite's alpha: at 1 nothing is drawn.
	Fade float32 `prefab:"optional"`
}

// Sprite is one rectangle of a [SpriteBatch].
type Sprite struct {
	// Position is the centre, in the entity's space.
	Position mgl32.Vec3
	Size     mgl32.Vec2
	// Angle turns the sprite anticlockwise, in degrees.
	Angle float32
	// Color multiplies the texture. The zero value means white.
	Color mgl32.Vec4
	// Region is the left, top, right and bottom of the part of the texture
	// to show, from 0 to 1. The zero value means all of it.
	Region mgl32.Vec4
	// Fade takes away that share of the alpha: at 1 the sprite is not drawn.
	Fade float32 `prefab:"optional"`
}

// CustomDraw puts a call to a function of the game's in the draw list. It
// holds the function's name so that prefabs and saves can too.
type CustomDraw struct {
	// Callback is a name given to [Renderer.SetCallback].
	Callback string
	Visible  bool
	// Radius bounds what is drawn, in the entity's space. With 0 the entity
	// is never culled.
	Radius float32
	// Transparent sorts the call among the transparent items.
	Transparent bool
	// Priority orders the draw list, lowest first; 0 is automatic.
	Priority int16
}

// Light shines on lit materials from the entity's world position, along its -Z
// axis. The registered default is a white Point light of intensity 1 and range 10.
type Light struct {
	Type      LightType
	Color     mgl32.Vec3 `prefab:"color"`
	Intensity float32
	// Range is the distance at which a Point or Spot light has faded out. The
	// image back end fades it as (1 - distance/Range)².
	Range float32
	// SpotAngle is the full width of a Spot light's cone in degrees, and
	// SpotInnerAngle that of the part at full strength.
	SpotAngle      float32
	SpotInnerAngle float32
	// CastShadows is passed on to the back end.
	CastShadows bool
}
