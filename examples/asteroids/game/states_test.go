package game_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/muster/muster/examples/asteroids/game"
)

// The game as of commit 3c85505, which had no states, wrote these saves. The
// summaries are its own, at the save and a second later.
var oldSaves = map[game.State]struct{ saved, later string }{
	game.Title:   {"step 60: wave 0, score 0, spare ships 0, rocks 7", "step 120: wave 0, score 0, spare ships 0, rocks 7"},
	game.Playing: {"step 299: wave 1, score 110, spare ships 2, rocks 8", "step 359: wave 1, score 260, spare ships 2, rocks 8"},
	game.Over:    {"step 1437: wave 1, score 460, spare ships 0, rocks 6", "step 1497: wave 1, score 460, spare ships 0, rocks 6"},
}

func oldSave(state game.State) string { return filepath.Join("testdata", string(state)+".save") }

// in returns a game that has reached a state by playing.
func in(t *testing.T, state game.State) match {
	t.Helper()
	if state == game.Title {
		return title(t, 1)
	}
	m := alone(t)
	if state == game.Over {
		m.Session().Spare = 0
		m.World.DestroyDeep(m.Session().Ship)
		m.play(3*time.Second, idle)
	}
	if got := m.States.Current(); got != state {
		t.Fatalf("the game is in %s, want %s", got, state)
	}
	return m
}

func TestAnOldSaveLoadsOverAnyStateAndPlaysOn(t *testing.T) {
	for state, want := range oldSaves {
		for from := range oldSaves {
			m := in(t, from)
			m.must(m.Load(oldSave(state)))
			if m.States.Current() != state || m.Summary() != want.saved {
				t.Fatalf("%s over %s: got %s at %s", state, from, m.States.Current(), m.Summary())
			}
			if m.play(time.Second, game.Controls{Fire: true, Left: true}); m.Summary() != want.later {
				t.Errorf("%s over %s: got %s, want %s", state, from, m.Summary(), want.later)
			}
			m.play(game.Step, game.Controls{Start: true})
			restarted := m.Session().Steps == 0
			m.play(2*time.Second, idle) // long enough to replace a lost ship
			if m.States.Current() != game.Playing || restarted == (state == game.Playing) || m.count("Ship") != 1 || m.count("Camera") != 1 {
				t.Errorf("%s over %s, after Start: %s at %s", state, from, m.States.Current(), m.Summary())
			}
		}
	}
}

func TestASaveOfAnyStateLoadsOverAnyOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "quick.save")
	for state := range oldSaves {
		saved := in(t, state)
		saved.must(saved.Save(path))
		for from := range oldSaves {
			m := in(t, from)
			if m.must(m.Load(path)); m.state() != saved.state() {
				t.Errorf("%s over %s: got %s at %s", state, from, m.States.Current(), m.Summary())
			}
		}
	}
}

func TestALoadNeitherPausesNorResumes(t *testing.T) {
	m, path := started(t, 1), filepath.Join(t.TempDir(), "quick.save")
	m.Paused.Set(true)
	m.play(game.Step, idle)
	m.must(m.Save(path))
	for _, file := range []string{path, oldSave(game.Playing)} {
		for _, paused := range []bool{false, true} {
			m.Paused.Set(paused)
			m.play(game.Step, idle)
			m.must(m.Load(file))
			before := m.state()
			if m.play(time.Second, idle); (m.state() == before) != paused {
				t.Errorf("%s, loaded with paused = %v: %s", file, paused, m.Summary())
			}
		}
	}
}

func TestGamesStartAndEndInTheSameStepAtAnyFrameRate(t *testing.T) {
	keys := game.Controls{Thrust: true, Start: true}
	slow, fast := title(t, 3), title(t, 3)
	for range 600 {
		slow.must(slow.Update(7*game.Step, keys))
		for range 14 {
			fast.must(fast.Update(game.Step/2, keys))
		}
	}
	if restarted := slow.Session().Steps < 600*7-1; slow.state() != fast.state() || !restarted {
		t.Errorf("slowly %s; quickly %s", slow.Summary(), fast.Summary())
	}
}
