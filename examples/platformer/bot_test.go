package main

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/examples/platformer/game"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

const (
	left, right, down, jump = ebiten.KeyArrowLeft, ebiten.KeyArrowRight, ebiten.KeyArrowDown, ebiten.KeySpace
	// patience is how many frames a bot gives any one thing to happen.
	patience = 1200
)

// A bot plays by looking at the World and holding keys. It never writes to the World.
// Its places are in tiles from the bottom left corner of the map.
type bot struct {
	*game.Game
	win *ebitengame.Game

	shots string // the folder for screenshots
	heard map[string]bool

	yield func([]ebiten.Key) bool
	err   error
}

// errStop is the panic that ends a bot's plan.
var errStop = errors.New("the bot stops")

// play starts the game afresh and follows a plan. With a folder for screenshots it
// does so in a window.
func play(saves, shots string, plan func(*bot)) error {
	win, g, err := newWindow(saves)
	if err != nil {
		return err
	}
	b := &bot{Game: g, win: win, shots: shots, heard: map[string]bool{}}
	var next func() ([]ebiten.Key, bool)
	win.Mute, win.SkipFrames = true, 60
	win.Script = func(frame int) ([]ebiten.Key, bool) {
		if frame == 1 { // A coroutine belongs to the thread that makes it, so it is made here.
			next, _ = iter.Pull(func(yield func([]ebiten.Key) bool) {
				defer func() {
					if r := recover(); r != nil && r != any(errStop) {
						panic(r)
					}
				}()
				b.yield = yield
				b.hold()
				plan(b)
			})
		}
		keys, more := next()
		return keys, !more
	}
	if shots == "" {
		err = win.RunHeadless()
	} else {
		err = win.Run("Foxtrot")
	}
	return errors.Join(err, b.err)
}

// expect ends the plan with an error unless ok.
func (b *bot) expect(ok bool, format string, args ...any) {
	if !ok {
		b.err = fmt.Errorf("at %.2f in %s: %s", b.feet(), b.LevelTitle(), fmt.Sprintf(format, args...))
		b.shoot("failure")
		panic(errStop)
	}
}

// hold plays one frame with those keys down.
func (b *bot) hold(keys ...ebiten.Key) {
	b.yield(keys)
	for _, voice := range audio.Voices(b.World) {
		b.heard[voice.ClipPath] = true
	}
}

func (b *bot) holdFor(frames int, keys ...ebiten.Key) {
	for range frames {
		b.hold(keys...)
	}
}

func (b *bot) press(key ebiten.Key) {
	b.hold(key)
	b.hold()
}

// until plays frames, with the keys that steer gives for each, until done.
func (b *bot) until(what string, done func() bool, steer func() []ebiten.Key) {
	falls := b.Progress().Falls
	for frame := 0; !done(); frame++ {
		b.expect(frame < patience, "gave up waiting %s", what)
		b.expect(b.Progress().Falls == falls, "was hurt while waiting %s", what)
		b.hold(steer()...)
	}
}

func holding(keys ...ebiten.Key) func() []ebiten.Key { return func() []ebiten.Key { return keys } }

// shoot plays one frame with no key down, and takes a screenshot if there is a window.
func (b *bot) shoot(name string) {
	b.win.Screenshot(filepath.Join(b.shots, name+".png"))
	b.hold()
}

func (b *bot) choose(label string) {
	i := slices.IndexFunc(b.Menu.Items, func(item game.Item) bool { return item.Label == label })
	b.expect(i >= 0, "the menu has no %q", label)
	for range i - b.Menu.Cursor {
		b.press(down)
	}
	for range b.Menu.Cursor - i {
		b.press(ebiten.KeyArrowUp)
	}
	b.press(ebiten.KeyEnter)
}

func (b *bot) place(e registry.Entity) mgl32.Vec2 {
	return transform.WorldPosition(b.World, e).Vec2().Sub(registry.Get[tiled.Map](b.World, b.Progress().Level).Min)
}

func (b *bot) feet() mgl32.Vec2 {
	hero := b.Progress().Hero
	return b.place(hero).Sub(mgl32.Vec2{0, registry.Get[physics.Collider](b.World, hero).HalfExtents.Y()})
}

func (b *bot) velocity() mgl32.Vec3 {
	return registry.Get[physics.RigidBody](b.World, b.Progress().Hero).Velocity
}

func (b *bot) character() *physics.Character {
	return registry.Get[physics.Character](b.World, b.Progress().Hero)
}

func (b *bot) grounded() bool { return b.character().Grounded }

// nearest returns the closest object of a class.
func (b *bot) nearest(class string) (found registry.Entity) {
	for e, object := range view.Of[tiled.Object](b.World).All() {
		if object.Class == class && (!b.World.Alive(found) || b.place(e).Sub(b.feet()).Len() < b.place(found).Sub(b.feet()).Len()) {
			found = e
		}
	}
	b.expect(b.World.Alive(found), "there is no %s", class)
	return found
}

// towards returns the keys that bring the hero to a stop at x.
func (b *bot) towards(x float32) []ebiten.Key {
	switch gap := x - b.feet().X() - 0.08*b.velocity().X(); {
	case gap > 0.1:
		return []ebiten.Key{right}
	case gap < -0.1:
		return []ebiten.Key{left}
	}
	return nil
}

func (b *bot) runTo(x float32) {
	b.until(fmt.Sprint("to reach ", x),
		func() bool { return b.grounded() && mgl32.Abs(b.feet().X()-x) < 0.25 },
		func() []ebiten.Key { return b.towards(x) })
}

// leap runs to from, jumps as high as it can towards x, and expects to land at the height y.
func (b *bot) leap(from, x, y float32) {
	way := (x - from) / mgl32.Abs(x-from)
	b.until("to take off", func() bool { return way*(b.feet().X()-from) >= 0 }, func() []ebiten.Key { return b.towards(x) })
	b.hold(append(b.towards(x), jump)...)
	b.until("to land", b.grounded, func() []ebiten.Key { return append(b.towards(x), jump) })
	b.expect(mgl32.Abs(b.feet().Y()-y) < 0.1, "did not land at the height %v", y)
	b.hold()
}

// stomp goes up to the nearest beetle, and jumps on it.
func (b *bot) stomp() {
	beetle, stomps := b.nearest("Beetle"), b.Progress().Stomps
	chase := func() []ebiten.Key { return b.towards(b.place(beetle).X()) }
	b.until("to get near a beetle", func() bool { return mgl32.Abs(b.place(beetle).X()-b.feet().X()) < 3 }, chase)
	for range 8 {
		b.hold(append(chase(), jump)...)
	}
	b.until("to stomp", func() bool { return !b.World.Alive(beetle) }, chase)
	b.expect(b.Progress().Stomps == stomps+1 && b.velocity().Y() > 0, "did not bounce off the beetle")
	b.until("to land", b.grounded, holding())
}

// cross runs to x, and expects to stay on the ground and to end at the height y.
func (b *bot) cross(x, y float32) {
	sloped := false
	b.until("to cross a slope", func() bool { return b.feet().X() >= x }, func() []ebiten.Key {
		b.expect(b.grounded(), "left the ground on a slope")
		sloped = sloped || b.character().GroundNormal.Y() < 0.95
		return []ebiten.Key{right}
	})
	b.expect(sloped && mgl32.Abs(b.feet().Y()-y) < 0.1, "no slope led to the height %v", y)
}

// ride waits for the lift to come to one place, steps on, and is carried to another with no key down.
func (b *bot) ride(from, to mgl32.Vec2, screenshot string) {
	lift := b.nearest("Lift")
	near := func(p mgl32.Vec2, distance float32) func() bool {
		return func() bool { return b.place(lift).Sub(p).Len() < distance }
	}
	b.until("for the lift to leave", near(to, 1), holding())
	b.until("for the lift to come", near(from, 0.3), holding())
	b.runTo(from.X())
	b.holdFor(10)
	seat := b.feet().Sub(b.place(lift))
	carried := func() []ebiten.Key {
		b.expect(b.character().Ground == lift && b.feet().Sub(b.place(lift)).Sub(seat).Len() < 0.1, "slipped on the lift")
		return nil
	}
	b.until("to be carried halfway", near(from.Add(to).Mul(0.5), 0.3), carried)
	b.holdFor(20)
	b.shoot(screenshot)
	b.until("to be carried across", near(to, 0.4), carried)
}

// pushDoor runs at the door, and expects it to hold.
func (b *bot) pushDoor() {
	door := b.place(b.nearest("Door"))
	b.runTo(door.X() - 1.2)
	b.holdFor(45, right)
	b.expect(b.feet().X() < door.X()-0.7 && b.character().WallNormal.X() < 0, "the door did not stop the hero")
	b.expect(b.place(b.nearest("Door")) == door, "the door moved without its switch")
}

// pressSwitch steps on the switch, and waits for the door to rise.
func (b *bot) pressSwitch() {
	button, door := b.nearest("Switch"), b.nearest("Door")
	b.expect(registry.Get[game.Switch](b.World, button).Door == door, "the switch does not refer to the door")
	shut := b.place(door).Y()
	b.runTo(b.place(button).X())
	b.until("for the door to open", func() bool { return b.place(door).Y() > shut+2 }, holding())
}

// getHurt holds keys until the hero is hurt, and expects it to come back at x.
func (b *bot) getHurt(x float32, keys ...ebiten.Key) {
	hero := func() *game.Hero { return registry.Get[game.Hero](b.World, b.Progress().Hero) }
	b.until("to be hurt", func() bool { return hero().Hurt }, holding(keys...))
	b.until("to come back", func() bool { return !hero().Hurt }, holding())
	b.expect(b.Progress().Shade > 0.9 && b.feet().X() == x, "did not come back at %v behind the curtain", x)
	b.until("for the curtain to open", func() bool { return b.Progress().Shade == 0 }, holding())
}
