// Package art makes the meshes and textures that the prefabs name.
package art

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
)

// Install gives r all of the game's assets.
func Install(r *render.Renderer) error {
	glow := disc(64, func(radius float64) float64 { return 1.5 * math.Pow(1-radius, 2.6) })
	ring := disc(256, func(radius float64) float64 { return math.Pow(radius/0.95, 9) * min(1, (1-radius)*25) })
	r.SetTexture("glow", glow)
	r.SetTexture("nebula", nebula())
	r.SetMaterial("glow", render.Material{Texture: glow, Transparent: true})
	r.SetMaterial("ring", render.Material{Texture: ring, Transparent: true})

	err := errors.Join(r.SetMesh("ship", ship()), r.SetMesh("saucer", saucer()))
	for i := range uint64(4) {
		err = errors.Join(err, r.SetMesh(fmt.Sprint("rock", i+1), rock(i)))
	}
	return err
}

func ship() *render.Mesh {
	const nose, leftTip, leftJet, tail, rightJet, rightTip, ridge = 0, 1, 2, 3, 4, 5, 6
	return &render.Mesh{
		Positions: []mgl32.Vec3{
			nose: {0, 1.1, 0}, tail: {0, -0.55, 0}, ridge: {0, -0.15, 0.55},
			leftTip: {-0.8, -0.85, 0}, leftJet: {-0.3, -0.45, 0.1}, rightJet: {0.3, -0.45, 0.1}, rightTip: {0.8, -0.85, 0},
		},
		Indices: []uint32{
			nose, leftTip, leftJet, nose, leftJet, ridge, ridge, leftJet, tail,
			nose, rightJet, rightTip, nose, ridge, rightJet, ridge, tail, rightJet,
		},
	}
}

// saucer turns a profile about the Y axis.
func saucer() *render.Mesh {
	const sides = 14
	profile := []mgl32.Vec2{{0, -0.32}, {0.45, -0.28}, {1, -0.05}, {1, 0.03}, {0.72, 0.17}, {0.38, 0.24}}
	at := func(side, ring int) mgl32.Vec3 {
		p := profile[ring]
		return mgl32.Rotate3DY(2 * math.Pi * float32(side) / sides).Mul3x1(p.Vec3(0))
	}
	m := new(render.Mesh)
	for side := range sides {
		for ring := range len(profile) - 1 {
			a, b, c, d := at(side, ring), at(side+1, ring), at(side+1, ring+1), at(side, ring+1)
			m.Positions = append(m.Positions, a, b, c, a, c, d)
		}
	}
	return m
}

// rock is an octahedron, divided twice, with each vertex nudged at random.
func rock(seed uint64) *render.Mesh {
	random := rand.New(rand.NewPCG(seed, 7))
	nudged := map[mgl32.Vec3]mgl32.Vec3{}
	m := new(render.Mesh)
	var divide func(a, b, c mgl32.Vec3, times int)
	divide = func(a, b, c mgl32.Vec3, times int) {
		if times > 0 {
			ab, bc, ca := a.Add(b).Normalize(), b.Add(c).Normalize(), c.Add(a).Normalize()
			for _, t := range [4][3]mgl32.Vec3{{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}} {
				divide(t[0], t[1], t[2], times-1)
			}
			return
		}
		for _, p := range [3]mgl32.Vec3{a, b, c} {
			if _, done := nudged[p]; !done {
				shift := mgl32.Vec3{random.Float32() - 0.5, random.Float32() - 0.5, random.Float32() - 0.5}
				lump := 0.1 * float32(math.Sin(float64(3*p[0]+2*p[1])+float64(seed)*2)*math.Cos(float64(3*p[2])))
				nudged[p] = p.Mul(0.97 + lump).Add(shift.Mul(0.22))
			}
			m.Positions = append(m.Positions, nudged[p])
		}
	}
	around := [5]mgl32.Vec3{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {1, 0, 0}}
	for i := range 4 {
		divide(around[i], around[i+1], mgl32.Vec3{0, 0, 1}, 2)
		divide(around[i+1], around[i], mgl32.Vec3{0, 0, -1}, 2)
	}
	return m
}

// disc is white, with an alpha that depends on the distance from its centre.
func disc(size int, alpha func(radius float64) float64) image.Image {
	return paint(size, size, func(x, y float64) color.NRGBA {
		return color.NRGBA{255, 255, 255, level(alpha(min(math.Hypot(2*x-1, 2*y-1), 1)))}
	})
}

// nebula is a violet and a teal cloud on a dark ground.
func nebula() image.Image {
	return paint(320, 180, func(x, y float64) color.NRGBA {
		across := (y - 0.85 + 0.7*x) * 2.6
		band := math.Exp(-across * across)
		violet := band * math.Pow(clouds(5*x, 3*y), 2) * (1.2 - x)
		teal := band * math.Pow(clouds(5*x+40, 3*y+17), 2) * (0.2 + x)
		return color.NRGBA{level(0.012 + 0.42*violet), level(0.014 + 0.08*violet + 0.28*teal), level(0.04 + 0.55*violet + 0.42*teal), 255}
	})
}

// clouds is five octaves of value noise, from 0 to 1.
func clouds(x, y float64) (sum float64) {
	corner := func(i, j float64) float64 {
		_, fraction := math.Modf(math.Abs(math.Sin(i*91.7+j*263.3)) * 31337.7)
		return fraction
	}
	ease := func(a, b, t float64) float64 { return a + (b-a)*t*t*(3-2*t) }
	for weight := 0.5; weight > 0.03; weight, x, y = weight/2, 2*x+1.3, 2*y+0.7 {
		i, u := math.Modf(x)
		j, v := math.Modf(y)
		sum += weight * ease(ease(corner(i, j), corner(i+1, j), u), ease(corner(i, j+1), corner(i+1, j+1), u), v)
	}
	return sum
}

// paint calls at with x and y from 0 to 1.
func paint(width, height int, at func(x, y float64) color.NRGBA) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.SetNRGBA(x, y, at((float64(x)+0.5)/float64(width), (float64(y)+0.5)/float64(height)))
		}
	}
	return picture
}

func level(v float64) uint8 { return uint8(min(v, 1)*255 + 0.5) }
