package main

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPeersEndLikeAGameThatNeverRolledBack(t *testing.T) {
	for _, o := range []options{
		{seed: 1, frames: 2000, delay: 6, loss: 0.2},
		{seed: 2, frames: 2000, delay: 0, loss: 0},
		{seed: 3, frames: 500, delay: 40, loss: 0.9},
	} {
		peers, err := newPeers(o.seed)
		check(t, err)
		check(t, play(peers, o))
		g, err := newGame(o.seed)
		check(t, err)
		for frame := range o.frames {
			check(t, g.step([2]Input{peers[0].local[frame], peers[1].local[frame]}))
		}
		want, err := save.Hash(g.world)
		check(t, err)
		for _, p := range peers {
			got, err := save.Hash(p.game.world)
			if check(t, err); got != want {
				t.Errorf("%+v: peer %d ends with %x, want %x", o, p.player, got, want)
			}
			if o.delay > 0 && p.rollbacks < 20 {
				t.Errorf("%+v: peer %d rolled back only %d times", o, p.player, p.rollbacks)
			}
		}
		if hits := g.match().Hits; hits[0]+hits[1] == 0 {
			t.Errorf("%+v: nobody was hit", o)
		}
	}
}

func TestADesyncIsFoundAndNamed(t *testing.T) {
	o := options{seed: 1, frames: 2000, delay: 6, loss: 0.2}
	peers, err := newPeers(o.seed)
	check(t, err)
	cheat := peers[1]
	check(t, cheat.game.scheduler.Add(system.Spec{Name: "cheat", Run: func(f *system.Frame) error {
		for _, s := range view.Of[Shot](f.World).All() {
			if cheat.frame() == 500 {
				s.Frames += 1000
			}
		}
		return nil
	}}))
	err = play(peers, o)
	if !errors.Is(err, errDesync) || !strings.Contains(err.Error(), "Shot") || strings.Contains(err.Error(), "Ship") || cheat.frame() > 550 {
		t.Fatalf("at frame %d: %v", cheat.frame(), err)
	}
}

func TestASeedGivesOneSession(t *testing.T) {
	var first, second strings.Builder
	o := options{seed: 4, frames: 300, delay: 6, loss: 0.2}
	check(t, errors.Join(run(o, &first), run(o, &second)))
	if first.String() != second.String() || !strings.Contains(first.String(), "300 frames") {
		t.Fatalf("%s\n%s", &first, &second)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []options{{frames: -1}, {delay: -1}, {loss: 1}, {loss: math.NaN()}} {
		if o.check(nil) == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}
