package cluster_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
)

var record = flag.Bool("record", false, "write the fixture, which must never change once it is released")

const fixture = "testdata/version1.json"

// A stored is what a cluster that crashed had with its broker.
type stored struct {
	Left, Stayed []entity
	Log          []storedMessage
	Objects      map[string][]byte
}

type storedMessage struct {
	Sequence uint64
	Subject  string
	Writer   string `json:",omitempty"`
	Data     []byte
}

func recordFixture(t *testing.T) {
	r := newRig(t, "a", "b.c")
	withGifts(r)
	r.start()
	s := stored{Left: r.spawn("a", 1), Stayed: r.spawn("a", 0), Objects: map[string][]byte{}}
	r.checkpoint("a")
	r.give("b.c", s.Left[0], gift{Coins: 3, Thank: s.Stayed[0]})
	r.wait("the thanks", func() bool { return r.coins("a", s.Stayed[0]) == 1 })
	r.move(s.Left[0], "a", "b.c")
	r.give("a", s.Left[0], gift{Coins: 4})
	r.wait("the gift", func() bool { return r.coins("b.c", s.Left[0]) == 7 })
	r.crash()
	_, log, objects := r.operator()
	for n := uint64(1); n <= log.CachedInfo().State.LastSeq; n++ {
		if m, err := log.GetMsg(t.Context(), n); !errors.Is(err, jetstream.ErrMsgNotFound) {
			r.check(err)
			s.Log = append(s.Log, storedMessage{n, m.Subject, m.Header.Get("Muster-Write"), m.Data})
		}
	}
	list, err := objects.List(t.Context())
	r.check(err)
	for _, o := range list {
		s.Objects[o.Name], err = objects.GetBytes(t.Context(), o.Name)
		r.check(err)
	}
	data, err := json.MarshalIndent(s, "", "\t")
	r.check(errors.Join(err, os.WriteFile(fixture, append(data, '\n'), 0o644)))
}

func TestVersion1Resumes(t *testing.T) {
	t.Parallel()
	if *record {
		recordFixture(t)
	}
	r := newRig(t, "a", "b.c")
	withGifts(r)
	var s stored
	data, err := os.ReadFile(fixture)
	r.check(errors.Join(err, json.Unmarshal(data, &s)))

	nc, err := nats.Connect(r.config.URL)
	r.check(err)
	defer nc.Close()
	js, err := jetstream.New(nc)
	r.check(err)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "muster_world_log", Subjects: []string{"muster.world.log.>"}, Discard: jetstream.DiscardNew})
	r.check(err)
	objects, err := js.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "muster_world_checkpoints"})
	r.check(err)
	for name, data := range s.Objects {
		_, err := objects.PutBytes(t.Context(), name, data)
		r.check(err)
	}
	for next := uint64(1); len(s.Log) > 0; next++ {
		m := nats.NewMsg("muster.world.log.trimmed")
		if first := s.Log[0]; first.Sequence == next {
			m.Subject, m.Data, s.Log = first.Subject, first.Data, s.Log[1:]
			m.Header.Set("Muster-Write", first.Writer)
		}
		_, err := js.PublishMsg(t.Context(), m)
		r.check(err)
	}

	r.start()
	r.has("a", s.Stayed...)
	r.has("b.c", s.Left...)
	if a, b := r.settle("b.c", "a", s.Stayed[0]), r.settle("a", "b.c", s.Left[0]); a != 1 || b != 7 {
		t.Errorf("the coins are %d and %d", a, b)
	}
	r.until("b.c", "the link", func(z *cluster.Zone) bool { return registry.RelationOf[heldBy](z.World()).Has(s.Left[1], s.Left[0]) })
}
