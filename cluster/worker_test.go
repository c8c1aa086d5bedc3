package cluster_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

func (r *rig) shared(want ...int) {
	r.Helper()
	r.wait("the zones to be shared out", func() bool {
		var got []int
		for _, w := range r.workers {
			got = append(got, len(w.Zones()))
		}
		return slices.Equal(slices.Sorted(slices.Values(got)), want)
	})
}

func TestWorkersComeAndGoWithNothingLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b", "c", "d", "e")
	r.start()
	heroes := map[string]entity{}
	for _, zone := range r.config.Zones {
		heroes[zone] = r.spawn(zone, 0)[0]
	}
	step := 0
	next := func(shares ...int) {
		r.shared(shares...)
		for zone, hero := range heroes {
			if got := r.coins(zone, hero); got != step {
				t.Fatalf("zone %s is at step %d, not %d", zone, got, step)
			}
			r.setCoins(zone, hero, step+1)
		}
		step++
	}
	next(5)
	r.start()
	next(2, 3)
	r.start()
	next(1, 2, 2)
	r.check(r.workers[0].Stop(t.Context()))
	next(0, 2, 3)
	r.check(r.workers[1].Stop(t.Context()))
	next(0, 0, 5)
	wantError(t, r.workers[0].Do(t.Context(), "a", nil), cluster.ErrNotHere)
}

func TestAZoneThatCannotBeSavedStaysAndStopSaysSo(t *testing.T) {
	t.Parallel()
	type nameless struct{ N int }
	r := newRig(t, "a", "b")
	w := r.start()
	hero := r.spawn("a", 0)[0]
	r.in("a", func(_ *cluster.Zone, w *registry.World) error { registry.Add(w, hero, nameless{}); return nil })
	r.has("b")
	r.start()
	_ = r.reported(save.ErrUnsupported)
	r.shared(1, 1) // The other zone moves instead.
	r.has("a", hero)
	if err := w.Stop(t.Context()); !errors.Is(err, save.ErrUnsupported) || !strings.Contains(err.Error(), `zone "a"`) {
		t.Errorf("Stop gave %v", err)
	}
}

func TestAnEmbeddedServerKeepsItsWorld(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	r.config.URL, r.config.DataDir = "", filepath.Join(t.TempDir(), "new folder")
	w := r.start()
	hero := r.spawn("a", 1)
	if _, err := cluster.Start(t.Context(), r.config); err == nil || !strings.Contains(err.Error(), "another server is using the folder") {
		t.Errorf("a second server gave %v", err)
	}
	if !strings.HasPrefix(w.URL(), "nats://127.0.0.1:") {
		t.Errorf("it listens at %s", w.URL())
	}
	r.check(w.Stop(t.Context()))
	r.start()
	r.has("a", hero...)
	r.crash()
}

func TestBadConfigs(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a")
	file := filepath.Join(t.TempDir(), "file")
	r.check(os.WriteFile(file, nil, 0o600))
	for want, change := range map[string]func(*cluster.Config){
		"Config.Zones and Config.Setup": func(c *cluster.Config) { c.Zones = nil },
		`has "a" twice`:                 func(c *cluster.Config) { c.Zones = []string{"a", "b", "a"} },
		"a zone's name":                 func(c *cluster.Config) { c.Zones = []string{strings.Repeat("x", 65)} },
		"a cluster's name":              func(c *cluster.Config) { c.Name = "a.>" },
		"Config.DataDir":                func(c *cluster.Config) { c.URL = "" },
		"embedding NATS":                func(c *cluster.Config) { c.URL, c.DataDir = "", file },
		"Config.Lease":                  func(c *cluster.Config) { c.Lease = 5 },
		"Config.Tick":                   func(c *cluster.Config) { c.Tick = -1 },
		"replicas > 1":                  func(c *cluster.Config) { c.Replicas = 3 },
		"Players.Admit":                 func(c *cluster.Config) { c.Players = &cluster.PlayerConfig{} },
	} {
		c := r.config
		change(&c)
		if _, err := cluster.Start(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	site := httptest.NewTLSServer(nil) // It is here for its certificate.
	defer site.Close()
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		Username: "game", Password: "secret", TLSConfig: &tls.Config{Certificates: site.TLS.Certificates}, TLSTimeout: 30, AuthTimeout: 30,
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	r, roots := newRig(t, "a", "b"), x509.NewCertPool()
	r.wait("the server", s.Running)
	roots.AddCert(site.Certificate())
	r.config.URL, r.config.Options = s.ClientURL(), []nats.Option{nats.Secure(&tls.Config{RootCAs: roots}), nats.Timeout(patience)}
	_, err = cluster.Start(t.Context(), r.config)
	wantError(t, err, nats.ErrAuthorization)
	r.config.Options = append(r.config.Options, nats.UserInfo("game", "secret"))
	r.start()
	hero := r.spawn("a", 1)
	r.move(hero[0], "a", "b")
	r.has("b", hero...)
}

func TestNoNameReachesAnotherZone(t *testing.T) {
	t.Parallel()
	zones := []string{"a", "A", "a.b", "a=2Eb", "*", ">", "a b", "a\r\nPUB x 0", "森", "a.1.0", strings.Repeat("é", 32)}
	r := newRig(t, zones...)
	r.start()
	var heroes [][]entity
	for i, zone := range zones {
		from := zones[(i+1)%len(zones)]
		heroes = append(heroes, r.spawn(from, 1))
		r.move(heroes[i][0], from, zone)
		r.checkpoint(zone)
	}
	r.restart()
	for i, zone := range zones {
		r.has(zone, heroes[i]...)
	}
}

func TestBadMessagesBlockNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, "a", "b")
	r.start()
	hero := r.spawn("a", 1)
	r.move(hero[0], "a", "b")
	js, log, _ := r.operator()
	good, err := log.GetLastMsgForSubject(t.Context(), "muster.world.log.in.b")
	r.check(err)
	flipped := slices.Clone(good.Data)
	flipped[len(flipped)/2] ^= 1
	bad := [][]byte{nil, []byte("hello"), good.Data[:len(good.Data)-1], flipped, make([]byte, 1<<20)}
	for _, data := range bad {
		for _, subject := range []string{"log.in.b", "log.out.b", "find"} {
			r.check(js.Conn().Publish("muster.world."+subject, data))
		}
	}
	r.wait("the reports", func() bool {
		return r.countReports("is set aside") == len(bad) && r.countReports("on muster.world.find") == len(bad)
	})
	if n := r.messagesOn(log, "muster.world.log.aside.b"); n != uint64(len(bad)) {
		t.Errorf("%d are set aside", n)
	}
	r.move(hero[0], "b", "a")
	_, err = js.Publish(t.Context(), good.Subject, good.Data) // It comes a second time.
	r.check(err)
	other := r.spawn("a", 0)[0]
	r.move(other, "a", "b")
	for range 2 {
		r.has("a", hero...)
		r.has("b", other)
		r.restart()
	}
}

// A cable is a dialler whose connections can be cut.
type cable struct {
	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

func (c *cable) Dial(network, address string) (net.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cut {
		return nil, errors.New("the cable is cut")
	}
	conn, err := net.Dial(network, address)
	if err == nil {
		c.conns = append(c.conns, conn)
	}
	return conn, err
}

func (c *cable) set(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.cut = cut; cut && len(c.conns) > 0; c.conns = c.conns[1:] {
		_ = c.conns[0].Close()
	}
}

func TestWithTheBrokerAway(t *testing.T) {
	t.Parallel()
	r, line := newRig(t, "a", "b"), new(cable)
	r.config.Options, r.config.QueueLimit, r.config.Lease = []nats.Option{nats.SetCustomDialer(line)}, 16<<10, 4*time.Second
	var sending, told atomic.Bool
	var sent, kept collected[entity]
	var queued atomic.Int64
	r.install = func(z *cluster.Zone, s *system.Scheduler) error {
		return s.Add(system.Spec{Name: "send", Run: func(f *system.Frame) error {
			if z.Name() != "a" || !sending.Load() {
				return nil
			}
			told.Store(told.Load() || z.Offline())
			queued.Store(max(queued.Load(), int64(z.Stats().QueuedBytes)))
			if e := f.World.Create(); errors.Is(z.Handover(e, "b"), registry.ErrFull) {
				kept.add(e)
			} else {
				sent.add(e)
			}
			return nil
		}})
	}
	r.start()
	r.start()
	r.shared(1, 1)
	r.has("a")
	line.set(true)
	sending.Store(true)
	r.wait("both zones to wait", func() bool { return r.countReports("the lease has run out") >= 2 })
	sending.Store(false)
	if !told.Load() || kept.len() == 0 || queued.Load() > 18<<10 {
		t.Errorf("told: %v, refused: %d, most queued: %d", told.Load(), kept.len(), queued.Load())
	}
	time.Sleep(r.config.Lease / 2) // Each could now take the other for dead.
	line.set(false)
	r.has("a", kept.all()...)
	r.has("b", sent.all()...)

	line.set(true)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	wantError(t, r.workers[0].Stop(ctx), context.DeadlineExceeded)
}
