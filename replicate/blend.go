package replicate

import (
	"math"
	"reflect"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/replicate/internal/wire"
)

// A blendPlan says which floats of a component are blended, and how. A sample is their values, in order.
type blendPlan struct {
	floats []blendedFloat
	quats  [][4]int // These are places among the floats.
	jumps  []jump
}

type blendedFloat struct {
	offset uintptr
	wide   bool
}

type jump struct {
	floats   []int
	distance float64
}

// include adds the floats of a field, and returns their places.
func (p *blendPlan) include(b *binding, field string) (places []int, err error) {
	var walk func(t *typeinfo.Type, offset uintptr, path []byte)
	walk = func(t *typeinfo.Type, offset uintptr, path []byte) {
		before := len(places)
		switch t.Kind {
		case reflect.Float32, reflect.Float64:
			if isWithin(string(path), field) {
				places = append(places, p.place(blendedFloat{offset, t.Kind == reflect.Float64}))
			}
		case reflect.Array:
			for i := range t.Len {
				walk(t.Elem(), offset+uintptr(i)*t.Elem().Size, wire.ElementPath(path, i))
			}
		case reflect.Struct:
			for _, f := range t.Fields {
				if f.IsReachable() && !f.Transient {
					walk(f.Type, offset+f.Offset, wire.FieldPath(path, f.Name))
				}
			}
		}
		isQuat := t.Go == reflect.TypeFor[mgl32.Quat]() || t.Go == reflect.TypeFor[mgl64.Quat]()
		if own := places[before:]; isQuat && len(own) == 4 && !slices.Contains(p.quats, [4]int(own)) {
			p.quats = append(p.quats, [4]int(own))
		}
	}
	if walk(typeinfo.Of(b.goType), 0, []byte{}); len(places) == 0 {
		return nil, noSuchField(field, b.shape.Paths(), "float")
	}
	return places, nil
}

func (p *blendPlan) place(f blendedFloat) int {
	if !slices.Contains(p.floats, f) {
		p.floats = append(p.floats, f)
	}
	return slices.Index(p.floats, f)
}

// appendSample appends the sample of a component.
func (p *blendPlan) appendSample(list []float64, component core.Pointer) []float64 {
	for _, f := range p.floats {
		if at := core.Advance(component, f.offset); f.wide {
			list = append(list, *core.As[float64](at))
		} else {
			list = append(list, float64(*core.As[float32](at)))
		}
	}
	return list
}

// write gives a component the values of a sample, and reports whether that changed it.
func (p *blendPlan) write(component core.Pointer, sample []float64) (changed bool) {
	for i, f := range p.floats {
		if at := core.Advance(component, f.offset); f.wide {
			changed, *core.As[float64](at) = changed || *core.As[float64](at) != sample[i], sample[i]
		} else {
			changed, *core.As[float32](at) = changed || *core.As[float32](at) != float32(sample[i]), float32(sample[i])
		}
	}
	return changed
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func (p *blendPlan) isInQuat(place int) bool {
	return slices.ContainsFunc(p.quats, func(q [4]int) bool { return slices.Contains(q[:], place) })
}

func (p *blendPlan) isJump(from, to []float64) bool {
	for _, j := range p.jumps {
		var square float64
		for _, i := range j.floats {
			square += (to[i] - from[i]) * (to[i] - from[i])
		}
		if !(square <= j.distance*j.distance) {
			return true
		}
	}
	return false
}

// appendBlend appends the sample that is a share of the way between two. A value that is not
// finite at either end stays as it was.
func (p *blendPlan) appendBlend(list, from, to []float64, share float64) []float64 {
	if share <= 0 || p.isJump(from, to) {
		return append(list, from...)
	}
	start := len(list)
	for i, a := range from {
		if x := a + (to[i]-a)*share; isFinite(x) {
			a = x
		}
		list = append(list, a)
	}
	for _, q := range p.quats {
		a, b := quatAt(from, q), quatAt(to, q)
		if a == b {
			continue
		}
		if a.Dot(b) < 0 {
			b = b.Scale(-1)
		}
		if turned := mgl64.QuatNlerp(a, b, share); !math.IsNaN(turned.Len()) {
			blend := list[start:]
			blend[q[0]], blend[q[1]], blend[q[2]], blend[q[3]] = turned.W, turned.V[0], turned.V[1], turned.V[2]
		}
	}
	return list
}

// quatAt returns a quaternion of a sample at unit length. The zero one is no rotation.
func quatAt(sample []float64, q [4]int) mgl64.Quat {
	return mgl64.Quat{W: sample[q[0]], V: mgl64.Vec3{sample[q[1]], sample[q[2]], sample[q[3]]}}.Normalize()
}
