package ws_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
)

// neighbour serves a second World, which the caller ticks, until r is done.
func (r *rig) neighbour(config ws.Config[string], rules ...replicate.Rule) *rig {
	other := &rig{t: r.t, present: map[*replicate.Client]string{}}
	other.start(config, rules...)
	other.http = httptest.NewServer(other.handler)
	r.t.Cleanup(func() {
		other.handler.Close()
		other.http.Close()
	})
	return other
}

func (r *rig) redirectAll(url string) {
	for c := range r.server.Clients() {
		r.handler.Redirect(c, url)
	}
}

func TestPlayerFollowsItsAvatar(t *testing.T) {
	var avatar registry.Entity
	config := ws.Config[string]{
		Admit: func(r *http.Request) (string, error) { return r.URL.RawQuery, nil },
		Join: func(c *replicate.Client, query string) error {
			if c.SetAvatar(avatar); query != "token=a%20b" {
				return fmt.Errorf("the query is %q", query)
			}
			return nil
		},
	}
	predicted := replicate.Component[counter](replicate.Predicted())
	west := newRig(t, config, predicted)
	east := west.neighbour(config, predicted)
	avatar = west.world.Create()
	registry.Add(west.world, avatar, counter{})
	p := west.dialWith(newMirror(t, predicted), west.url()+"?token=a%20b", ws.DialConfig{})
	local := p.mirror.World()
	registry.Type[counter](local).OnRemove(func(e registry.Entity, _ *counter) {
		if e == avatar {
			t.Error("the avatar was removed")
		}
	})
	step := func(w *registry.World) error {
		for from := range replicate.Inputs[note](w) {
			if c := registry.Get[counter](w, from.Avatar); c != nil {
				c.N++
			}
		}
		return nil
	}
	play := func(what string, walk bool, done func() bool) {
		poll(t, what, func() bool {
			for _, r := range []*rig{west, east} {
				r.handler.Receive()
				must(t, step(r.world), r.server.Tick())
				r.handler.Send()
			}
			if must(t, p.Receive()); walk {
				must(t, replicate.SendInput(p.mirror, note{}))
			}
			must(t, p.mirror.Predict(func() error { return step(local) }))
			p.Send()
			return done()
		})
	}
	from, to := west, east
	for i := 1; i <= 6; i++ {
		steps := func(w *registry.World) int { return registry.Get[counter](w, avatar).N }
		goal := steps(from.world) + 5
		play("some steps", true, func() bool { return steps(from.world) >= goal && steps(local) > steps(from.world) })
		if i%2 == 0 {
			play("agreement", false, func() bool { return steps(local) == steps(from.world) })
		}
		if p.mirror.Avatar() != avatar || local.Len() != 4 || west.joins+east.joins != i {
			t.Fatalf("the avatar is %v among %d entities, after %d joins", p.mirror.Avatar(), local.Len(), west.joins+east.joins)
		}
		must(t, from.world.MoveTo(to.world, avatar))
		from.redirectAll(map[*rig]string{east: east.url() + "?ignored"}[to])
		from, to = to, from
	}
	wantError(t, west.left[0], ws.ErrRedirected, east.url())
	wantError(t, east.left[0], ws.ErrRedirected, "first dialled")
}

func TestMovedFromAdmitAndJoin(t *testing.T) {
	var r *rig
	r = newRig(t, ws.Config[string]{
		Admit: func(req *http.Request) (string, error) {
			if req.URL.Path == "/play" {
				return "", fmt.Errorf("wrapped: %w", ws.Redirect(r.http.URL+"/second"))
			}
			return req.URL.Path, nil
		},
		Join: func(c *replicate.Client, path string) error {
			switch path {
			case "/second":
				return ws.Redirect(r.http.URL + "/third")
			case "/third":
				r.handler.Redirect(c, r.http.URL+"/last")
			}
			return nil
		},
	})
	r.mux.Handle("/", r.handler)
	r.join()
	if wantError(t, r.firstLeave(), ws.ErrRedirected, "/last"); r.joins != 2 {
		t.Errorf("there were %d joins", r.joins)
	}
}

func TestBadRedirectIsAnError(t *testing.T) {
	longest := "ws://127.0.0.1:0/" + strings.Repeat("x", 106)
	wantError(t, ws.Redirect(longest), ws.ErrRedirected, longest)
	for _, url := range []string{longest + "x", "/play", "ftp://127.0.0.1:0", "ws://", "ws://127.0.0.1:0/\xff"} {
		t.Run("", func(t *testing.T) {
			r := newRig(t, ws.Config[string]{Admit: func(req *http.Request) (string, error) {
				if req.URL.RawQuery != "" {
					return "", ws.Redirect(url)
				}
				return "", nil
			}})
			wantError(t, r.finalError(r.dial("?move", ws.DialConfig{})), ws.ErrRefused, "cannot redirect")
			p := r.join()
			r.redirectAll(url)
			wantError(t, r.firstLeave(), ws.ErrKicked, "cannot redirect")
			wantError(t, r.finalError(p), ws.ErrKicked, "cannot redirect")
		})
	}
}

func TestNoRedirectFromWSSToWS(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	secure := httptest.NewTLSServer(r.mux)
	defer secure.Close()
	p := r.dialWith(newMirror(t), secure.URL+"/play", ws.DialConfig{HTTPClient: secure.Client()})
	r.sync(p)
	r.redirectAll(r.url())
	wantError(t, r.finalError(p), ws.ErrRefused, "not encrypted")
}

func TestRedirectLoopBacksOff(t *testing.T) {
	var requests atomic.Int32
	r := newRig(t, ws.Config[string]{Admit: func(*http.Request) (string, error) {
		requests.Add(1)
		return "", ws.Redirect("")
	}})
	start := time.Now()
	p := r.dial("", ws.DialConfig{})
	r.until("eight requests", func() bool { return requests.Load() >= 8 })
	if wantError(t, p.Err(), ws.ErrRedirected, "redirected"); time.Since(start) < 350*time.Millisecond {
		t.Errorf("they took only %v", time.Since(start))
	}
}

func TestFailedRedirectFallsBack(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	other := r.neighbour(ws.Config[string]{})
	p := r.join()
	r.redirectAll(r.http.URL + "/missing")
	r.until("a second join", func() bool { return r.joins == 2 && p.Connected() })

	r.redirectAll(other.url())
	r.until("the other server", func() bool {
		other.tickServer()
		return other.joins == 1 && p.Connected()
	})
	other.handler.Close()
	r.until("a third join", func() bool { return r.joins == 3 })
	r.sync(p)
}

func TestRedirectCloseFrame(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	conn := r.rawDial()
	r.until("a join", func() bool { return r.joins == 1 })
	r.redirectAll(r.url())
	if frame := r.closeFrame(conn); frame.Code != 4007 || frame.Reason != r.url() {
		t.Errorf("got %v", frame)
	}

	conn = r.rawDial()
	r.until("another join", func() bool { return r.joins == 2 })
	_ = conn.Close(websocket.StatusCode(4007), r.url())
	if r.until("its Leave", func() bool { return len(r.left) == 2 }); errors.Is(r.left[1], ws.ErrRedirected) {
		t.Errorf("a client's own close frame gave %v", r.left[1])
	}
}
