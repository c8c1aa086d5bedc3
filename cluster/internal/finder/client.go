package finder

import (
	"time"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/registry"
)

// A Client collects the Results of its own searches.
type Client struct {
	// Ready gets a signal when there is a Result.
	Ready chan struct{}

	finder  *Finder
	results []Result
}

// Client returns a new Client.
func (f *Finder) Client() *Client { return &Client{Ready: make(chan struct{}, 1), finder: f} }

// Find searches until there is a Result, or until Cancel. A Result comes only from a round
// that began after the call. The search starts within a tick, or at Flush.
func (c *Client) Find(e registry.Entity) {
	f := c.finder
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.searches[e]
	if s == nil {
		s = &search{clients: map[*Client]bool{}}
		f.searches[e] = s
	}
	s.clients[c], s.since, s.due = true, f.count, time.Time{}
}

// Flush starts the searches now.
func (c *Client) Flush() { broker.Wake(c.finder.wake) }

// Cancel ends a search, if there is one.
func (c *Client) Cancel(e registry.Entity) {
	f := c.finder
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.searches[e]; s != nil {
		if delete(s.clients, c); len(s.clients) == 0 {
			delete(f.searches, e)
		}
	}
}

// Results takes those that have come.
func (c *Client) Results() (results []Result) {
	c.finder.mu.Lock()
	defer c.finder.mu.Unlock()
	results, c.results = c.results, nil
	return results
}
