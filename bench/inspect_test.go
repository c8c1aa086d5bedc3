package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type inspected struct{ X, Y float32 }

// inspectedGame returns a game of n named entities, with one system that moves them.
func inspectedGame(b *testing.B, n int) *system.Scheduler {
	type named struct {
		Name  registry.Name
		Where inspected
	}
	w := registry.NewWorld()
	registry.NewBundle[named](w).SpawnFunc(n, func(i int) named { return named{Name: registry.Name("Soldier " + strconv.Itoa(i))} })
	s := system.NewScheduler(w)
	err := s.Add(system.Spec{Name: "move", Run: func(*system.Frame) error {
		for _, at := range view.Of[inspected](w).All() {
			at.X++
		}
		return nil
	}})
	if err != nil {
		b.Fatal(err)
	}
	return s
}

// BenchmarkInspectorIdle compares a tiny frame with and without an inspector
// that no page has open.
func BenchmarkInspectorIdle(b *testing.B) {
	s := inspectedGame(b, 1000)
	frames := timed(func() {
		for range 1000 {
			if err := s.Update(time.Millisecond); err != nil {
				b.Fatal(err)
			}
		}
	})
	reportRatio(b, "x-without", func() time.Duration {
		in := inspect.New(s)
		took := frames()
		if err := in.Close(); err != nil {
			b.Fatal(err)
		}
		return took
	}, frames)
}

// BenchmarkInspectorHistory reports what keeping a history adds to a frame of 10,000
// entities, once the history is full.
func BenchmarkInspectorHistory(b *testing.B) {
	const frames = 200
	play := func(s *system.Scheduler) func() time.Duration {
		return timed(func() {
			for range frames {
				if err := s.Update(time.Millisecond); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	kept := inspectedGame(b, 10_000)
	inspect.New(kept, inspect.WithHistory(64<<20))
	with, without := play(kept), play(inspectedGame(b, 10_000))
	with()
	var added []time.Duration
	for range max(b.N, 9) {
		added = append(added, (with()-without())/frames)
	}
	slices.Sort(added)
	b.ReportMetric(added[len(added)/2].Seconds()*1e6, "µs/frame")
}

// BenchmarkInspectorMillion reports what a request costs a game of a million
// entities: how many frames the answer takes, and the time taken from the
// longest of them and from all. Each is the median over the requests.
func BenchmarkInspectorMillion(b *testing.B) {
	s := inspectedGame(b, 1_000_000)
	var start time.Time
	s.AfterUpdate(func() { start = time.Now() })
	in := inspect.New(s)
	for _, c := range [][2]string{
		{"page", ""}, {"count", "count"}, {"query", "count&query=inspected+Name"}, {"name", "search=nobody"}, {"uuid", "search=000f4240"},
	} {
		b.Run(c[0], func(b *testing.B) {
			var frames, longest, total []float64
			for range max(b.N, 9) {
				r, reply := httptest.NewRequest(http.MethodGet, "http://localhost/api/entities?"+c[1], nil), httptest.NewRecorder()
				r.RemoteAddr = "127.0.0.1:1"
				done := make(chan bool, 1)
				go func() {
					in.ServeHTTP(reply, r)
					done <- true
				}()
				var n, most, sum float64
				for tick := time.Tick(time.Second / 60); ; n++ {
					if <-tick; len(done) > 0 {
						break
					}
					if err := s.Update(time.Millisecond); err != nil {
						b.Fatal(err)
					}
					ms := time.Since(start).Seconds() * 1000
					most, sum = max(most, ms), sum+ms
				}
				if reply.Code != http.StatusOK {
					b.Fatal(reply.Body)
				}
				frames, longest, total = append(frames, n), append(longest, most), append(total, sum)
			}
			for unit, list := range map[string][]float64{"frames": frames, "ms-longest": longest, "ms-total": total} {
				slices.Sort(list)
				b.ReportMetric(list[len(list)/2], unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
