package replicate_test

import (
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

const tickLength = 50 * time.Millisecond

func TestOthersMoveSmoothlyBehindTheServer(t *testing.T) {
	for _, test := range []struct {
		name          string
		down          link
		frames        int
		delay, uneven float64
	}{
		{"a perfect link", link{}, 3, 2, 0.05},
		{"144 frames a second", link{}, 7, 2, 0.08},
		{"loss and jitter", link{loss: 0.1, jitter: 2}, 3, 6, 0.15},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := newGame(t, replicate.Component[Position](replicate.Smooth("X")))
			g.down = test.down
			g.mirror.SetInterpolationDelay(test.delay)
			e, last := g.spawn(0), 0.0
			for tick := range 400 {
				*registry.Get[Position](g.world, e) = Position{float32(tick), float32(tick)}
				g.run(1)
				for range test.frames {
					g.mirror.Interpolate(tickLength/time.Duration(test.frames), tickLength)
					at := registry.Get[Position](g.mirrored, e)
					if at == nil {
						continue
					}
					speed, behind := (float64(at.X)-last)*float64(test.frames), float64(tick)-float64(at.X)
					if tick > 50 && (math.Abs(speed-1) > test.uneven || behind < test.delay-1 || behind > test.delay+2.5 || at.Y != float32(int(at.Y))) {
						t.Fatalf("at tick %d it is at %v, with a speed of %.3f", tick, *at, speed)
					}
					last = float64(at.X)
				}
			}
			for range 30 {
				g.run(1)
				g.mirror.Interpolate(tickLength, tickLength)
			}
			g.wantMirrored(e)
		})
	}
}

// frames runs some ticks of four frames each, and calls f after each frame.
func (g *game) frames(ticks int, f func()) {
	for range ticks {
		g.run(1)
		for range 4 {
			g.mirror.Interpolate(tickLength/4, tickLength)
			f()
		}
	}
}

func TestSettingOffAfterARestAndJumping(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Teleport("", 10)))
	e := g.spawn(0)
	g.frames(100, func() {})
	var path []float32
	note := func() {
		if x := registry.Get[Position](g.mirrored, e).X; len(path) == 0 || x != path[len(path)-1] {
			path = append(path, x)
		}
	}
	registry.Get[Position](g.world, e).X = 1
	g.frames(10, note)
	if len(path) < 4 || path[0] > 0.25 || path[len(path)-1] != 1 {
		t.Errorf("a step went by %v", path)
	}
	path = nil
	registry.Get[Position](g.world, e).X = 50
	g.frames(10, note)
	if len(path) != 2 || path[0] != 1 || path[1] != 50 {
		t.Errorf("a jump went by %v", path)
	}
}

func TestAStalledServerIsNotExtrapolated(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Smooth()))
	e := g.spawn(0)
	move := func() { registry.Get[Position](g.world, e).X += 0.25 }
	g.frames(20, move)
	g.run(1)
	for range 100 {
		g.mirror.Interpolate(tickLength, tickLength)
	}
	g.wantMirrored(e)
	last := registry.Get[Position](g.mirrored, e).X
	g.frames(40, func() {
		move()
		x := registry.Get[Position](g.mirrored, e).X
		if x < last || x > last+0.3 {
			t.Fatalf("it went from %v to %v", last, x)
		}
		last = x
	})
}

func TestRotationsTurnTheShortWay(t *testing.T) {
	type pose struct{ Turn mgl32.Quat }
	world, mirrored := registry.NewWorld(), registry.NewWorld()
	must(t, registry.Define[pose](world, "Pose"), registry.Define[pose](mirrored, "Pose"))
	list := []replicate.Rule{replicate.Component[pose](replicate.Smooth())}
	g, e := join(t, world, mirrored, list, list), world.Create()
	registry.Add(world, e, pose{}) // This is no rotation.
	g.frames(10, func() {})
	registry.Set(world, e, pose{mgl32.QuatRotate(1, mgl32.Vec3{0, 0, 1}).Scale(-1)})
	between := 0
	g.frames(10, func() {
		q := registry.Get[pose](mirrored, e).Turn
		x := q.Rotate(mgl32.Vec3{1, 0, 0})
		angle := math.Atan2(float64(x[1]), float64(x[0]))
		if angle < 0 || angle > 1.001 || math.Abs(float64(q.Len()-1)) > 1e-5 {
			t.Fatalf("it is turned by %v, with a length of %v", angle, q.Len())
		}
		if angle < 0.99 {
			between++
		}
	})
	wantEqual(t, "it was blended", between >= 3, true)
}

func TestANewParentIsNotBlendedTo(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Smooth()))
	raft, e := g.spawn(50), g.spawn(51)
	g.frames(10, func() {})
	must(t, g.world.SetParent(e, raft))
	registry.Get[Position](g.world, e).X = 1
	g.frames(5, func() { wantEqual(t, "its place on the raft", registry.Get[Position](g.mirrored, e).X, 1) })
}

func TestAMoverIsShownToItsEnd(t *testing.T) {
	for _, interpolates := range []bool{true, false} {
		g := newGame(t, replicate.Component[Position](replicate.Smooth()))
		g.frames(50, func() {})
		shot := g.spawn(0)
		for range 5 {
			g.frames(1, func() {})
			registry.Get[Position](g.world, shot).X++
		}
		g.frames(1, func() {})
		g.world.Destroy(shot)
		var last float32
		registry.Type[Position](g.mirrored).OnRemove(func(_ registry.Entity, at *Position) { last = at.X })
		if interpolates {
			g.frames(3, func() {})
			wantEqual(t, "where it ended", last, 5)
		} else {
			g.run(12)
		}
		g.wantMirrored()
	}
}

func TestAChildThatLingersKeepsItsParent(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Smooth()))
	parent, child := g.spawn(1000), g.spawn(0)
	must(t, g.world.SetParent(child, parent))
	for range 20 {
		registry.Get[Position](g.world, child).X++
		g.frames(1, func() {})
	}
	g.show()
	g.frames(5, func() {
		if g.mirrored.Alive(child) && g.mirrored.Parent(child) != parent {
			t.Fatalf("the child is a root at %v", *registry.Get[Position](g.mirrored, child))
		}
	})
}

func TestAParentThatLingersKeepsItsChild(t *testing.T) {
	g := newGame(t, replicate.Component[Position](replicate.Smooth()))
	parent, child := g.spawn(1000), g.spawn(0)
	must(t, g.world.SetParent(child, parent))
	for range 20 {
		registry.Get[Position](g.world, parent).X++
		g.frames(1, func() {})
	}
	g.show()
	g.frames(5, func() { wantEqual(t, "the child is there", g.mirrored.Alive(child), g.mirrored.Alive(parent)) })
}
