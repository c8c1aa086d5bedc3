package game_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/examples/asteroids/game"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

// A match is a game under test.
type match struct {
	*game.Game
	t   *testing.T
	lib *prefab.Library
}

var idle game.Controls

func title(t *testing.T, seed uint64) match {
	t.Helper()
	m := match{t: t, lib: prefab.NewLibrary(prefab.Strict(), prefab.LiveInstances())}
	m.must(m.lib.LoadFS(os.DirFS("../prefabs"), "."))
	var err error
	m.Game, err = game.New(m.lib, seed)
	m.must(err)
	return m
}

func started(t *testing.T, seed uint64) match {
	t.Helper()
	m := title(t, seed)
	m.play(game.Step, game.Controls{Start: true})
	return m
}

// alone is a started game with an unshielded ship, no saucers, and one rock
// parked in a corner so that the wave goes on.
func alone(t *testing.T) match {
	t.Helper()
	m := started(t, 1)
	view.DestroyAll(view.Of[game.Rock](m.World).Query())
	m.place("LargeRock", -28, -15)
	m.ship().Shield, m.rules().SaucerEvery = 0, 0
	return m
}

func (m match) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m match) play(d time.Duration, c game.Controls) {
	m.t.Helper()
	for range d / game.Step {
		m.must(m.Update(game.Step, c))
	}
	m.must(m.Update(0, c)) // for a change of state that waits
}

func (m match) place(name string, x, y float32) registry.Entity {
	m.t.Helper()
	e, err := m.lib.Spawn(m.World, name, prefab.Overrides{"Transform.position": fmt.Sprintf("%g,%g,0", x, y)})
	m.must(err)
	return e
}

func (m match) ship() *game.Ship { return registry.Get[game.Ship](m.World, m.Session().Ship) }

func (m match) rules() *game.Rules {
	_, rules, err := view.Of[game.Rules](m.World).Single()
	m.must(err)
	return rules
}

func (m match) count(name registry.Name) (n int) {
	for _, has := range view.Of[registry.Name](m.World).All() {
		if *has == name {
			n++
		}
	}
	return n
}

// edit reloads a prefab file with some text replaced.
func (m match) edit(file, old, replacement string) {
	m.t.Helper()
	text, err := os.ReadFile("../prefabs/" + file)
	m.must(err)
	if !strings.Contains(string(text), old) {
		m.t.Fatalf("%s has no %q", file, old)
	}
	_, err = m.lib.Reload(map[string][]byte{file: []byte(strings.Replace(string(text), old, replacement, 1))}, m.World)
	m.must(err)
}

// state is the State, the Session and where everything is, without ids.
func (m match) state() string {
	s := *m.Session()
	s.Ship = registry.Entity{}
	lines := []string{fmt.Sprintf("%s %+v", m.States.Current(), s)}
	for e, t := range view.Of[transform.Transform](m.World).All() {
		lines = append(lines, fmt.Sprint(m.World.Name(e), *t))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// flail plays seeded random keys, starting again after a lost game.
func (m match) flail(seed uint64, d time.Duration) {
	m.t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	for range d / (250 * time.Millisecond) {
		turn := random.IntN(3)
		m.play(250*time.Millisecond, game.Controls{Left: turn == 0, Right: turn == 1, Thrust: random.IntN(4) == 0, Fire: true, Start: true})
	}
}

func TestTheTitleScreenWaitsForStart(t *testing.T) {
	m := title(t, 1)
	m.play(time.Second, game.Controls{Fire: true, Thrust: true})
	if m.States.Current() != game.Title || m.ship() != nil || m.count("LargeRock") == 0 {
		t.Fatalf("before Start: %s", m.Summary())
	}
	m.play(time.Second, game.Controls{Start: true})
	if s := m.Session(); s.Wave != 1 || s.Spare != 2 || m.count("Ship") != 1 || m.count("LargeRock") != 4 || m.count("Camera") != 1 {
		t.Fatalf("after Start: %s", m.Summary())
	}
}

func TestTheShipTurnsThrustsAndWraps(t *testing.T) {
	m := alone(t)
	e := m.Session().Ship
	m.ship().Turn = 90
	m.play(time.Second, game.Controls{Right: true})
	m.play(time.Second, game.Controls{Thrust: true})
	if at := transform.WorldPosition(m.World, e); at[0] < 5 || mgl32.Abs(at[1]) > 0.01 {
		t.Fatalf("a quarter turn right and a second of thrust led to %v", at)
	}
	for range 300 {
		m.play(game.Step, game.Controls{Thrust: true})
		if x := transform.WorldPosition(m.World, e)[0]; x < 0 {
			if x > -game.Width/2 || registry.Get[render.Interpolated](m.World, e).Recorded {
				t.Errorf("it came back at x = %v, or would be drawn crossing the field", x)
			}
			return
		}
	}
	t.Error("it never came back on the left")
}

func TestShotsSplitRocksAndScore(t *testing.T) {
	for _, c := range []struct {
		rock           string
		piece          registry.Name
		pieces, points int
	}{{"LargeRock", "MediumRock", 2, 20}, {"MediumRock", "SmallRock", 2, 50}, {"SmallRock", "SmallRock", 0, 100}} {
		m := alone(t)
		rock := m.place(c.rock, 0, 12)
		m.play(game.Step, game.Controls{Fire: true})
		m.play(400*time.Millisecond, idle)
		if m.World.Alive(rock) || m.count(c.piece) != c.pieces || m.Session().Score != c.points || m.count("Bullet") != 0 {
			t.Errorf("%s: %d pieces, %s", c.rock, m.count(c.piece), m.Summary())
		}
	}
}

func TestOneShotBreaksOneRockAndOneRockScoresOnce(t *testing.T) {
	shoot := func(m match) {
		registry.Get[game.Shot](m.World, m.place("Bullet", 10, 10)).Owner = m.Session().Ship
	}
	m := alone(t)
	m.place("SmallRock", 9.1, 10)
	m.place("SmallRock", 10.9, 10)
	shoot(m)
	m.play(game.Step, idle)
	if m.count("SmallRock") != 1 {
		t.Errorf("one shot in two rocks left %d", m.count("SmallRock"))
	}
	m = alone(t)
	m.place("LargeRock", 10, 10)
	shoot(m)
	shoot(m)
	m.play(game.Step, idle)
	if m.Session().Score != 20 || m.count("MediumRock") != 2 {
		t.Errorf("two shots in one rock: %s", m.Summary())
	}
}

func TestTheShieldTurnsRocksAndShotsAway(t *testing.T) {
	m := alone(t)
	m.ship().Shield = 2 * time.Second
	m.place("Plasma", 0, 0)
	rock := m.place("LargeRock", 5, 0)
	registry.Get[physics.RigidBody](m.World, rock).Velocity[0] = -5
	m.play(time.Second, idle)
	if m.ship() == nil || !m.World.Alive(rock) || transform.WorldPosition(m.World, m.Session().Ship)[0] > -1 {
		t.Errorf("the ship was not just pushed aside: %s", m.Summary())
	}
}

func TestThreeCrashesEndTheGame(t *testing.T) {
	m := alone(t)
	for spare := 2; spare >= 0; spare-- {
		if s := m.Session(); s.Spare != spare || s.Over || m.ship() == nil {
			t.Fatalf("want a ship and %d spare: %s", spare, m.Summary())
		}
		m.ship().Shield = 0
		m.place("SmallRock", 1, 0)
		m.play(time.Second, idle)
		if m.ship() != nil || m.count("Flame") != 0 {
			t.Fatal("the ship, or a part of it, outlived a crash")
		}
		m.play(1100*time.Millisecond, idle)
	}
	if m.States.Current() != game.Over {
		t.Fatal(m.Summary())
	}
	m.play(game.Step, game.Controls{Start: true})
	if s := m.Session(); m.States.Current() != game.Playing || s.Score != 0 || s.Best != 300 || s.Spare != 2 {
		t.Errorf("a new game: %+v", *s)
	}
}

func TestPointsEarnAShip(t *testing.T) {
	m := alone(t)
	m.Session().Score = 9950
	m.place("SmallRock", 0, 8)
	m.play(time.Second, game.Controls{Fire: true})
	if s := m.Session(); s.Score != 10050 || s.Spare != 3 {
		t.Error(m.Summary())
	}
}

func TestEachWaveIsLargerAndStartsClearOfTheShip(t *testing.T) {
	m := alone(t)
	for wave := 2; wave < 40; wave++ {
		view.DestroyAll(view.Of[game.Rock](m.World).Query())
		ship := mgl32.Vec3{float32(wave*13%64) - 32, float32(wave*7%36) - 18, 0}
		m.must(transform.SetLocalPosition(m.World, m.Session().Ship, ship))
		for i := 0; i < 200 && m.Session().Wave < wave; i++ {
			m.play(game.Step, idle)
		}
		if n := m.count("LargeRock"); n != min(3+wave, 11) {
			t.Fatalf("wave %d has %d rocks", wave, n)
		}
		for e := range view.Of[game.Rock](m.World).Entities() {
			if d := transform.WorldPosition(m.World, e).Sub(ship).Len(); d < 10 {
				t.Errorf("wave %d has a rock %v from the ship", wave, d)
			}
		}
	}
}

func TestASaucerHuntsTheShip(t *testing.T) {
	m := alone(t)
	m.rules().SaucerEvery = time.Second
	m.play(2*time.Second, idle)
	_, saucer, err := view.Of[game.Saucer](m.World).Single()
	m.must(err)
	saucer.Scatter = 0
	m.play(10*time.Second, idle)
	if s := m.Session(); s.Spare == 2 && m.ship() != nil || s.Score != 0 || m.count("Saucer") != 1 {
		t.Error(m.Summary())
	}
}

func TestALongGameIsRepeatableAndStaysOnTheField(t *testing.T) {
	a, b, other := started(t, 5), started(t, 5), started(t, 6)
	for _, m := range []match{a, b, other} {
		m.flail(1, 2*time.Minute)
	}
	if a.state() != b.state() || a.state() == other.state() {
		t.Errorf("seeds 5, 5 and 6 gave\n%s\n%s\n%s", a.Summary(), b.Summary(), other.Summary())
	}
	if a.Session().Best < 1000 || a.World.Len() > 400 {
		t.Errorf("%d entities after %s", a.World.Len(), a.Summary())
	}
	for e, t3 := range view.Of[transform.Transform](a.World, view.With[game.Wrap]()).All() {
		if p := t3.Position; !(mgl32.Abs(p[0]) < game.Width/2+5 && mgl32.Abs(p[1]) < game.Height/2+5 && p[2] == 0) {
			t.Errorf("%s is at %v", a.World.Name(e), p)
		}
	}
}

func TestTheFrameRateChangesNothing(t *testing.T) {
	keys := game.Controls{Left: true, Fire: true}
	slow, fast := started(t, 2), started(t, 2)
	for range 200 {
		slow.must(slow.Update(3*game.Step, keys))
		for range 6 {
			fast.must(fast.Update(game.Step/2, keys))
		}
	}
	if slow.state() != fast.state() || slow.Session().Score == 0 {
		t.Errorf("at 20 Hz %s; at 120 Hz %s", slow.Summary(), fast.Summary())
	}
}

func TestALoadedGameGoesOnAsTheSavedOneDid(t *testing.T) {
	for seed := range uint64(8) {
		path := filepath.Join(t.TempDir(), "new folder", "quick.save")
		m, fresh := started(t, seed), title(t, 99)
		m.flail(seed, 22*time.Second)
		m.must(m.Save(path))
		m.flail(100, 15*time.Second)
		want := m.state()
		for _, m := range []match{m, fresh} {
			m.must(m.Load(path))
			if m.flail(100, 15*time.Second); m.state() != want {
				t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, m.state(), want)
			}
		}
	}
}

func TestAFailedLoadLosesNothing(t *testing.T) {
	m, path := started(t, 1), filepath.Join(t.TempDir(), "quick.save")
	if err := m.Load(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	m.must(m.Save(path))
	m.must(os.Truncate(path, 500))
	m.flail(1, time.Second)
	before := m.state()
	if err := m.Load(path); err == nil || m.state() != before {
		t.Errorf("with a cut file: %v, then %s", err, m.Summary())
	}
	m.must(save.WriteFile(path, registry.NewWorld()))
	if err := m.Load(path); err == nil || m.state() != before {
		t.Errorf("with another game's file: %v, then %s", err, m.Summary())
	}
}

func TestAnEditReachesTheShipInPlay(t *testing.T) {
	m := alone(t)
	m.edit("ships/ship.prefab", "reload=200ms", "reload=40ms")
	m.play(500*time.Millisecond, game.Controls{Fire: true})
	if n := m.count("Bullet"); n != 10 {
		t.Errorf("%d bullets in half a second", n)
	}
}

func TestAMissingPrefabIsReportedAndPlayGoesOn(t *testing.T) {
	m := alone(t)
	m.edit("ships/ship.prefab", "Gun: Bullet", "Gun: Bulet")
	if err := m.Update(game.Step, game.Controls{Fire: true}); !errors.Is(err, prefab.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	m.play(time.Second, game.Controls{Thrust: true})
	if y := transform.WorldPosition(m.World, m.Session().Ship)[1]; y < 5 {
		t.Errorf("the ship got to y = %v", y)
	}
}

func TestARunawayBurstHitsTheEntityLimit(t *testing.T) {
	m := alone(t)
	m.edit("rocks/small.prefab", "(Spark, 12)", "(Spark, 1000000000)")
	life.Damage(m.World, m.place("SmallRock", 9, 9), 1, registry.Entity{})
	if err := m.Update(game.Step, idle); !errors.Is(err, registry.ErrFull) {
		t.Errorf("got %v", err)
	}
}
