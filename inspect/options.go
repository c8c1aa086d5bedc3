package inspect

import (
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/prefab"
)

// An Option configures an Inspector.
type Option func(*config)

type config struct {
	prefabs  *prefab.Library
	token    string
	hosts    []string
	readOnly bool
	timeout  time.Duration

	historyBytes int
}

func configure(opts []Option) config {
	c := config{timeout: 5 * time.Second}
	for _, opt := range opts {
		opt(&c)
	}
	return c
}

// WithPrefabs lets the page spawn the prefabs of lib.
func WithPrefabs(lib *prefab.Library) Option { return func(c *config) { c.prefabs = lib } }

// WithToken admits clients from any address, but only those that know the token,
// on loopback too. [crypto/rand.Text] makes a good one. An empty token is the
// same as none.
func WithToken(token string) Option { return func(c *config) { c.token = token } }

// WithHosts adds to the host names by which the page may be reached. The others
// are localhost, loopback addresses, the host given to [Listen] and, with a
// token, any IP address. Refusing the rest keeps out a site that points its own
// name at this machine.
func WithHosts(names ...string) Option {
	return func(c *config) {
		for _, name := range names {
			c.hosts = append(c.hosts, hostOf(name))
		}
	}
}

// ReadOnly refuses every change, pausing and switching systems included.
func ReadOnly() Option { return func(c *config) { c.readOnly = true } }

// WithTimeout sets how long a request waits for the game's next update. The
// default is five seconds. It panics unless d is positive.
func WithTimeout(d time.Duration) Option {
	if d <= 0 {
		panic(fmt.Errorf("inspect: WithTimeout: the time is %v, and must be positive", d))
	}
	return func(c *config) { c.timeout = d }
}

// WithHistory keeps a [system.Snapshot] of each recent frame, as many as fit in
// about that many bytes, so that the page can step backwards. Each frame then takes
// a snapshot, whether or not a page is open. With [ReadOnly] it does nothing. It
// panics unless bytes is positive.
func WithHistory(bytes int) Option {
	if bytes <= 0 {
		panic(fmt.Errorf("inspect: WithHistory: the limit is %d bytes, and must be positive", bytes))
	}
	return func(c *config) { c.historyBytes = bytes }
}

var errNoScheduler = errors.New("inspect: the Scheduler is nil")
