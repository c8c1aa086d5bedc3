// Package scatter times the loops whose rows are found through a sparse set or a
// link, each beside a hand-written loop over the matching indices. Members are
// chosen at random and added in random order. A percentage is their share of the
// n entities.
package scatter

import (
	"slices"

	"github.com/muster/muster/bench/internal/suite"
	"github.com/muster/muster/view"
)

// A loop is one benchmark. Its two forms do the same to their halves of the field.
type loop struct {
	name          string
	setup         func(*field)
	muster, plain func(*field)
}

var all = []loop{
	{"table and sparse, 1%", func(f *field) { f.addBoosts(1) }, boost, boostPlain},
	{"table and sparse, 10%", func(f *field) { f.addBoosts(10) }, boost, boostPlain},
	{"table and sparse, 50%", func(f *field) { f.addBoosts(50) }, boost, boostPlain},
	{"table and sparse, 100%", func(f *field) { f.addBoosts(100) }, boost, boostPlain},
	{"sparse alone, 50%", func(f *field) { f.addBoosts(50) }, grow, growPlain},
	{"two sparse, 50% each", setUpBoth, slow, slowPlain},
	{"With a sparse tag, 10%", setUpWith, withTag, moveMatching},
	{"Without a sparse tag, 10%", setUpWithout, withoutTag, moveMatching},
	{"AnyOf two sparse, 10% each", setUpAnyOf, anyOf, moveMatching},
	{"Optional sparse, 10%", func(f *field) { f.addBoosts(10) }, optional, optionalPlain},
	{"Optional sparse, 50%", func(f *field) { f.addBoosts(50) }, optional, optionalPlain},
	{"Linked, 10%", func(f *field) { f.addFollowers(10) }, linked, moveMatching},
	{"Unlinked, 10%", setUpUnlinked, unlinked, moveMatching},
	{"LinkedTo each of 16, 100%", func(f *field) { f.addFollowers(100) }, linkedTo, linkedToPlain},
}

// Workloads returns a workload for each loop.
func Workloads() []suite.Workload {
	workloads := make([]suite.Workload, len(all))
	for i, l := range all {
		workloads[i] = suite.Workload{Name: l.name, Make: l.trial(l.muster), Plain: l.trial(l.plain)}
	}
	return workloads
}

func (l loop) trial(run func(*field)) func(n int) suite.Trial {
	return func(n int) suite.Trial {
		f := newField(n)
		l.setup(f)
		return suite.Trial{Run: func() { run(f) }}
	}
}

func boost(f *field) {
	for _, row := range view.Of2[Position, Boost](f.w).All() {
		pos, b := row.Get()
		pos.X += b.X
		pos.Y += b.Y
	}
}

func boostPlain(f *field) {
	pos, boosts := f.pos, f.boosts.values
	for k, i := range f.boosts.members {
		pos[i].X += boosts[k].X
		pos[i].Y += boosts[k].Y
	}
}

func grow(f *field) {
	for _, b := range view.Of[Boost](f.w).All() {
		b.X += b.Y
	}
}

func growPlain(f *field) {
	boosts := f.boosts.values
	for k := range boosts {
		boosts[k].X += boosts[k].Y
	}
}

func setUpBoth(f *field) {
	f.addBoosts(50)
	f.addDrags(50)
	f.matching = slices.DeleteFunc(slices.Clone(f.boosts.members), func(i int32) bool { return f.drags.index[i] < 0 })
}

func slow(f *field) {
	for _, row := range view.Of2[Boost, Drag](f.w).All() {
		b, d := row.Get()
		b.X -= d.X
		b.Y -= d.Y
	}
}

func slowPlain(f *field) {
	boosts, drags := f.boosts, f.drags
	for _, i := range f.matching {
		b, d := &boosts.values[boosts.index[i]], &drags.values[drags.index[i]]
		b.X -= d.X
		b.Y -= d.Y
	}
}

func (p *Position) move() { p.X, p.Y = p.X+1, p.Y+1 }

func moveMatching(f *field) {
	pos := f.pos
	for _, i := range f.matching {
		pos[i].move()
	}
}

func setUpWith(f *field) {
	f.addFrozen(10)
	f.matching = f.frozen.members
}

func withTag(f *field) {
	for _, pos := range view.Of[Position](f.w, view.With[Frozen]()).All() {
		pos.move()
	}
}

func setUpWithout(f *field) {
	f.addFrozen(10)
	f.match(func(i int) bool { return f.frozen.index[i] < 0 })
}

func withoutTag(f *field) {
	for _, pos := range view.Of[Position](f.w, view.Without[Frozen]()).All() {
		pos.move()
	}
}

func setUpAnyOf(f *field) {
	f.addBoosts(10)
	f.addDrags(10)
	f.match(func(i int) bool { return f.boosts.index[i] >= 0 || f.drags.index[i] >= 0 })
}

func anyOf(f *field) {
	for _, pos := range view.Of[Position](f.w, view.AnyOf(view.With[Boost](), view.With[Drag]())).All() {
		pos.move()
	}
}

func optional(f *field) {
	for _, row := range view.Of2[Position, Boost](f.w, view.Optional[Boost]()).All() {
		pos, b := row.Get()
		if pos.Y++; b != nil {
			pos.X += b.X
		}
	}
}

func optionalPlain(f *field) {
	pos, boosts := f.pos, f.boosts.values
	for i, k := range f.boosts.index {
		if pos[i].Y++; k >= 0 {
			pos[i].X += boosts[k].X
		}
	}
}

func linked(f *field) {
	for _, pos := range view.Of[Position](f.w, view.Linked[Follows]()).All() {
		pos.move()
	}
}

func setUpUnlinked(f *field) {
	f.addFollowers(10)
	follows := make([]bool, len(f.ids))
	for _, i := range f.matching {
		follows[i] = true
	}
	f.match(func(i int) bool { return !follows[i] })
}

func unlinked(f *field) {
	for _, pos := range view.Of[Position](f.w, view.Unlinked[Follows]()).All() {
		pos.move()
	}
}

func linkedTo(f *field) {
	for k, leader := range f.leaders {
		step := float64(k + 1)
		for _, pos := range view.Of[Position](f.w, view.LinkedTo[Follows](leader)).All() {
			pos.X += step
		}
	}
}

func linkedToPlain(f *field) {
	pos := f.pos
	for k, followers := range &f.followers {
		step := float64(k + 1)
		for _, i := range followers {
			pos[i].X += step
		}
	}
}
