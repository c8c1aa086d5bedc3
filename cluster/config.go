package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/system"
)

// A Config describes a worker. Zones and Setup are required, and so is one of URL and DataDir.
//
// Its functions are called for several zones at once, each on the zone's own goroutine.
type Config struct {
	// Name keeps clusters on one broker apart. It is 1 to 32 of a-z, 0-9, _ and -. The default is "world".
	Name string
	// URL is that of a NATS server with JetStream, or several with commas between. If it is
	// empty, the worker embeds a server, which keeps its data in DataDir.
	URL     string
	DataDir string
	// Options are those of NATS, such as nats.UserCredentials, nats.RootCAs and nats.ClientCert.
	Options []nats.Option
	// Replicas is how many servers keep the data, if this worker is the one to create the streams.
	// The default is 3 if the server is one of a cluster, and else 1.
	Replicas int

	// Zones names every zone of the world. A name is any 1 to 64 bytes of UTF-8.
	Zones []string
	// Retired names the zones that the cluster has had, and that will not run again. Any other is
	// waited for before an entity is said to be in none.
	Retired []string
	// Setup makes a new World with its types and systems, each time that the worker takes a
	// zone. A checkpoint then replaces the World's entities, and the resources that it has.
	Setup func(*Zone) (*system.Scheduler, error)
	// Populate, unless it is nil, fills a zone that has never run. The zone's first checkpoint
	// follows at once. If the worker dies before that is stored, another calls Populate afresh.
	Populate func(*Zone) error
	// Players, unless it is nil, makes the Worker an http.Handler for clients of replicate/ws.
	Players *PlayerConfig
	// OnError is told of whatever goes wrong, from any goroutine, and should not block. The zone
	// is empty if it concerns the whole worker. The default logs a warning with slog.
	OnError func(zone string, err error)

	// Tick is the time from one frame to the next, and what each Update is given. The default is 50 ms.
	Tick time.Duration
	// Lease is how long a dead worker keeps its zones. The default is 5 s, and the least 100 ms.
	Lease time.Duration
	// CheckpointEvery is the time between a zone's checkpoints, and so about how much a crash loses.
	// The default is 10 s.
	CheckpointEvery time.Duration
	// QueueLimit bounds the bytes in each of a zone's queues. The default is 32 MiB.
	QueueLimit int
}

// complete returns c with its defaults, or says what is wrong with it.
func (c Config) complete() (Config, error) {
	c.Name = cmp.Or(c.Name, "world")
	c.Tick = cmp.Or(c.Tick, 50*time.Millisecond)
	c.Lease = cmp.Or(c.Lease, 5*time.Second)
	c.CheckpointEvery = cmp.Or(c.CheckpointEvery, 10*time.Second)
	c.QueueLimit = cmp.Or(c.QueueLimit, 32<<20)
	c.Zones, c.Retired = slices.Sorted(slices.Values(c.Zones)), slices.Clone(c.Retired)
	if c.OnError == nil {
		c.OnError = func(zone string, err error) { slog.Warn("muster: cluster", "zone", zone, "error", err) }
	}
	for i, zone := range c.Zones {
		if err := broker.CheckZone(zone); err != nil {
			return c, err
		} else if i > 0 && zone == c.Zones[i-1] {
			return c, fmt.Errorf("Config.Zones has %q twice", zone)
		} else if slices.Contains(c.Retired, zone) {
			return c, fmt.Errorf("%q is in both Config.Zones and Config.Retired", zone)
		}
	}
	switch {
	case len(c.Zones) == 0 || c.Setup == nil:
		return c, errors.New("Config.Zones and Config.Setup are required")
	case c.URL == "" && c.DataDir == "":
		return c, errors.New("Config.URL must name a NATS server, or Config.DataDir a folder for an embedded one")
	case c.Tick < 0 || c.CheckpointEvery < 0 || c.QueueLimit < 0:
		return c, fmt.Errorf("Config.Tick is %v, CheckpointEvery %v and QueueLimit %d, and none may be negative", c.Tick, c.CheckpointEvery, c.QueueLimit)
	case c.Lease < 100*time.Millisecond:
		return c, fmt.Errorf("Config.Lease is %v, and must be at least 100ms", c.Lease)
	case c.Replicas < 0 || c.Replicas > 5:
		return c, fmt.Errorf("Config.Replicas is %d, and must be from 1 to 5", c.Replicas)
	}
	return c, cmp.Or(broker.CheckCluster(c.Name), c.Players.check())
}

func (c *Config) checkZone(zone string) error {
	if _, known := slices.BinarySearch(c.Zones, zone); !known {
		return fmt.Errorf("%w: %.80q is not in Config.Zones", ErrNoZone, zone)
	}
	return nil
}
