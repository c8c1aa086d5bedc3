package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/muster/muster/system"
)

// An Inspector serves the page for one Scheduler and its World. Its methods are
// safe to call from any goroutine.
type Inspector struct {
	config
	queue  queue
	game   *game
	detach func()
	saving sync.Mutex // It is held while a save is made.

	// These are set by Listen.
	server *http.Server
	served chan struct{}
	url    string
}

// New returns an Inspector to mount on a server of your own, at any path that
// ends in a slash. Call it where the Scheduler's methods may be called.
func New(s *system.Scheduler, opts ...Option) *Inspector { return attach(s, configure(opts)) }

func attach(s *system.Scheduler, c config) *Inspector {
	if s == nil {
		panic(errNoScheduler)
	}
	in := &Inspector{config: c, game: newGame(s, c)}
	in.detach = s.AfterUpdate(in.afterUpdate)
	return in
}

// Listen is [New] with a server, which runs until [Inspector.Close]. An address
// with no host, such as ":7070", is on loopback, and "" also picks a free port.
// An address that other machines can reach is an error without [WithToken].
func Listen(s *system.Scheduler, address string, opts ...Option) (*Inspector, error) {
	if s == nil {
		return nil, errNoScheduler
	}
	c := configure(opts)
	listener, host, err := listen(address, c.token != "")
	if err != nil {
		return nil, fmt.Errorf("inspect: listen on %q: %w", address, err)
	}
	c.hosts = append(c.hosts, hostOf(host))
	in := attach(s, c)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	in.url = (&url.URL{Scheme: "http", Host: net.JoinHostPort(host, port), Path: "/"}).String()
	if c.token != "" {
		in.url += "#token=" + url.QueryEscape(c.token)
	}
	in.server = &http.Server{
		Handler:           in,
		MaxHeaderBytes:    maxHeader,
		ReadHeaderTimeout: clientPatience,
		IdleTimeout:       time.Minute,
	}
	in.served = make(chan struct{})
	go func() {
		defer close(in.served)
		_ = in.server.Serve(listener) // it returns when the listener is closed
	}()
	return in, nil
}

// listen returns a listener, and a host by which this machine reaches it.
func listen(address string, hasToken bool) (net.Listener, string, error) {
	if strings.Trim(address, "0123456789") == "" {
		address = ":" + cmp.Or(address, "0")
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, "", fmt.Errorf(`want host:port or :port, as in ":7070": %w`, err)
	}
	host = cmp.Or(host, "127.0.0.1")
	resolved, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, "", err
	}
	if !hasToken && !resolved.IP.IsLoopback() {
		return nil, "", errors.New("other machines can reach that address, so it needs a token (inspect.WithToken)")
	}
	if resolved.IP.IsUnspecified() {
		host = "localhost"
	}
	listener, err := net.Listen("tcp", resolved.String())
	return listener, host, err
}

// URL returns the address to open in a browser, with the token if there is one.
// It is empty for an Inspector from [New].
func (in *Inspector) URL() string { return in.url }

// Close stops the server, if there is one, and fails all requests from now on.
// It leaves the game as it is, paused or not. Calling it again does nothing.
func (in *Inspector) Close() error {
	in.queue.close()
	if in.server == nil {
		return nil
	}
	err := in.server.Close()
	<-in.served
	return err
}

// afterUpdate is the only code of this package that the game's goroutine runs.
func (in *Inspector) afterUpdate() {
	g := in.game
	if g.times.recording {
		g.times.record(g.scheduler.Systems(), g.probe.Outcome().Played)
	}
	if h := g.history; h != nil {
		if h.follow(g); h.stepping {
			g.probe.HoldStates()
			h.stepping = false
		}
	}
	if !in.queue.wanted.Load() {
		return
	}
	if !in.queue.serve(g) {
		in.detach()
		g.history, g.edits = nil, nil
	} else if g.history != nil {
		g.history.follow(g) // A request may have edited this frame.
	}
}
