package ebitenrender

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
)

// A triangle is ready to paint. Its corners are in pixels from the target's corner.
type triangle struct {
	corners [3]ebiten.Vertex
	texture *ebiten.Image
	depth   float32 // rises with distance
}

func (t *triangle) finite() bool {
	var sum float32
	for i := range t.corners {
		v := &t.corners[i]
		sum += v.DstX + v.DstY + v.SrcX + v.SrcY + v.ColorR + v.ColorG + v.ColorB
	}
	return (sum+t.depth)*0 == 0
}

// A queue stands in for a depth buffer. Solids are painted from far to near.
// The rest keep their order, and go in among the solids as their depth allows.
type queue struct {
	triangles []triangle
	order     []turn
	hasSolids bool
	nearest   float32 // of those that keep their order

	vertices []ebiten.Vertex
	indices  []uint16 // 0, 1, 2 and so on
}

type turn struct {
	depth float32
	index int
}

func (q *queue) reset() {
	q.triangles, q.order = q.triangles[:0], q.order[:0]
	q.hasSolids, q.nearest = false, math.MaxFloat32
}

func (q *queue) addSolid(t triangle) {
	q.hasSolids = true
	q.add(t, t.depth)
}

func (q *queue) addInOrder(t triangle, overSolids bool) {
	if q.nearest = min(q.nearest, t.depth); overSolids {
		q.nearest = -math.MaxFloat32
	}
	q.add(t, q.nearest)
}

func (q *queue) add(t triangle, depth float32) {
	q.order = append(q.order, turn{depth, len(q.triangles)})
	q.triangles = append(q.triangles, t)
}

// paint draws the queue, with one call for each run that shares a texture.
func (q *queue) paint(canvas *ebiten.Image, zoom float32, sampler *ebiten.Shader) (err error) {
	corner := canvas.Bounds().Min
	if q.hasSolids {
		slices.SortFunc(q.order, func(a, b turn) int {
			return cmp.Or(cmp.Compare(b.depth, a.depth), a.index-b.index)
		})
	}
	for rest := q.order; len(rest) > 0; {
		first := &q.triangles[rest[0].index]
		q.vertices = q.vertices[:0]
		for ; len(rest) > 0 && len(q.vertices)+3 <= math.MaxUint16; rest = rest[1:] {
			t := &q.triangles[rest[0].index]
			if t.texture != first.texture {
				break
			}
			q.vertices = append(q.vertices, t.corners[:]...)
		}
		for len(q.indices) < len(q.vertices) {
			q.indices = append(q.indices, uint16(len(q.indices)))
		}
		for i := range q.vertices {
			v := &q.vertices[i]
			v.DstX, v.DstY = float32(corner.X)+v.DstX*zoom, float32(corner.Y)+v.DstY*zoom
		}
		if wholeOf(first.texture) == nil {
			err = errors.New("a texture was disposed while the frame was being drawn")
			continue
		}
		var options ebiten.DrawTrianglesShaderOptions
		options.Images[0] = first.texture
		canvas.DrawTrianglesShader(q.vertices, q.indices[:len(q.vertices)], sampler, &options)
	}
	return err
}
