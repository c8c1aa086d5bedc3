package replicate_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/view"
)

// steer is a system for both ends.
func steer(w *registry.World) error {
	for from, move := range replicate.Inputs[Move](w) {
		if at := registry.Get[Position](w, from.Avatar); at != nil {
			at.X, at.Y = at.X+move.DX, at.Y+move.DY
		}
	}
	return nil
}

// A duel is a game whose client predicts, three ticks from the server each way.
type duel struct {
	*game
	avatar  registry.Entity
	system  func(*registry.World) error
	replays int
}

func newDuel(t *testing.T, opts ...replicate.RuleOption) *duel {
	d := &duel{system: steer, game: newGame(t,
		replicate.Component[Position](append(opts, replicate.Predicted())...), replicate.Component[Tag](replicate.Predicted()))}
	d.down.delay, d.up.delay = 3, 3
	d.avatar = d.spawn(0)
	d.client.SetAvatar(d.avatar)
	d.play(20)
	d.replays = 0
	return d
}

// play runs some ticks at both ends, each with the given inputs.
func (d *duel) play(ticks int, moves ...Move) {
	d.Helper()
	for range ticks {
		must(d, d.system(d.world), d.server.Tick())
		d.client.Send(d.down.send)
		d.deliver(d.down.due())
		for _, move := range moves {
			must(d, replicate.SendInput(d.mirror, move))
		}
		must(d, d.mirror.Predict(func() error {
			if d.mirror.Replaying() {
				d.replays++
			}
			return d.system(d.mirrored)
		}))
		d.answer()
	}
}

func (d *duel) shownX() float32 { return registry.Get[Position](d.mirrored, d.avatar).X }

func TestARightPredictionIsNeverReplayed(t *testing.T) {
	d := newDuel(t, replicate.Step("", 0.01))
	d.down.loss, d.up.loss, d.down.jitter, d.up.jitter = 0.3, 0.3, 4, 4
	wantEqual(t, "the avatar", d.mirror.Avatar(), d.avatar)
	var want float32
	for range 300 {
		d.play(1, Move{DX: 0.123})
		want += 0.123
		wantEqual(t, "the prediction", d.shownX(), want)
	}
	d.play(40)
	wantEqual(t, "the server's result", registry.Get[Position](d.world, d.avatar).X, want)
	wantEqual(t, "replays", d.replays, 0)
}

func TestAWrongPredictionIsCorrected(t *testing.T) {
	d := newDuel(t)
	d.play(10, Move{DX: 1})
	registry.Get[Position](d.world, d.avatar).X += 100
	d.play(3, Move{DX: 1})
	wantEqual(t, "before the news", d.shownX(), 13)
	d.play(1, Move{DX: 1})
	wantEqual(t, "after the news", d.shownX(), 114)
	d.play(20, Move{DX: 1})
	wantEqual(t, "later", d.shownX(), 134)
	wantEqual(t, "replayed ticks", d.replays, 6)
}

func TestARefusedMoveIsTakenBack(t *testing.T) {
	d := newDuel(t)
	d.system = func(w *registry.World) error {
		if w == d.world {
			countInputs(w) // The server sees a wall, so nothing changes there.
			return nil
		}
		registry.Set(w, d.avatar, Tag{})
		return steer(w)
	}
	d.play(5, Move{DX: 1})
	wantEqual(t, "the prediction", d.shownX(), 5)
	d.system = func(w *registry.World) error { countInputs(w); return nil }
	d.play(15)
	d.wantMirrored(d.avatar)
}

func TestAPredictedShot(t *testing.T) {
	for _, test := range []struct {
		name           string
		allowed, shove bool
		loss           float64
	}{{"confirmed", true, false, 0}, {"refused", false, false, 0}, {"confirmed after a replay", true, true, 0}, {"over a bad link", true, true, 0.4}} {
		t.Run(test.name, func(t *testing.T) {
			d := newDuel(t)
			d.down.loss, d.up.loss = test.loss, test.loss
			d.system = func(w *registry.World) error {
				for from := range replicate.Inputs[Move](w) {
					if test.allowed || from.Client == nil {
						shot := from.Create()
						registry.Add(w, shot, Position{X: registry.Get[Position](w, from.Avatar).X})
						registry.Add(w, shot, Tag{})
					}
				}
				for _, row := range view.Of2[Position, Tag](w).All() {
					at, _ := row.Get()
					at.Y = min(at.Y+1, 12)
				}
				return nil
			}
			log := hookLog[Tag](d.mirrored)
			if test.shove {
				registry.Get[Position](d.world, d.avatar).X = 50
			}
			d.play(1, Move{})
			shot := slices.Collect(view.Of[Tag](d.mirrored).Entities())[0]
			wantEqual(t, "the shot is the client's at once", d.mirror.Owns(shot) && !d.mirror.Has(shot), true)
			for tick := range 40 {
				d.play(1)
				wantEqual(t, "there are two shots", d.mirrored.Len() > 2, false)
				if test.allowed && test.loss == 0 {
					wantEqual(t, "its flight", registry.Get[Position](d.mirrored, shot).Y, min(float32(tick+2), 12))
				}
			}
			d.wantMirrored(d.avatar, shot)
			wantEqual(t, "the server has it", d.world.Alive(shot), test.allowed)
			if test.allowed && !test.shove {
				wantLog(t, log, "add{}")
				wantEqual(t, "replays", d.replays, 0)
			}
		})
	}
}

func TestAPredictedEnd(t *testing.T) {
	for _, agrees := range []bool{true, false} {
		d := newDuel(t)
		bomb := d.spawn(1)
		d.client.Own(bomb)
		d.play(10)
		log := hookLog[Position](d.mirrored)
		d.system = func(w *registry.World) error {
			if countInputs(w) > 0 && (agrees || w == d.mirrored) {
				w.Destroy(bomb)
			}
			return nil
		}
		d.play(1, Move{})
		d.play(20)
		d.wantMirrored(d.avatar, bomb)
		wantEqual(t, fmt.Sprint("it stayed away, with hooks ", *log), len(*log) == 1, agrees)
	}
}

func TestPredictionAfterAFailedStepAndAReconnect(t *testing.T) {
	d := newDuel(t)
	oops := errors.New("oops")
	must(t, replicate.SendInput(d.mirror, Move{DX: 1}))
	wantError(t, d.mirror.Predict(func() error {
		wantError(t, d.mirror.Predict(func() error { return nil }), nil, "running")
		return oops
	}), oops)
	d.play(1)
	wantEqual(t, "after the failed step", d.shownX(), 1)

	d.play(5, Move{DX: 1})
	d.client.Close()
	d.down, d.up = link{delay: 3}, link{delay: 3}
	d.client = d.server.Connect()
	d.client.SetAvatar(d.avatar)
	d.mirror.Reconnect()
	d.play(20)
	d.wantMirrored(d.avatar)
	before := d.shownX()
	d.play(1, Move{DX: 1})
	wantEqual(t, "after reconnecting", d.shownX(), before+1)
}

func TestPredictionStopsWhenTheServerDoes(t *testing.T) {
	d, steps := newDuel(t), 0
	for range 500 {
		must(t, d.mirror.Predict(func() error { steps++; return nil }))
	}
	if steps < 100 || steps > 128 {
		t.Errorf("it ran %d ticks ahead", steps)
	}
	d.play(100)
	d.play(1, Move{DX: 1})
	wantEqual(t, "afterwards", d.shownX(), 1)
}

func TestWhatIsPredictedIsBlendedBetweenTicks(t *testing.T) {
	d := newDuel(t, replicate.Smooth())
	const frame, tick = 3, 10
	var last float32
	for n, owed := 0, 0; n < 200; n++ {
		for owed += frame; owed >= tick; owed -= tick {
			d.play(1, Move{DX: 1})
		}
		d.mirror.Interpolate(frame, tick)
		if moved := d.shownX() - last; n > 20 && math.Abs(float64(moved)-0.3) > 1e-4 {
			t.Fatalf("in frame %d it moved by %v", n, moved)
		}
		last = d.shownX()
	}
	if last < 59 || last > 60 {
		t.Errorf("after 60 ticks it is shown at %v", last)
	}
	wantEqual(t, "replays", d.replays, 0)
}

func TestRecordsOfDifferentTicksAreReplayedTogether(t *testing.T) {
	d := newDuel(t)
	pet := d.spawn(0)
	registry.Add(d.world, pet, Bag{})
	d.client.Own(pet)
	d.play(20)
	d.system = func(w *registry.World) error {
		for from, m := range replicate.Inputs[Move](w) {
			at := registry.Get[Position](w, from.Avatar)
			at.X += m.DX
			registry.Get[Position](w, pet).X += at.X
		}
		return nil
	}
	// The pet's records are held up behind a large value, so they are older than the avatar's.
	d.client.SetBudget(300)
	registry.Get[Bag](d.world, pet).Items = slices.Repeat([]uint16{1, 2, 3}, 1000)
	var want float32
	for i := 1; i <= 20; i++ {
		if i == 10 {
			registry.Get[Position](d.world, d.avatar).Y = 1 // this causes a replay, and has no effect on X
		}
		d.play(1, Move{DX: 1})
		want += float32(i)
		wantEqual(t, "the pet", registry.Get[Position](d.mirrored, pet).X, want)
	}
}

func TestABlendHidesNoHook(t *testing.T) {
	d := newDuel(t, replicate.Smooth())
	other := d.spawn(0)
	d.play(10)
	d.mirror.Interpolate(10, 10)
	log := hookLog[Position](d.mirrored)
	for _, x := range []float32{1, 0} {
		registry.Get[Position](d.world, other).X = x
		d.play(1)
		d.mirror.Interpolate(10, 10)
	}
	for range 10 {
		d.play(1)
		d.mirror.Interpolate(10, 10)
	}
	wantLog(t, log, "set{1 0}", "set{0 0}")
}

func TestIdleUnitsCostLittleAndAreStillCorrected(t *testing.T) {
	d := newDuel(t)
	var unit registry.Entity
	for range 2000 {
		unit = d.spawn(1)
		d.client.Own(unit)
	}
	d.play(20)
	before := d.client.Stats().Bytes
	d.play(64)
	if sent := (d.client.Stats().Bytes - before) / 64; sent > 100 {
		t.Errorf("a tick takes %d bytes", sent)
	}
	d.system = func(w *registry.World) error {
		if countInputs(w) > 0 && w == d.mirrored {
			registry.Get[Position](w, unit).X++
		}
		return nil
	}
	d.play(1, Move{})
	wantEqual(t, "the prediction", registry.Get[Position](d.mirrored, unit).X, 2)
	d.play(40)
	wantEqual(t, "once the server has confirmed it", registry.Get[Position](d.mirrored, unit).X, 1)
}

func TestAResourceIsRewound(t *testing.T) {
	type odometer struct{ Ticks int }
	d := newDuel(t)
	var err error
	d.mirror, err = replicate.NewMirror(d.mirrored, rules(replicate.Component[Position](replicate.Predicted()), replicate.Rewound[odometer]())...)
	must(t, err)
	d.client, d.down, d.up = d.server.Connect(), link{delay: 3}, link{delay: 3}
	d.client.SetAvatar(d.avatar)
	d.play(20)
	counted := registry.SetResource(d.mirrored, odometer{})
	d.system = func(w *registry.World) error {
		if w == d.mirrored {
			registry.Resource[odometer](w).Ticks++
		}
		return nil
	}
	d.play(20)
	d.replays = 0
	registry.Get[Position](d.world, d.avatar).X = 5
	d.play(10)
	wantEqual(t, "the count and the replays", fmt.Sprint(counted.Ticks, d.replays > 0), "30 true")
}

func TestACorrectionIsSpreadOut(t *testing.T) {
	for _, test := range []struct {
		shove   float32
		gradual bool
	}{{2, true}, {100, false}} {
		d := newDuel(t, replicate.Teleport("", 10))
		var last, longest float32
		for tick := range 80 {
			if tick == 10 {
				registry.Get[Position](d.world, d.avatar).X += test.shove
			}
			d.play(1, Move{DX: 1})
			d.mirror.Interpolate(1, 1)
			last, longest = d.shownX(), max(longest, d.shownX()-last)
		}
		wantEqual(t, "where it ends", last, 80+test.shove)
		wantEqual(t, fmt.Sprint("its longest move, ", longest, ", was short"), longest < 1.5, test.gradual)
		wantEqual(t, "it went at once", longest > test.shove, !test.gradual)
	}
}

func TestConfirmationsNeedNoSendAtEveryTick(t *testing.T) {
	d := newDuel(t)
	all := []registry.Entity{d.avatar}
	for range 40 {
		e := d.spawn(1)
		d.client.Own(e)
		all = append(all, e)
	}
	d.play(30)
	for tick := range 600 {
		countInputs(d.world)
		must(t, d.server.Tick())
		if tick%2 == 0 {
			d.client.Send(d.down.send)
		}
		d.deliver(d.down.due())
		if tick == 20 {
			must(t, replicate.SendInput(d.mirror, Move{}))
		}
		must(t, d.mirror.Predict(func() error {
			if countInputs(d.mirrored) > 0 {
				for _, e := range all[1:] {
					registry.Get[Position](d.mirrored, e).X = 99
				}
			}
			return nil
		}))
		d.answer()
	}
	d.wantMirrored(all...)
}

type steps struct{ N int }

func TestTheFirstReplayIsRewoundToo(t *testing.T) {
	d := &duel{game: newGame(t, replicate.Component[Position](replicate.Predicted()), replicate.Rewound[steps]())}
	d.down.delay, d.up.delay = 3, 3
	d.avatar = d.spawn(0)
	d.client.SetAvatar(d.avatar)
	registry.SetResource(d.mirrored, steps{})
	fresh := 0
	d.system = func(w *registry.World) error {
		if w == d.mirrored {
			registry.Resource[steps](w).N++
			if !d.mirror.Replaying() {
				fresh++
			}
		} else {
			registry.Get[Position](w, d.avatar).Y++ // It falls.
		}
		return nil
	}
	d.play(40)
	wantEqual(t, "steps", registry.Resource[steps](d.mirrored).N, fresh)
}
