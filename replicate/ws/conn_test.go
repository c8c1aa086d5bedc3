package ws_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
)

func TestDialChecksItsArguments(t *testing.T) {
	const good = "ws://127.0.0.1:0"
	for _, c := range []struct {
		url    string
		config ws.DialConfig
	}{
		{url: ""}, {url: "127.0.0.1:0"}, {url: "/play"}, {url: "ftp://127.0.0.1:0"}, {url: "ws://"},
		{good, ws.DialConfig{Loss: 1.1}}, {good, ws.DialConfig{Loss: math.NaN()}},
		{good, ws.DialConfig{Delay: -1}}, {good, ws.DialConfig{Timeout: -1}},
	} {
		if conn, err := ws.Dial(c.url, newMirror(t), c.config); err == nil {
			conn.Close()
			t.Errorf("%+v is taken", c)
		}
	}
	if _, err := ws.Dial(good, nil, ws.DialConfig{}); err == nil {
		t.Error("a nil Mirror is taken")
	}
}

func TestSilentServerIsDialledAgain(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	p := r.dial("", ws.DialConfig{Timeout: 500 * time.Millisecond})
	r.sync(p)
	poll(t, "the timeout", func() bool {
		r.tickPlayers()
		return !p.Connected()
	})
	if wantError(t, p.Err(), ws.ErrTimeout, "500ms"); p.mirror.Ready() {
		t.Error("the Mirror is still ready")
	}
	r.spawn(2)
	if r.sync(p); r.joins < 2 || p.Err() != nil {
		t.Errorf("there were %d joins, and Err is %v", r.joins, p.Err())
	}
}

func TestRestartedServer(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	p := r.join()
	r.handler.Close()
	wantError(t, r.left[0], replicate.ErrClosed, "the server has closed")
	r.until("the loss", func() bool { return !p.Connected() })
	r.start(ws.Config[string]{})
	r.spawn(4)
	r.sync(p) // The old entities have gone too.
}

func TestMismatchIsFinal(t *testing.T) {
	type extra struct{ N int }
	t.Run("the server sends more", func(t *testing.T) {
		r := newRig(t, ws.Config[string]{}, replicate.Event[extra]("extra"))
		wantError(t, r.finalError(r.dial("", ws.DialConfig{})), replicate.ErrIncompatible, "extra")
		wantError(t, r.firstLeave(), replicate.ErrIncompatible, "extra")
	})
	t.Run("the client sends more", func(t *testing.T) {
		r := newRig(t, ws.Config[string]{})
		p := r.dialWith(newMirror(t, replicate.Input[extra]("extra")), r.url(), ws.DialConfig{})
		wantError(t, r.finalError(p), replicate.ErrIncompatible, "extra")
	})
	t.Run("the client has smaller packets", func(t *testing.T) {
		r := newRig(t, ws.Config[string]{})
		r.spawn(1000)
		p := r.dialWith(newMirror(t, replicate.Limits{PacketSize: 128}), r.url(), ws.DialConfig{})
		wantError(t, r.finalError(p), replicate.ErrTooLarge, "Limits.PacketSize")
	})
}

func TestOtherServers(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	dial := func(config ws.DialConfig, handler http.HandlerFunc) *player {
		other := httptest.NewServer(handler)
		p := r.dialWith(newMirror(t), other.URL, config)
		t.Cleanup(func() {
			p.Close()
			other.Close()
		})
		return p
	}
	forbidding := dial(ws.DialConfig{}, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	mute := dial(ws.DialConfig{Timeout: 50 * time.Millisecond}, func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	foreign := dial(ws.DialConfig{}, func(w http.ResponseWriter, req *http.Request) {
		if conn, err := websocket.Accept(w, req, nil); err == nil {
			_ = conn.Write(req.Context(), websocket.MessageBinary, []byte("\x05\x00hello"))
			_, _, _ = conn.Read(req.Context())
			_ = conn.CloseNow()
		}
	})
	wantError(t, r.finalError(forbidding), ws.ErrRefused, "403")
	r.until("both to fail", func() bool { return mute.Err() != nil && foreign.Err() != nil })
	wantError(t, mute.Err(), ws.ErrTimeout, "no connection")
	wantError(t, foreign.Err(), replicate.ErrForeign, "Muster")
	must(t, mute.final, foreign.final)
}

func TestCloseFromAHook(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	p := r.dial("", ws.DialConfig{})
	registry.Type[counter](p.mirror.World()).OnAdd(func(registry.Entity, *counter) { p.Close() })
	wantError(t, r.finalError(p), replicate.ErrClosed, "closed")
}

func TestLossAndDelay(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	r.spawn(2000)
	p := r.dial("", ws.DialConfig{Loss: 0.3, Delay: 20 * time.Millisecond, Seed: 1})
	r.sync(p)
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprint(i))
		must(t, replicate.SendInput(p.mirror, note{want[i]}))
		p.Send()
	}
	r.until("every input", func() bool { return len(r.notes) >= len(want) })
	if r.sync(p); !slices.Equal(r.notes, want) {
		t.Errorf("got the inputs %v", r.notes)
	}
}
