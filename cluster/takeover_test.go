package cluster_test

import (
	"bytes"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

func TestATakeoverKeepsHandoversAndLosesTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.start()
	left, returned, stayed, destroyed, dropper := r.spawn("a", 1), r.spawn("a", 1), r.spawn("a", 0)[0], r.spawn("a", 1), r.spawn("b", 2)
	r.checkpoint("a")
	r.checkpoint("b")

	r.setCoins("a", stayed, 5)
	r.setCoins("a", left[0], 6)
	r.move(left[0], "a", "b")
	r.move(returned[0], "a", "b")
	r.setCoins("b", returned[0], 7)
	r.move(returned[0], "b", "a")
	r.move(dropper[0], "b", "a")
	r.in("a", func(z *cluster.Zone, w *registry.World) error {
		registry.RelationOf[heldBy](w).Unlink(dropper[1], dropper[0])
		defer w.Destroy(destroyed[0]) // A system gets there first.
		return z.DestroyDurably(destroyed[0])
	})
	r.move(dropper[0], "a", "b")
	newborn := r.spawn("a", 1)
	r.move(newborn[0], "a", "b")
	r.spawn("a", 0)

	for range 2 {
		r.restart()
		r.has("a", returned[0], returned[1], stayed, dropper[1])
		r.has("b", slices.Concat(left, newborn, []entity{dropper[0], dropper[2]})...)
		if got := []int{r.coins("a", stayed), r.coins("b", left[0]), r.coins("a", returned[0])}; !slices.Equal(got, []int{0, 6, 7}) {
			t.Errorf("the coins are %v", got)
		}
	}
}

func TestARefusalStandsWhenTheZoneWouldNowAccept(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.options = func(string) []registry.Option { return []registry.Option{registry.WithMaxEntities(2)} }
	r.start()
	hero := r.spawn("a", 1)
	r.spawn("b", 0) // No checkpoint has it.
	r.send(hero[0], "a", "b")
	_ = r.reported(cluster.ErrRefused)
	r.restart()
	r.has("a", hero...)
	marker := r.spawn("b", 0)[0]
	r.has("b", marker)
}

func TestWhatNoLongerFitsAfterATakeoverGoesBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	withGifts(r)
	r.options = func(zone string) []registry.Option {
		return []registry.Option{registry.WithMaxEntities(map[string]int{"a": 100, "b": 3}[zone])}
	}
	r.start()
	monster, hero, payer := r.spawn("b", 2), r.spawn("a", 1), r.spawn("a", 0)[0]
	r.checkpoint("a")
	r.checkpoint("b")
	r.in("b", func(_ *cluster.Zone, w *registry.World) error { w.Destroy(monster[0]); return nil })
	r.move(hero[0], "a", "b")
	r.in("b", func(z *cluster.Zone, _ *registry.World) error { return z.DestroyDurably(hero[1]) })
	r.give("a", hero[0], gift{Coins: 5, Thank: payer})
	r.wait("the thanks", func() bool { return r.coins("a", payer) == 1 })
	for range 2 {
		r.restart()
		r.has("b", monster...)
		r.has("a", hero[0], payer)
		r.wait("the gift", func() bool { return r.coins("a", hero[0]) == 5 })
	}
	if got := r.settle("a", "a", payer); got != 1 {
		t.Errorf("the payer was thanked %d times", got)
	}
}

func TestATakeoverAnnouncesArrivalsAgainAndSendsNothingTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	withGifts(r)
	var arrived collected[entity]
	install := r.install
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		if z.Name() == "b" {
			z.OnArrive(func(a cluster.Arrival) {
				arrived.add(a.Entity)
				_ = gifts(z.World()).Send(a.Entity, gift{Coins: 1})
			})
		}
		return install(z, s)
	}
	r.start()
	stays, leaves := r.spawn("a", 1), r.spawn("a", 1)
	r.move(stays[0], "a", "b")
	r.move(leaves[0], "a", "b")
	r.in("b", func(z *cluster.Zone, w *registry.World) error {
		registry.RelationOf[heldBy](w).Unlink(leaves[1], leaves[0])
		return errors.Join(z.DestroyDurably(stays[1]), z.DestroyDurably(leaves[0]))
	})
	r.restart()
	r.has("b", stays[0], leaves[1])
	if got, coins := arrived.all(), r.settle("b", "b", stays[0]); !slices.Equal(got, []entity{stays[0], leaves[0], stays[0]}) || coins != 1 {
		t.Errorf("the arrivals were %v, and brought %d coins", got, coins)
	}
}

func TestZonesWithOneSeedIssueDifferentIDs(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.options = func(string) []registry.Option { return []registry.Option{registry.WithSeed(1)} }
	r.start()
	seen := map[entity]bool{}
	for range 3 {
		seen[r.spawn("a", 0)[0]], seen[r.spawn("b", 0)[0]] = true, true
		r.restart()
	}
	if len(seen) != 6 {
		t.Errorf("6 entities had %d ids", len(seen))
	}
}

func TestPopulateRunsOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	var made collected[entity]
	r.config.Populate = func(z *cluster.Zone) error { made.add(z.World().Create()); return nil }
	r.start()
	r.restart()
	r.has("a", made.all()[0])
	if made.len() != 1 {
		t.Errorf("it ran %d times", made.len())
	}
}

func TestADamagedCheckpointFallsBack(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*rig, jetstream.JetStream, jetstream.ObjectStore, *jetstream.ObjectInfo){
		"overwritten": func(r *rig, _ jetstream.JetStream, objects jetstream.ObjectStore, o *jetstream.ObjectInfo) {
			_, err := objects.PutString(r.Context(), o.Name, "not a save")
			r.check(err)
		},
		"deleted": func(r *rig, _ jetstream.JetStream, objects jetstream.ObjectStore, o *jetstream.ObjectInfo) {
			r.check(objects.Delete(r.Context(), o.Name))
		},
		"with no chunks": func(r *rig, js jetstream.JetStream, _ jetstream.ObjectStore, o *jetstream.ObjectInfo) {
			dropChunks(r, js, o)
		},
		"with a wrong chunk": func(r *rig, js jetstream.JetStream, _ jetstream.ObjectStore, o *jetstream.ObjectInfo) {
			subject := dropChunks(r, js, o)
			for range o.Chunks {
				_, err := js.Publish(r.Context(), subject, make([]byte, o.Size/uint64(o.Chunks)))
				r.check(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "a", "b")
			r.start()
			early, late, visitor := r.spawn("a", 1), r.spawn("a", 1), r.spawn("b", 1)
			r.checkpoint("a")
			r.move(early[0], "a", "b")
			r.move(visitor[0], "b", "a")
			r.checkpoint("a")
			r.move(late[0], "a", "b")
			r.crash()
			js, _, objects := r.operator()
			damage(r, js, objects, r.checkpointsOf(objects, "a")[0])
			r.start()
			_ = r.reported(save.ErrDamaged)
			r.until("a", "a new checkpoint", func(z *cluster.Zone) bool { return z.Stats().Checkpoints > 0 })
			r.has("a", visitor...)
			r.restart()
			r.has("a", visitor...)
			r.has("b", append(early, late...)...)
			if n := r.countReports("resumes from the one before"); n != 1 {
				t.Errorf("it fell back %d times", n)
			}
		})
	}
}

func dropChunks(r *rig, js jetstream.JetStream, o *jetstream.ObjectInfo) (subject string) {
	stream, err := js.Stream(r.Context(), "OBJ_"+o.Bucket)
	r.check(err)
	subject = "$O." + o.Bucket + ".C." + o.NUID
	r.check(stream.Purge(r.Context(), jetstream.WithPurgeSubject(subject)))
	return subject
}

func TestAZoneWithNoGoodCheckpointWaitsForOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	var made collected[entity]
	r.config.Populate = func(z *cluster.Zone) error { made.add(z.World().Create()); return nil }
	r.start()
	r.until("a", "a start", func(*cluster.Zone) bool { return true })
	r.crash()
	_, _, objects := r.operator()
	list := r.checkpointsOf(objects, "a")
	backup, err := objects.GetBytes(t.Context(), list[0].Name)
	r.check(err)
	for _, o := range list {
		r.check(objects.Delete(t.Context(), o.Name))
	}
	w := r.start()
	_ = r.reported(save.ErrDamaged)
	if len(w.Zones()) > 0 || made.len() != 1 {
		t.Fatal("the zone has started afresh")
	}
	_, err = objects.PutBytes(t.Context(), list[0].Name, backup)
	r.check(err)
	r.has("a", made.all()...)
}

func TestCheckpointsAreSavesAndTheJournalIsTrimmed(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.start()
	hero := r.spawn("a", 0)[0]
	_, log, objects := r.operator()
	for range 3 {
		for range 5 {
			r.move(hero, "a", "b")
			r.move(hero, "b", "a")
		}
		r.restart()
	}
	for range 4 {
		r.checkpoint("a")
	}
	if out, in := r.messagesOn(log, "muster.world.log.out.a"), r.messagesOn(log, "muster.world.log.in.a"); out > 3 || in > 0 {
		t.Errorf("the journal has %d messages, and the inbox %d", out, in)
	}
	list := r.checkpointsOf(objects, "a")
	if len(list) != 3 {
		t.Errorf("there are %d objects", len(list))
	}
	data, err := objects.GetBytes(t.Context(), list[0].Name)
	r.check(err)
	var dump bytes.Buffer
	if r.check(save.Dump(&dump, bytes.NewReader(data))); !bytes.Contains(dump.Bytes(), []byte(hero.String())) {
		t.Errorf("the save lacks the entity:\n%s", &dump)
	}
}

func TestAnUpgradeOneWorkerAtATime(t *testing.T) {
	t.Parallel()
	type lifeV1 struct{ Percent int }
	type lifeV2 struct{ Share float64 }
	r := newRig(t, "a", "b")
	var refusals collected[refusal]
	version := func(define func(*registry.World) error) func(*cluster.Zone) (*system.Scheduler, error) {
		return func(z *cluster.Zone) (*system.Scheduler, error) {
			s, err := r.setUp(z)
			noteRefusals(z, &refusals)
			return s, errors.Join(err, define(s.World()))
		}
	}
	older := version(func(w *registry.World) error { return registry.Define[lifeV1](w, "Life") })
	r.config.Setup = older
	old := r.start()
	heroes := map[string]entity{}
	for _, zone := range r.config.Zones {
		heroes[zone] = r.spawn(zone, 0)[0]
		r.in(zone, func(_ *cluster.Zone, w *registry.World) error { registry.Add(w, heroes[zone], lifeV1{50}); return nil })
	}
	r.config.Setup = version(func(w *registry.World) error {
		return errors.Join(registry.Define[lifeV2](w, "Life"), save.Migrate(w, "Life", 1, func(old lifeV1, next *lifeV2) error {
			next.Share = float64(old.Percent) / 100
			return nil
		}))
	})
	next := r.start()
	r.wait("one zone each", func() bool { return len(old.Zones()) == 1 && len(next.Zones()) == 1 })
	before, after := old.Zones()[0], next.Zones()[0]
	r.move(heroes[before], before, after)
	r.send(heroes[after], after, before)
	r.wait("a refusal", func() bool { return refusals.len() > 0 })
	wantError(t, refusals.all()[0].err, cluster.ErrRefused, save.ErrNewer)

	r.check(old.Stop(t.Context()))
	r.wait("both zones", func() bool { return len(next.Zones()) == 2 })
	r.move(heroes[before], after, before)
	r.config.Setup = older
	late := r.start()
	r.wait("the older worker to decline both", func() bool { return r.countReports("cannot start here") == 2 && len(next.Zones()) == 2 })
	for zone, hero := range heroes {
		r.until(zone, "a migrated value", func(z *cluster.Zone) bool {
			life := registry.Get[lifeV2](z.World(), hero)
			return life != nil && life.Share == 0.5
		})
	}
	if len(late.Zones()) > 0 {
		t.Error("the older worker has a zone")
	}
}

func TestAZoneThatFailsToStartIsTriedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	var tries, stops atomic.Int32
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error {
		if z.OnStop(func() { stops.Add(1) }); tries.Add(1) == 1 {
			z.World()
		}
		return nil
	}
	w := r.start()
	r.has("a")
	r.check(w.Stop(t.Context()))
	if r.countReports("no World until Setup has returned") != 1 || stops.Load() != 2 {
		t.Errorf("OnStop ran %d times", stops.Load())
	}
}

func TestUploadsThatWereCutShortAreSwept(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	w := r.start()
	hero := r.spawn("a", 1)
	r.checkpoint("a")
	js, _, _ := r.operator()
	const orphan = "$O.muster_world_checkpoints.C.orphan"
	_, err := js.Publish(t.Context(), orphan, []byte("half a save"))
	r.check(err)
	_, _, objects := r.operator()
	_, err = objects.PutString(t.Context(), "old", "an earlier worker's")
	r.check(errors.Join(err, objects.Delete(t.Context(), "old"), w.Sweep(t.Context())))
	_, err = objects.GetInfo(t.Context(), "old", jetstream.GetObjectInfoShowDeleted())
	wantError(t, err, jetstream.ErrObjectNotFound)
	chunks, err := js.Stream(t.Context(), "OBJ_muster_world_checkpoints")
	if r.check(err); r.messagesOn(chunks, orphan) > 0 {
		t.Error("the chunk is still there")
	}
	r.restart()
	if r.has("a", hero...); r.reports.len() > 1 {
		t.Error("a checkpoint has gone too")
	}
}

func TestHooksThatNeedASavedResourceDoNotStopATakeover(t *testing.T) {
	t.Parallel()
	type tally struct{ N int }
	r := newRig(t, "a", "b")
	r.install = func(_ *cluster.Zone, s *system.Scheduler) error {
		w := s.World()
		registry.Type[wallet](w).OnRemove(func(entity, *wallet) { registry.Resource[tally](w).N++ })
		return registry.RegisterResource[tally](w, "Tally")
	}
	r.config.Populate = func(z *cluster.Zone) error { registry.SetResource(z.World(), tally{}); return nil }
	r.start()
	hero := r.spawn("a", 1)
	r.move(hero[0], "a", "b")
	r.in("b", func(z *cluster.Zone, _ *registry.World) error { return z.DestroyDurably(hero[1]) })
	r.has("b", hero[0])
	r.restart()
	r.has("b", hero[0])
}

func TestACheckSendsNothingTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	withGifts(r)
	install := r.install
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		z.OnAdmit(func(a cluster.Arrival) error { return gifts(z.World()).Send(a.Entity, gift{Coins: 1}) })
		return install(z, s)
	}
	r.start()
	hero := r.spawn("a", 0)[0]
	r.move(hero, "a", "b")
	r.restart()
	if n := r.settle("b", "b", hero); n != 1 {
		t.Error("the coins are", n)
	}
}

func TestNothingGoesBackToARetiredZone(t *testing.T) {
	t.Parallel()
	r := newRig(t, "b", "old")
	r.options = func(string) []registry.Option { return []registry.Option{registry.WithMaxEntities(2)} }
	r.start()
	monster, hero := r.spawn("b", 1), r.spawn("old", 0)[0]
	r.checkpoint("b")
	r.in("b", func(_ *cluster.Zone, w *registry.World) error { w.Destroy(monster[0]); return nil })
	r.move(hero, "old", "b")
	r.has("old")
	r.crash()
	r.config.Zones, r.config.Retired = []string{"b"}, []string{"old"}
	r.start()
	r.until("b", "a waiting handover", func(z *cluster.Zone) bool { return z.Stats().WaitingHandovers == 1 })
}

func TestACheckpointThatIsPutBackDoublesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	var refuse atomic.Bool
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error {
		z.OnAdmit(func(cluster.Arrival) error {
			if refuse.Load() {
				type nameless struct{ N int }
				// It stands for a worker that dies before its new checkpoint is recorded.
				registry.Add(z.World(), z.World().Create(), nameless{})
				return errors.New("no")
			}
			return nil
		})
		return nil
	}
	r.start()
	hero := r.spawn("a", 0)[0]
	r.move(hero, "a", "b")
	r.checkpoint("b")
	r.crash()
	_, _, objects := r.operator()
	name := r.checkpointsOf(objects, "b")[0].Name
	backup, err := objects.GetBytes(t.Context(), name)
	r.check(errors.Join(err, objects.Delete(t.Context(), name)))
	refuse.Store(true)
	r.start()
	r.has("a", hero)
	r.crash()
	_, err = objects.PutBytes(t.Context(), name, backup)
	r.check(err)
	r.start()
	r.has("a", hero)
	r.has("b")
}
