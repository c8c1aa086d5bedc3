package cluster_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A fate is what a crash may do to an entity.
type fate int

const (
	unsure fate = iota // It exists at most once.
	saved              // It exists once, unless the newest checkpoint is damaged.
	safe               // It exists once.
	gone               // It does not exist.
)

// A model plays at random, and knows what must be so after a crash. The seed chooses the
// moves, but not the ids or the timing.
type model struct {
	*rig
	*rand.Rand
	fates   map[entity]fate
	pending map[entity]fate // These hold once the queues have emptied.

	// The patrons are never destroyed. Each gift to one is answered with a coin for the banker.
	banker           entity
	patrons          []entity
	given, committed map[entity]int
	uncommitted      []entity
}

func TestRandomPlayAgreesWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, seed)
			for range 8 {
				for range 50 {
					m.step()
				}
				m.fail()
				m.verify()
			}
		})
	}
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{
		rig: newRig(t, "a", "picky", "small"), Rand: rand.New(rand.NewPCG(seed, 0)),
		fates: map[entity]fate{}, pending: map[entity]fate{}, given: map[entity]int{}, committed: map[entity]int{},
	}
	m.options = func(zone string) []registry.Option {
		return []registry.Option{registry.WithMaxEntities(map[string]int{"a": 1000, "picky": 1000, "small": 8}[zone])}
	}
	withGifts(m.rig)
	install := m.install
	m.install = func(z *cluster.Zone, s *system.Scheduler) error {
		z.OnAdmit(func(cluster.Arrival) error {
			if z.Name() == "picky" && z.World().Len()%3 == 0 { // So a takeover often decides otherwise.
				return errors.New("not now")
			}
			return nil
		})
		return install(z, s)
	}
	m.start()
	for range 4 {
		m.patrons = append(m.patrons, m.spawn("a", 0)[0])
	}
	m.banker, m.patrons = m.patrons[0], m.patrons[1:]
	m.save("a")
	m.save("a")
	return m
}

func pick[T any](m *model, list []T) (v T) {
	if i := m.IntN(1 << 30); len(list) > 0 {
		v = list[i%len(list)]
	}
	return v
}

func (m *model) step() {
	zone, to, move := pick(m, m.config.Zones), pick(m, m.config.Zones), m.IntN(40)
	switch move {
	case 0:
		m.save(zone)
		return
	case 1:
		m.drain()
		return
	}
	m.in(zone, func(z *cluster.Zone, w *registry.World) error {
		defer z.Depart()
		heroes := slices.Collect(view.Of[wallet](w).Entities())
		items := slices.DeleteFunc(slices.Collect(view.Everything(w).Entities()), registry.Type[wallet](w).Has)
		hero, item, patron, holds := pick(m, heroes), pick(m, items), pick(m, m.patrons), registry.RelationOf[heldBy](w)
		switch {
		case move < 6 && w.Room() >= 3:
			all := []entity{w.Create(), w.Create(), w.Create()}
			registry.Add(w, all[0], wallet{})
			for _, e := range all {
				m.fates[e] = unsure
			}
			return errors.Join(holds.Link(all[1], all[0], heldBy{}), holds.Link(all[2], all[0], heldBy{}))
		case move < 12:
			m.given[patron]++
			m.uncommitted = append(m.uncommitted, patron)
			return gifts(w).Send(patron, gift{Coins: 1, Thank: m.banker})
		case hero.IsZero():
		case move < 28 && to != zone:
			for e := range save.Owned(w, hero) {
				m.pending[e] = safe
			}
			return z.Handover(hero, to)
		case move < 29 && hero != m.banker && !slices.Contains(m.patrons, hero):
			return m.destroy(z, hero)
		case item.IsZero():
		case move < 31:
			return m.destroy(z, item)
		default:
			if holds.Unlink(item, w.Owner(item)); move < 38 {
				return holds.Link(item, hero, heldBy{})
			}
		}
		return nil
	})
}

func (m *model) destroy(z *cluster.Zone, root entity) error {
	for e := range save.Owned(z.World(), root) {
		m.fates[e], m.pending[e] = unsure, gone
	}
	return z.DestroyDurably(root)
}

func (m *model) save(zone string) {
	m.in(zone, func(_ *cluster.Zone, w *registry.World) error {
		for e := range view.Everything(w).Entities() {
			if m.fates[e] < safe {
				m.fates[e]++
			}
		}
		return nil
	})
	m.checkpoint(zone)
}

func (m *model) drain() {
	for _, zone := range m.config.Zones {
		m.until(zone, "an empty queue", func(z *cluster.Zone) bool { return z.Stats().QueuedBytes == 0 })
	}
	maps.Copy(m.fates, m.pending)
	for _, e := range m.uncommitted {
		m.committed[e]++
	}
	m.pending, m.uncommitted = map[entity]fate{}, nil
}

// fail crashes the worker, perhaps with full queues, and may damage a zone's newest checkpoint.
func (m *model) fail() {
	if m.IntN(2) == 0 {
		m.drain()
	}
	m.crash()
	m.pending, m.uncommitted = map[entity]fate{}, nil
	zone, damage := pick(m, m.config.Zones), m.IntN(3) == 0
	if damage {
		_, _, objects := m.operator()
		_, err := objects.PutString(m.Context(), m.checkpointsOf(objects, zone)[0].Name, "not a save")
		m.check(err)
		for e, f := range m.fates {
			if f == saved {
				m.fates[e] = unsure
			}
		}
	}
	if m.start(); damage {
		m.until(zone, "a new checkpoint", func(z *cluster.Zone) bool { return z.Stats().Checkpoints > 0 })
	}
}

// verify allows time for what is on its way. Whatever is lost or doubled stays so.
func (m *model) verify() {
	m.Helper()
	for deadline := time.Now().Add(patience / 4); ; {
		if err := m.census(); err == nil {
			return
		} else if time.Now().After(deadline) {
			m.Fatal(err)
		}
	}
}

func (m *model) census() (err error) {
	where, coins := map[entity][]string{}, map[entity]int{}
	for _, zone := range m.config.Zones {
		m.in(zone, func(z *cluster.Zone, w *registry.World) (err error) {
			for e := range view.Everything(w).Entities() {
				if where[e] = append(where[e], zone); z.Stats().WaitingHandovers > 0 { // It makes room for those.
					err = errors.Join(err, z.Handover(e, "a"))
				}
			}
			for e, purse := range view.Of[wallet](w).All() {
				coins[e] = purse.Coins
			}
			z.Depart()
			return err
		})
	}
	for e, f := range m.fates {
		if n := len(where[e]); n > 1 || n == 1 && f == gone || n == 0 && (f == saved || f == safe) {
			err = errors.Join(err, fmt.Errorf("%v has fate %d, and is in %v", e, f, where[e]))
		}
	}
	total := 0
	for _, e := range m.patrons {
		if total += coins[e]; coins[e] < m.committed[e] || coins[e] > m.given[e] {
			err = errors.Join(err, fmt.Errorf("%v has %d gifts, of %d committed and %d sent", e, coins[e], m.committed[e], m.given[e]))
		}
	}
	if coins[m.banker] != total {
		err = errors.Join(err, fmt.Errorf("%d gifts had %d answers", total, coins[m.banker]))
	}
	return err
}
