package anim

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/digest"
	"github.com/muster/muster/kit/transform"
)

// Channels is a set of the fields of a Transform.
type channels uint8

const (
	positionChannel channels = 1 << iota
	rotationChannel
	scaleChannel
	allChannels = positionChannel | rotationChannel | scaleChannel
)

// A partialPose has values for some fields of a Transform, and zeros in the rest.
type partialPose struct {
	transform.Transform
	has channels
}

// write copies those of the given channels that p has.
func (p *partialPose) write(target *transform.Transform, which channels) {
	if which &= p.has; which&positionChannel != 0 {
		target.Position = p.Position
	}
	if which&rotationChannel != 0 {
		target.Rotation = p.Rotation
	}
	if which&scaleChannel != 0 {
		target.Scale = p.Scale
	}
}

func (p *partialPose) sum() digest.Sum {
	return digest.Sum(p.has).Floats(p.Position[:]...).Floats(p.Rotation.W).Floats(p.Rotation.V[:]...).Floats(p.Scale[:]...)
}

// tracks is those of a Clip, or of one of its joints.
type tracks struct {
	position, scale *Track[mgl32.Vec3]
	rotation        *Track[mgl32.Quat]
}

// sample sets p to the tracks' values at a time, leaving out what is not finite.
func (t tracks) sample(p *partialPose, at float32) {
	*p = partialPose{}
	if t.position.keys() > 0 {
		if v := affine.Lerp(t.position.around(at)); affine.Finite(v) {
			p.Position, p.has = v, p.has|positionChannel
		}
	}
	if t.rotation.keys() > 0 {
		from, to, share := t.rotation.around(at)
		from, okFrom := affine.Unit(from)
		to, okTo := affine.Unit(to)
		if okFrom && okTo {
			p.Rotation, p.has = affine.Slerp(from, to, share), p.has|rotationChannel
		}
	}
	if t.scale.keys() > 0 {
		if v := affine.Lerp(t.scale.around(at)); affine.Finite(v) {
			p.Scale, p.has = affine.StoredScale(v), p.has|scaleChannel
		}
	}
}
