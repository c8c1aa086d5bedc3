package main

import (
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

// inNewGame follows a plan from the start of the first level, with no window.
func inNewGame(t *testing.T, saves string, plan func(*bot)) {
	t.Helper()
	must(t, play(saves, "", func(b *bot) {
		b.choose("New game")
		b.until("to land", b.grounded, holding())
		plan(b)
	}))
}

func TestHoldingTheKeyJumpsHigher(t *testing.T) {
	inNewGame(t, t.TempDir(), func(b *bot) {
		height := func(frames int) (top float32) {
			floor := b.feet().Y()
			b.holdFor(frames, jump)
			for !b.grounded() {
				top = max(top, b.feet().Y()-floor)
				b.hold()
			}
			return top
		}
		tap, half, whole := height(2), height(8), height(22)
		b.expect(tap > 0.5 && half > tap+1 && whole > half+0.5 && whole < 4, "jumps %v, %v and %v high", tap, half, whole)
	})
}

func TestAJumpMayComeALittleLate(t *testing.T) {
	for late, want := range map[int]bool{3: true, 9: false} {
		inNewGame(t, t.TempDir(), func(b *bot) {
			b.cross(14, 5)
			b.stomp()
			b.until("to run off the bank", func() bool { return !b.grounded() && b.feet().X() > 26 }, holding(right))
			b.holdFor(late, right)
			b.hold(right, jump)
			b.expect(b.velocity().Y() > 0 == want, "%d frames after the edge, a jump gives %v", late, b.velocity())
		})
	}
}

func TestAJumpMayComeALittleEarly(t *testing.T) {
	for height, want := range map[float32]bool{0.8: true, 3.2: false} {
		inNewGame(t, t.TempDir(), func(b *bot) {
			b.holdFor(25, jump)
			b.hold()
			b.until("to come down", func() bool { return b.feet().Y() < 3+height }, holding())
			b.until("to land", b.grounded, holding(jump))
			b.holdFor(2, jump)
			b.expect(b.grounded() != want, "a press %v above the ground gives %v", height, b.velocity())
		})
	}
}

func TestBeetlesAndWaterHurt(t *testing.T) {
	inNewGame(t, t.TempDir(), func(b *bot) {
		b.getHurt(3.5, right)
		b.expect(b.Progress().Stomps == 0 && b.Progress().Coins == 4, "the progress is %+v", *b.Progress())
		b.cross(14, 5)
		b.stomp()
		b.getHurt(3.5, right)
		b.expect(b.Progress().Falls == 2, "the progress is %+v", *b.Progress())
	})
}

func TestTheEdgeOfTheMapIsAWall(t *testing.T) {
	inNewGame(t, t.TempDir(), func(b *bot) {
		b.holdFor(60, ebiten.KeyA)
		b.expect(b.grounded() && b.feet().X() > 0 && b.feet().X() < 0.5, "is not at the edge")
	})
}
