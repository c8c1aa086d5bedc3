package cluster_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// crowd fills a zone with wallets that hold two items each.
func crowd(w *registry.World, n int) (roots []entity) {
	for range n {
		e := w.Create()
		registry.Add(w, e, wallet{})
		registry.Add(w, e, spot{})
		for i := range 2 {
			_ = registry.RelationOf[heldBy](w).Link(w.Create(), e, heldBy{i})
		}
		roots = append(roots, e)
	}
	return roots
}

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return float64(times[(len(times)*p+99)/100-1])
}

// The ratio is of how long a checkpoint holds its frame to a Snapshot of that World.
func BenchmarkCheckpoint(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := newRig(b, "a")
			r.config.Populate = func(z *cluster.Zone) error { crowd(z.World(), n); return nil }
			r.start()
			var snapshot *registry.Snapshot
			var pauses, snapshots []time.Duration
			for b.Loop() {
				r.checkpoint("a")
				r.in("a", func(z *cluster.Zone, w *registry.World) error {
					began := time.Now()
					snapshot = w.Snapshot(snapshot)
					snapshots, pauses = append(snapshots, time.Since(began)), append(pauses, z.Stats().CheckpointPause)
					return nil
				})
			}
			b.ReportMetric(percentile(pauses, 50)/percentile(snapshots, 50), "x-snapshot")
			b.ReportMetric(percentile(pauses, 50)/1e6, "ms-pause")
		})
	}
}

// The ratio is of a frame's work for 100 handovers out and 100 in, among 300,000 wallets, to that among 1,000.
func BenchmarkHandoverCost(b *testing.B) {
	const batch = 100
	r, sizes := newRig(b, "small", "large", "far"), map[string]int{"small": 1000, "large": 300_000}
	var roots [2][]entity
	r.install = func(z *cluster.Zone, _ *system.Scheduler) error {
		if z.Name() == "far" {
			z.OnArrive(func(a cluster.Arrival) { _ = z.Handover(a.Entity, a.From) })
		}
		return nil
	}
	r.start()
	zones := r.config.Zones[:2]
	for i, zone := range zones {
		r.in(zone, func(_ *cluster.Zone, w *registry.World) error { roots[i] = crowd(w, sizes[zone]); return nil })
	}
	var costs [2][]time.Duration
	for round := 0; b.Loop(); round++ {
		for i, zone := range zones {
			r.in(zone, func(z *cluster.Zone, w *registry.World) error {
				before, began := w.Len(), time.Now()
				for j := range batch {
					_ = z.Handover(roots[i][(round*batch+j)*7919%len(roots[i])], "far")
				}
				z.Depart()
				cost := time.Since(began)
				for z.Flush(); w.Len() < before; {
					time.Sleep(20 * time.Millisecond)
					began = time.Now()
					z.TakeInbox()
					cost += time.Since(began)
				}
				costs[i] = append(costs[i], cost)
				return nil
			})
		}
	}
	b.ReportMetric(percentile(costs[1], 50)/percentile(costs[0], 50), "x-small")
	b.ReportMetric(percentile(costs[1], 50)/batch/1e3, "µs/handover")
}

// The ratio is of the 99th percentile, from the call to the arrival, to two ticks and two writes to the broker.
func BenchmarkHandoverTime(b *testing.B) {
	r := newRig(b, "a", "b", "c", "d")
	r.config.Tick = 50 * time.Millisecond
	var times collected[time.Duration]
	type called struct{ At int64 }
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		w, zones := s.World(), r.config.Zones
		z.OnArrive(func(a cluster.Arrival) {
			times.add(time.Since(time.Unix(0, registry.Get[called](w, a.Entity).At)))
			w.DestroyDeep(a.Entity)
		})
		s.AfterUpdate(func() {
			for i, e := range crowd(w, 6) {
				registry.Add(w, e, called{time.Now().UnixNano()})
				_ = z.Handover(e, zones[(slices.Index(zones, z.Name())+1+i%3)%4])
			}
		})
		return registry.Define[called](w, "Called")
	}
	r.start()
	r.start()
	r.shared(2, 2)
	time.Sleep(time.Second)
	js, _, _ := r.operator()
	first := times.len()
	var trips []time.Duration
	for b.Loop() {
		began := time.Now()
		_, err := js.Publish(b.Context(), "muster.world.log.probe", nil)
		r.check(err)
		trips = append(trips, time.Since(began))
		time.Sleep(r.config.Tick)
	}
	worst := percentile(times.all()[first:], 99)
	b.ReportMetric(worst/(2*float64(r.config.Tick)+2*percentile(trips, 50)), "x-bound")
	b.ReportMetric(worst/1e6, "ms-p99")
}
