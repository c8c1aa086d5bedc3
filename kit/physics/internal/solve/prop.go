package solve

import "github.com/muster/muster/kit/internal/vec"

// These are the cosines of the sharpest bend in a chain of bodies that prop each other,
// and of one that is no bend at all.
const inLine, straight = 0.7, 0.999

// props finishes what the passes leave undone, as in a tall stack or where a heavy
// body squeezes a light one. It follows chains of contacts away from what cannot
// move, and holds each body still for the next.
//
//	wall │◄─ crate ◄─ crate ◄─ car      only the body at each arrow's tail gives way
type props struct {
	chain   []prop
	first   []int32 // For each body, this is its first end in next, or -1.
	next    []int32 // Row i has the ends 2i at A and 2i+1 at B. Each leads to its body's next.
	reached []bool
}

// A prop is a row that moves only one of its bodies.
type prop struct {
	row, body int32
	behind    int32 // This is the prop that is straight behind it, or -1.
	anchor    vec.V // This is the Surface that the chain starts from.
	push      float32
	out       vec.V // The body is pushed this way.
}

func (s *Solver) prop(tolerance float32) {
	s.findChains(tolerance)
	for pass, done := 0, false; pass < 3 && !done; pass++ {
		done = true
		for i := range s.chain {
			p := &s.chain[i]
			r, b := &s.rows[p.row], &s.bodies[p.body]
			lack, give := r.Least-s.difference(r).Dot(r.Normal), p.out.Mul(p.out).Dot(b.Give)
			if s.braking {
				lack = min(lack, p.anchor.Sub(b.Value).Dot(p.out))
			}
			if lack > tolerance && give > 0.25*b.Give.Largest() {
				b.Value = b.Value.Add(p.out.Mul(b.Give).Scale(lack / give))
				p.push, done = p.push+lack/give, false
			}
		}
	}
	// The next guess must know that a straight chain bears each load all the way. How a
	// bent one shares it is for the passes to find, since a wrong share shakes a pile.
	for i := len(s.chain) - 1; i >= 0; i-- {
		p := &s.chain[i]
		if s.rows[p.row].Push += p.push; p.behind >= 0 {
			s.chain[p.behind].push += p.push
		}
	}
}

// findChains lists the props, each after the one behind it.
func (s *Solver) findChains(tolerance float32) {
	s.chain, s.first = s.chain[:0], s.first[:0]
	for range s.bodies {
		s.first = append(s.first, -1)
	}
	s.next, s.reached = zeroed(s.next, 2*len(s.rows)), zeroed(s.reached, len(s.rows))
	for i := range int32(len(s.rows)) {
		switch r := &s.rows[i]; {
		case r.A != 0:
			s.next[2*i], s.first[r.A] = s.first[r.A], 2*i
			s.next[2*i+1], s.first[r.B] = s.first[r.B], 2*i+1
		case r.Push > 0 || s.difference(r).Dot(r.Normal) <= r.Least+tolerance:
			s.chain = append(s.chain, prop{row: i, body: r.B, anchor: r.Surface, behind: -1, out: r.Normal})
		}
	}
	for i := 0; i < len(s.chain); i++ {
		for end := s.first[s.chain[i].body]; end >= 0; end = s.next[end] {
			r := &s.rows[end/2]
			p := prop{row: end / 2, body: r.B, anchor: s.chain[i].anchor, behind: -1, out: r.Normal}
			if end%2 == 1 {
				p.body, p.out = r.A, r.Normal.Negated()
			}
			if !s.reached[p.row] && p.out.Dot(s.chain[i].out) > inLine &&
				(r.Push > 0 || s.difference(r).Dot(r.Normal) <= r.Least+tolerance) {
				if p.out.Dot(s.chain[i].out) > straight {
					p.behind = int32(i)
				}
				s.chain, s.reached[p.row] = append(s.chain, p), true
			}
		}
	}
}
