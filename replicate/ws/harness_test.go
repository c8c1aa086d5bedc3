package ws_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/view"
)

// patience is how long a test waits for something that should come at once.
const patience = time.Minute

// The client under testdata has the same types and names.
type (
	counter struct{ N int }
	note    struct{ Text string }
	notice  struct{ Data []byte }
)

func testRules(t testing.TB, w *registry.World, more ...replicate.Rule) []replicate.Rule {
	must(t, registry.Define[counter](w, "counter"))
	return append([]replicate.Rule{
		replicate.Component[counter](), replicate.Input[note]("note"), replicate.Event[notice]("notice"),
	}, more...)
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, cause error, text string) {
	t.Helper()
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want %v with %q", err, cause, text)
	}
}

// A rig is a server on loopback and its players, all of which tick on the test's goroutine. It
// checks at the end that each Join had its Leave, and that no goroutine is left.
type rig struct {
	t       *testing.T
	http    *httptest.Server
	mux     *http.ServeMux
	serving atomic.Pointer[ws.Handler[string]]

	world   *registry.World
	server  *replicate.Server
	handler *ws.Handler[string]
	players []*player

	present map[*replicate.Client]string
	joins   int
	left    []error
	notes   []string
}

type player struct {
	*ws.Conn
	mirror *replicate.Mirror
	asleep bool
	final  error
}

func newRig(t *testing.T, config ws.Config[string], rules ...replicate.Rule) *rig {
	r := &rig{t: t, mux: http.NewServeMux(), present: map[*replicate.Client]string{}}
	r.mux.HandleFunc("/play", func(w http.ResponseWriter, req *http.Request) { r.serving.Load().ServeHTTP(w, req) })
	r.start(config, rules...)
	r.http = httptest.NewServer(r.mux)
	t.Cleanup(func() {
		r.handler.Close()
		for _, p := range r.players {
			p.Close()
		}
		r.http.Close()
		if len(r.present) > 0 {
			t.Errorf("%d clients never left", len(r.present))
		}
		checkNoGoroutines(t)
	})
	return r
}

func checkNoGoroutines(t *testing.T) {
	buffer := make([]byte, 1<<20)
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		stacks := string(buffer[:runtime.Stack(buffer, true)])
		if !strings.Contains(stacks, "replicate/ws.") && !strings.Contains(stacks, "coder/websocket") {
			return
		}
		if time.Since(start) > patience {
			t.Fatalf("goroutines are left:\n%s", stacks)
		}
	}
}

// start serves a new World of three entities at the rig's address.
func (r *rig) start(config ws.Config[string], rules ...replicate.Rule) {
	r.world = registry.NewWorld()
	var err error
	r.server, err = replicate.NewServer(r.world, testRules(r.t, r.world, rules...)...)
	must(r.t, err)
	r.spawn(3)
	join, leave := config.Join, config.Leave
	config.Join = func(c *replicate.Client, name string) error {
		if join != nil {
			if err := join(c, name); err != nil {
				return err
			}
		}
		r.present[c] = name
		r.joins++
		return nil
	}
	config.Leave = func(c *replicate.Client, name string, err error) {
		if joinedAs, ok := r.present[c]; !ok || joinedAs != name || c.Err() == nil {
			r.t.Errorf("Leave of %q: present is %v as %q, and the Client's error is %v", name, ok, joinedAs, c.Err())
		}
		delete(r.present, c)
		if r.left = append(r.left, err); leave != nil {
			leave(c, name, err)
		}
	}
	r.handler = ws.NewHandler(r.server, config)
	r.serving.Store(r.handler)
}

func (r *rig) spawn(n int) {
	for i := range n {
		registry.Add(r.world, r.world.Create(), counter{i})
	}
}

func (r *rig) url() string { return r.http.URL + "/play" }

func newMirror(t testing.TB, rules ...replicate.Rule) *replicate.Mirror {
	w := registry.NewWorld()
	m, err := replicate.NewMirror(w, testRules(t, w, rules...)...)
	must(t, err)
	return m
}

func (r *rig) dial(query string, config ws.DialConfig) *player {
	return r.dialWith(newMirror(r.t), r.url()+query, config)
}

func (r *rig) dialWith(m *replicate.Mirror, url string, config ws.DialConfig) *player {
	conn, err := ws.Dial(url, m, config)
	must(r.t, err)
	p := &player{Conn: conn, mirror: m}
	r.players = append(r.players, p)
	return p
}

// join dials, and waits for the World.
func (r *rig) join() *player {
	r.t.Helper()
	p := r.dial("", ws.DialConfig{})
	r.sync(p)
	return p
}

// rawDial opens a WebSocket that the test itself reads and writes.
func (r *rig) rawDial() *websocket.Conn {
	conn, _, err := websocket.Dial(r.t.Context(), r.url(), nil)
	must(r.t, err)
	conn.SetReadLimit(-1)
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

// closeFrame ticks until the server has closed a raw WebSocket.
func (r *rig) closeFrame(conn *websocket.Conn) websocket.CloseError {
	r.t.Helper()
	result := make(chan error, 1)
	go func() {
		for {
			if _, _, err := conn.Read(context.Background()); err != nil {
				result <- err
				return
			}
		}
	}()
	r.until("a close frame", func() bool { return len(result) > 0 })
	err := <-result
	frame, ok := errors.AsType[websocket.CloseError](err)
	if !ok {
		r.t.Fatalf("got %v, want a close frame", err)
	}
	return frame
}

func (r *rig) tickServer() {
	r.handler.Receive()
	for _, n := range replicate.Inputs[note](r.world) {
		r.notes = append(r.notes, n.Text)
	}
	must(r.t, r.server.Tick())
	r.handler.Send()
}

func (r *rig) tickPlayers() {
	for _, p := range r.players {
		if !p.asleep {
			p.final = p.Receive()
			p.Send()
		}
	}
}

// until ticks everything until a condition holds.
func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	poll(r.t, what, func() bool {
		r.tickServer()
		r.tickPlayers()
		return done()
	})
}

func poll(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// sync changes every entity, and waits until a player's World is the server's.
func (r *rig) sync(p *player) {
	r.t.Helper()
	counters := view.Of[counter](r.world)
	counters.Each(func(_ registry.Entity, c *counter) { c.N++ })
	r.until("an equal mirror", func() bool {
		must(r.t, p.final)
		for e, want := range counters.All() {
			if got := registry.Get[counter](p.mirror.World(), e); got == nil || *got != *want {
				return false
			}
		}
		return p.Connected() && p.mirror.Ready() && view.Of[counter](p.mirror.World()).Count() == counters.Count()
	})
}

// finalError waits for a player to give up.
func (r *rig) finalError(p *player) error {
	r.t.Helper()
	r.until("a final error", func() bool { return p.final != nil })
	if p.Connected() || !errors.Is(p.Err(), p.final) || !errors.Is(p.Receive(), p.final) {
		r.t.Fatalf("after %v, Connected is %v and Err is %v", p.final, p.Connected(), p.Err())
	}
	return p.final
}

// firstLeave waits for a Leave, and returns its error.
func (r *rig) firstLeave() error {
	r.t.Helper()
	r.until("a Leave", func() bool { return len(r.left) > 0 })
	return r.left[0]
}

func (r *rig) closeClients() {
	for c := range r.server.Clients() {
		c.Close()
	}
}
