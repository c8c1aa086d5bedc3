package lease

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// From any start, following the plan ends with every zone on a worker that accepts it, and with
// no worker that could take a zone from one with two more.
func TestPlansComeToRest(t *testing.T) {
	for seed := range uint64(300) {
		random, table := rand.New(rand.NewPCG(seed, 0)), newTable()
		workers, zones := 1+random.IntN(6), 1+random.IntN(30)
		for i := range workers {
			table.members[fmt.Sprint(i)] = new(member)
		}
		for i := range zones {
			zone := fmt.Sprintf("%02d", i)
			table.zones[zone] = holding{worker: fmt.Sprint(random.IntN(2 * workers))}
			if m := table.members[fmt.Sprint(random.IntN(workers))]; seed%2 == 1 && table.holder(zone) == "" {
				m.Declines = append(m.Declines, zone)
			}
		}
		for steps := 0; ; steps++ {
			claims, release := table.plan(time.Time{})
			if claims == nil && release == (move{}) {
				break
			} else if steps > 4*zones {
				t.Fatalf("seed %d: the zones still move after %d steps", seed, steps)
			}
			for _, c := range claims {
				if table.holder(c.zone) != "" || !table.members[c.worker].accepts(c.zone) {
					t.Fatalf("seed %d: the plan has %v", seed, c)
				}
				table.zones[c.zone] = holding{worker: c.worker}
			}
			if release.zone != "" {
				table.zones[release.zone] = holding{}
			}
		}
		loads := map[string]int{}
		for zone := range table.zones {
			loads[table.holder(zone)]++
		}
		for zone := range table.zones {
			for id, m := range table.members {
				if holder := table.holder(zone); m.accepts(zone) && (holder == "" || loads[holder] >= loads[id]+2) {
					t.Fatalf("seed %d: zone %s stays with %q among the loads %v", seed, zone, holder, slices.Collect(maps.Values(loads)))
				}
			}
		}
	}
}

func TestNoZoneWaitsForAWorkerThatMayBeDead(t *testing.T) {
	table, now := newTable(), time.Now()
	table.members["silent"] = &member{Member: Member{Lease: time.Second}, seen: now.Add(-time.Second / 2)}
	table.members["busy"] = &member{Member: Member{Lease: time.Second}, seen: now}
	table.zones = map[string]holding{"a": {worker: "busy"}, "b": {}}
	if claims, _ := table.plan(now); !slices.Equal(claims, []move{{"b", "busy"}}) {
		t.Errorf("the claims are %v", claims)
	}
}
