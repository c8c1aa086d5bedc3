package kit

import (
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// Replicated returns rules for the stock components that a client needs to draw, hear and
// predict a game. Call [Register] on each World first. To add options, append another rule for the type.
//
// Positions and velocities go in multiples of step, and rotations and scales of 0.001. A Transform
// is blended, unless it moves further than teleport in one update. It, RigidBody and Character are Predicted.
//
// The others are Collider, Immovable, Gravity, Name, Disabled, Active, Health, Clip, Animator, Skin,
// SpriteSheet, SpriteAnimator, AudioSource, TileLayer and all that is drawn. Cameras and listeners are each
// client's own. What only decides things stays on the server: Steering, Route, Lifetime, splines and Script.
func Replicated(step, teleport float64) []replicate.Rule {
	const fine, millisecond = 0.001, 1e6
	return []replicate.Rule{
		replicate.Component[transform.Transform](
			replicate.Step("", fine), replicate.Step("Position", step), replicate.Predicted(),
			replicate.Smooth("Rotation"), replicate.Teleport("Position", teleport),
		),
		replicate.Component[physics.RigidBody](replicate.Step("Velocity", step), replicate.Predicted()),
		replicate.Component[physics.Character](replicate.Step("GroundNormal", fine), replicate.Step("WallNormal", fine), replicate.Predicted()),
		replicate.Component[physics.Collider](),
		replicate.Component[physics.Immovable](),
		replicate.Resource[physics.Gravity](),
		replicate.Component[registry.Name](),
		replicate.Component[registry.Disabled](),
		replicate.Component[life.Active](),
		replicate.Component[life.Health](),
		replicate.Component[anim.Clip](),
		replicate.Component[anim.Animator](replicate.Step("Time", millisecond)),
		replicate.Component[anim.Skin](),
		replicate.Component[anim.SpriteSheet](),
		replicate.Component[anim.SpriteAnimator](replicate.Step("Time", millisecond)),
		replicate.Component[audio.Source](replicate.Step("Time", millisecond)),
		replicate.Component[render.Light](),
		replicate.Component[render.MeshRenderer](),
		replicate.Component[render.SpriteBatch](),
		replicate.Component[render.CustomDraw](),
		replicate.Component[render.YSort](),
		replicate.Component[render.DrawGroup](),
		replicate.Component[render.Parallax](),
		replicate.Component[tile.Layer](replicate.Step("Time", millisecond)),
	}
}
