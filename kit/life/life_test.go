package life_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

var nobody registry.Entity

func onBothStorages(t *testing.T, test func(*stocktest.Game)) {
	t.Run("tables", func(t *testing.T) { test(stocktest.New(t, life.Install)) })
	t.Run("sparse", func(t *testing.T) {
		test(stocktest.New(t, stocktest.Sparse[life.Active]("Active"), stocktest.Sparse[life.Health]("Health"),
			stocktest.Sparse[life.Lifetime]("Lifetime"), life.Install))
	})
}

func with[T any](g *stocktest.Game, v T) registry.Entity {
	e := g.W.Create()
	registry.Add(g.W, e, v)
	return e
}

func wantDeaths(g *stocktest.Game, got []life.Death, want ...life.Death) {
	g.Helper()
	if !slices.Equal(got, want) {
		g.Errorf("deaths are %v, want %v", got, want)
	}
}

func TestActiveIsInherited(t *testing.T) {
	onBothStorages(t, func(g *stocktest.Game) {
		chain := []registry.Entity{g.W.Create(), with(g, life.Active{}), g.W.Create(), with(g, life.Active{Active: true})}
		for i := 1; i < len(chain); i++ {
			g.Must(g.W.SetParent(chain[i], chain[i-1]))
		}
		var set life.InactiveSet
		check := func(firstInactive int) {
			g.Helper()
			set.Collect(g.W)
			for i, e := range chain {
				if want := i < firstInactive; life.IsActive(g.W, e) != want || set.Has(e) == want {
					g.Errorf("link %d: IsActive %v, in the set %v", i, life.IsActive(g.W, e), set.Has(e))
				}
			}
			if set.Len() != len(chain)-firstInactive {
				g.Errorf("the set holds %d", set.Len())
			}
		}
		check(1)
		life.SetActive(g.W, chain[0], false)
		check(0)
		life.SetActive(g.W, chain[0], true)
		life.SetActive(g.W, chain[1], true)
		check(4)
		if life.IsActive(g.W, nobody) || life.SetActive(g.W, nobody, true) {
			g.Error("the zero entity is active")
		}
	})
}

func TestOnlyTheFirstOfTwoHitsKills(t *testing.T) {
	onBothStorages(t, func(g *stocktest.Game) {
		deaths := stocktest.Listen[life.Death](g)
		victim, child, first, second := with(g, life.Health{Health: 30}), g.W.Create(), g.W.Create(), g.W.Create()
		g.Must(g.W.SetParent(child, victim))
		var told int
		system.EventsOf[life.Death](g.S).Subscribe(victim, func(registry.Entity, life.Death) { told++ })
		g.Close("the first hit", life.Damage(g.W, victim, 50, first), 30, 0)
		g.Close("the second hit", life.Damage(g.W, victim, 50, second), 0, 0)
		g.Run(2)
		wantDeaths(g, deaths(), life.Death{Entity: victim, Killer: first})
		if g.W.Alive(victim) || g.W.Alive(child) || told != 1 {
			g.Errorf("victim alive %v, child alive %v, told %d times", g.W.Alive(victim), g.W.Alive(child), told)
		}
	})
}

func TestACorpseDiesOnceUntilRevived(t *testing.T) {
	onBothStorages(t, func(g *stocktest.Game) {
		deaths := stocktest.Listen[life.Death](g)
		e := with(g, life.Health{Health: 1, MaxHealth: 10, KeepCorpse: true})
		for range 2 {
			life.Damage(g.W, e, 99, nobody)
			g.Run(2)
			wantDeaths(g, deaths(), life.Death{Entity: e})
			g.Close("healing", life.Heal(g.W, e, 99), 10, 0)
			g.Run(1)
		}
	})
}

func TestAGameSystemCanRevive(t *testing.T) {
	g := stocktest.New(t, life.Install)
	healed, extended := with(g, life.Health{MaxHealth: 5}), with(g, life.Lifetime{})
	g.Must(g.S.Add(system.Spec{Name: "revive", Phase: system.Lifecycle, Run: func(f *system.Frame) error {
		life.Heal(f.World, healed, 1)
		registry.Get[life.Lifetime](f.World, extended).Remaining = 1
		return nil
	}}))
	g.Run(3)
	if g.W.Len() != 2 {
		t.Errorf("%d of 2 survived", g.W.Len())
	}
}

func TestLifetimeCountsOnlyActiveFrames(t *testing.T) {
	onBothStorages(t, func(g *stocktest.Game) {
		deaths := stocktest.Listen[life.Death](g)
		e := with(g, life.Lifetime{Remaining: 3 * stocktest.Step})
		g.Run(2)
		life.SetActive(g.W, e, false)
		g.Run(5)
		wantDeaths(g, deaths())
		life.SetActive(g.W, e, true)
		g.Run(1)
		wantDeaths(g, deaths(), life.Death{Entity: e, Expired: true})

		both := with(g, life.Lifetime{Remaining: math.MinInt64})
		registry.Add(g.W, both, life.Health{KeepCorpse: true})
		g.Run(2)
		wantDeaths(g, deaths(), life.Death{Entity: both})
		if g.W.Len() != 0 {
			g.Errorf("%d entities outlived their lifetimes", g.W.Len())
		}
	})
}

func TestBadAmountsAndTargetsAreIgnored(t *testing.T) {
	g := stocktest.New(t, life.Install)
	nan := float32(math.NaN())
	e := with(g, life.Health{Health: 5, MaxHealth: 10})
	for _, amount := range []float32{nan, -1, 0} {
		g.Close("a bad amount", life.Damage(g.W, e, amount, nobody)+life.Heal(g.W, e, amount), 0, 0)
	}
	gone, asleep := with(g, life.Health{Health: 5}), with(g, life.Health{MaxHealth: 10})
	g.W.Destroy(gone)
	life.SetActive(g.W, asleep, false)
	for _, target := range []registry.Entity{nobody, gone, asleep, g.W.Create(), with(g, life.Health{Health: nan, MaxHealth: 10})} {
		g.Close("a bad target", life.Damage(g.W, target, 1, e)+life.Heal(g.W, target, 1), 0, 0)
	}
	g.Run(1)
	g.Close("health", registry.Get[life.Health](g.W, e).Health, 5, 0)
	if !g.W.Alive(asleep) {
		t.Error("an inactive entity died")
	}
}

func TestSteadyFramesDoNotAllocate(t *testing.T) {
	g := stocktest.New(t, life.Install)
	g.Must(g.W.SetParent(g.W.Create(), with(g, life.Active{})))
	g.Must(g.S.Add(system.Spec{Name: "spawn", Run: func(*system.Frame) error {
		with(g, life.Lifetime{Remaining: 3 * stocktest.Step})
		with(g, life.Health{})
		return nil
	}}))
	g.Steady(20)
}

func TestALoadOverTheGameDropsItsDeaths(t *testing.T) {
	g := stocktest.New(t, life.Install)
	deaths := stocktest.Listen[life.Death](g)
	hero, squire := with(g, life.Health{Health: 1}), with(g, life.Health{Health: 1})
	var checkpoint bytes.Buffer
	g.Must(save.Write(&checkpoint, g.W))
	restore := func(registry.Entity, life.Death) {
		g.Must(save.ReadWith(bytes.NewReader(checkpoint.Bytes()), g.W, save.Replace()))
	}
	life.Damage(g.W, hero, 1, nobody)
	g.Run(1)
	restore(hero, life.Death{})
	wantDeaths(g, deaths())

	system.EventsOf[life.Death](g.S).Subscribe(hero, restore)
	life.Damage(g.W, hero, 1, nobody)
	life.Damage(g.W, squire, 1, nobody)
	g.Run(2)
	if wantDeaths(g, deaths()); g.W.Len() != 2 {
		t.Error("a restored entity was reaped")
	}
}

func TestADisabledEntityNeitherAgesNorIsHurt(t *testing.T) {
	g := stocktest.New(t, life.Install)
	e := with(g, life.Lifetime{Remaining: stocktest.Step})
	registry.Add(g.W, e, life.Health{Health: 1})
	g.W.DisableDeep(e)
	if g.Run(3); life.Damage(g.W, e, 1, nobody) != 0 || !g.W.Alive(e) {
		t.Error("it took part in the game")
	}
}
