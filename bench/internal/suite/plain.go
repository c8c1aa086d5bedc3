package suite

// The yardsticks: the same jobs on plain slices, with no ids and no checks.

// SliceLoop adds n velocities to n positions.
func SliceLoop(n int) Trial {
	pos, vel := make([]Position, n), make([]Velocity, n)
	for i := range vel {
		vel[i] = Velocity{1, 1}
	}
	return Trial{Run: func() { moveSlices(pos, vel) }}
}

//go:noinline
func moveSlices(pos []Position, vel []Velocity) {
	for i := range pos {
		pos[i].X += vel[i].X
		pos[i].Y += vel[i].Y
	}
}

func randomIndex(n int) Trial {
	pos, order := make([]Position, n), make([]int32, n)
	for i := range order {
		order[i], pos[i].X = int32(i), 1
	}
	shuffle(order)
	return Trial{Run: func() {
		sum := 0.0
		for _, i := range order {
			sum += pos[i].X
		}
		Sink = sum
	}}
}

type slicePair struct {
	pos []Position
	vel []Velocity
}

func (s *slicePair) fill(n int) {
	for range n {
		s.pos, s.vel = append(s.pos, Position{}), append(s.vel, Velocity{})
	}
}

func appendRows(n int) Trial {
	var s slicePair
	return Trial{Before: func() { s = slicePair{s.pos[:0], s.vel[:0]} }, Run: func() { s.fill(n) }}
}

func appendFresh(n int) Trial {
	var s slicePair
	return Trial{
		Before: func() { s = slicePair{make([]Position, 0, 1024), make([]Velocity, 0, 1024)} },
		Run:    func() { s.fill(n) },
	}
}
