package physics

import (
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
)

// replayMoves finds the Kinematic bodies that the game, a clip or a parent has moved.
// Each begins the step where the last one left it, and so pushes what is in its way.
// What it carries begins there too. One that has gone too far was teleported, and is left alone.
func (s *stepper) replayMoves(remembered *memory) {
	for _, r := range remembered.Riders {
		if id := s.bodyOf(r.Platform); id != 0 {
			s.motions[id].ridden = true
		}
	}
	poses := remembered.Poses
	for i := range poses {
		id := s.bodyOf(poses[i].Body)
		b, m := &s.bodies[id], &s.motions[id]
		if id == 0 || m.dynamic || m.pose != 0 {
			continue
		}
		now := s.matrixOf(b)
		moved := column(&now, 3).Sub(column(&poses[i].Matrix, 3))
		if now != poses[i].Matrix && s.isStride(id, moved) {
			m.pose = int32(i) + 1
			s.rewind(id, moved)
		}
	}
	for _, id := range s.carried {
		if moved := s.motions[s.bodies[id].carrier].moved; s.motions[id].pose == 0 && moved != (vec.V{}) {
			s.rewind(id, moved)
		}
	}
}

func (s *stepper) rewind(id int32, moved vec.V) {
	m := &s.motions[id]
	m.moved = moved
	m.move = m.wish()
	for solid := s.bodies[id].solid; solid != 0; solid = s.solids[solid].Next {
		s.solids[solid].Center = s.solids[solid].Center.Sub(moved)
	}
}

// isStride reports whether a move is short enough to be motion: the body still overlaps
// where it was, or has gone a small part of its length, or with riders all of it.
func (s *stepper) isStride(id int32, moved vec.V) bool {
	way, _ := moved.Unit()
	length := s.length(id)
	most := length / 8
	if s.motions[id].ridden {
		most = length
	}
	for solid := s.bodies[id].solid; solid != 0; solid = s.solids[solid].Next {
		most = max(most, 2*s.solids[solid].Reach(way))
	}
	return moved.Len() <= min(most, length)
}

// length returns the longest side of a body's solids and tile layers.
func (s *stepper) length(id int32) (longest float32) {
	for solid := s.bodies[id].solid; solid != 0; solid = s.solids[solid].Next {
		longest = max(longest, 2*s.solids[solid].HalfSize().Largest())
	}
	for i := range s.grids {
		if s.grids[i].Body == id {
			longest = max(longest, s.grids[i].Length())
		}
	}
	return min(longest, vec.Limit)
}

// seatRiders moves each body along with the platform that it stood on. Friction sees
// to a platform's own velocity, except for a Character, which has none.
func (s *stepper) seatRiders(remembered *memory) {
	for _, r := range remembered.Riders {
		id, under := s.bodyOf(r.Body), s.bodyOf(r.Platform)
		b, m, platform := &s.bodies[id], &s.motions[id], &s.motions[under]
		if !m.dynamic || under == 0 || platform.dynamic || s.carries(under, id) ||
			!(b.at.Sub(vec.Of(r.At)).Len() <= slopBetween(m.size, b.at, b.at)) { // The game has moved the rider itself.
			continue
		}
		ride := platform.carry.Sub(m.carry)
		if platform.pose != 0 {
			now := s.matrixOf(&s.bodies[under])
			if seat, ok := remembered.Poses[platform.pose-1].Matrix.InversePoint(r.At); ok && sameHand(&now, &remembered.Poses[platform.pose-1].Matrix) {
				ride = ride.Add(vec.Of(now.Point(seat).Sub(r.At)))
			} else {
				ride = ride.Add(platform.moved)
			}
		}
		if b.character != nil {
			ride = ride.Add(platform.flown)
		}
		if ride.Usable() {
			m.ride = ride.Mul(m.free)
			m.move = m.wish()
		}
	}
}

// sameHand reports whether b is a turned a little at most. It is not so for a platform
// that has been mirrored or swung about to face the other way.
func sameHand(a, b *affine.Matrix) bool {
	return column(a, 0).Dot(column(b, 0)) > 0 && column(a, 1).Dot(column(b, 1)) > 0 && column(a, 2).Dot(column(b, 2)) > 0
}

// upright is the cosine of the steepest contact that carries a rider.
const upright = 0.5

// seat tells each Character what it stands on, and finds the riders of platforms.
func (l *lane) seat() span {
	if !l.restless {
		return span{}
	}
	s, from := l.step, int32(len(l.riders))
	l.tellCharacters()
	for more := true; more; {
		more = false
		for k := range l.contacts {
			c := &l.contacts[k]
			lower, upper, rise := &l.actors[c.a], &l.actors[c.b], c.Normal.Dot(s.up)
			if rise < 0 {
				lower, upper = upper, lower
			}
			seat := lower.seat
			if lower.id == 0 {
				seat = c.other.Body
			}
			if c.touching && vec.Abs(rise) > upright && seat != 0 && upper.id != 0 && upper.seat == 0 {
				upper.seat, more = seat, true
				b := &s.bodies[upper.id]
				l.riders = append(l.riders, rider{b.entity, s.bodies[seat].entity, b.at.Add(upper.shift()).Vec3()})
			}
		}
	}
	return span{from, int32(len(l.riders))}
}
