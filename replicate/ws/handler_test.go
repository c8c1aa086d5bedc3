package ws_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
)

func admitByName(r *http.Request) (string, error) { return r.URL.Query().Get("name"), nil }

func TestJoinPlayAndLeave(t *testing.T) {
	r := newRig(t, ws.Config[string]{Admit: admitByName})
	r.spawn(5000) // The first tick takes several messages.
	p := r.dial("?name=Ada", ws.DialConfig{})
	if p.Connected() || p.Err() != nil {
		t.Fatalf("at first, Connected is %v and Err is %v", p.Connected(), p.Err())
	}
	r.sync(p)
	for _, name := range r.present {
		if name != "Ada" {
			t.Fatalf("Join was given %q", name)
		}
	}
	must(t, replicate.SendInput(p.mirror, note{"hello"}))
	r.until("the input", func() bool { return len(r.notes) > 0 })
	p.Close()
	p.Close()
	wantError(t, p.Receive(), replicate.ErrClosed, "closed")
	if err := r.firstLeave(); err != nil || r.joins != 1 {
		t.Fatalf("after a goodbye, Leave got %v, and there were %d joins", err, r.joins)
	}
}

func TestZeroConfigOverTLS(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	r.handler = ws.NewHandler(r.server, ws.Config[string]{})
	secure := httptest.NewTLSServer(r.handler)
	defer secure.Close()
	r.sync(r.dialWith(newMirror(t), secure.URL, ws.DialConfig{HTTPClient: secure.Client()}))
}

func TestOrigins(t *testing.T) {
	var admitted atomic.Int32
	r := newRig(t, ws.Config[string]{
		Origins: []string{"*.game.test", "https://secure.test"},
		Admit:   func(*http.Request) (string, error) { admitted.Add(1); return "", errors.New("no") },
	})
	const allowed, forbidden = http.StatusSwitchingProtocols, http.StatusForbidden
	for origin, want := range map[string]int{
		"": allowed, r.http.URL: allowed, "http://www.game.test": allowed, "https://secure.test": allowed,
		"http://secure.test": forbidden, "http://other.test": forbidden, "http://127.0.0.1:1": forbidden, "null": forbidden,
	} {
		request, err := http.NewRequest(http.MethodGet, r.url(), nil)
		must(t, err)
		request.Header = http.Header{
			"Origin": {origin}, "Connection": {"Upgrade"}, "Upgrade": {"websocket"},
			"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
		}
		response, err := r.http.Client().Do(request)
		must(t, err)
		if must(t, response.Body.Close()); response.StatusCode != want {
			t.Errorf("the origin %q got %s, want %d", origin, response.Status, want)
		}
	}
	if r.handler.Close(); admitted.Load() != 4 {
		t.Errorf("Admit ran %d times, want once for each origin that is allowed", admitted.Load())
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t, ws.Config[string]{
		Admit: func(req *http.Request) (string, error) {
			switch name, _ := admitByName(req); name {
			case "stranger":
				return "", errors.New("wrong password")
			case "long":
				return "", errors.New("\xff!" + strings.Repeat("€", 100))
			default:
				return name, nil
			}
		},
		Join: func(_ *replicate.Client, name string) error {
			if name == "late" {
				return errors.New("the match has begun")
			}
			return nil
		},
	}, replicate.Limits{Clients: 1})
	for name, text := range map[string]string{"stranger": "wrong password", "late": "the match has begun", "long": "\uFFFD!€€"} {
		err := r.finalError(r.dial("?name="+name, ws.DialConfig{}))
		if wantError(t, err, ws.ErrRefused, "ws: refused: "+text); !utf8.ValidString(err.Error()) {
			t.Errorf("%q is not UTF-8", err)
		}
	}
	if r.join(); r.joins != 1 || len(r.left) != 0 {
		t.Errorf("there were %d joins and %d leaves", r.joins, len(r.left))
	}
}

func TestAdmitThatFailsIsRetried(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, ws.Config[string]{Timeout: time.Second, Admit: func(req *http.Request) (string, error) {
		switch calls.Add(1) {
		case 1:
			return "", fmt.Errorf("no table is free: %w", registry.ErrFull)
		case 2:
			panic("a fault in the game")
		case 3:
			<-req.Context().Done()
			return "", req.Context().Err()
		}
		return "", nil
	}}, replicate.Limits{Clients: 1})
	quiet := httptest.NewUnstartedServer(r.handler)
	quiet.Config.ErrorLog = log.New(io.Discard, "", 0)
	quiet.Start()
	defer quiet.Close()
	r.sync(r.dialWith(newMirror(t), quiet.URL, ws.DialConfig{}))
}

func TestFullServer(t *testing.T) {
	admitted := make(chan struct{}, 2)
	r := newRig(t, ws.Config[string]{Timeout: patience, Admit: func(*http.Request) (string, error) {
		admitted <- struct{}{}
		return "", nil
	}}, replicate.Limits{Clients: 1})
	first := r.dial("", ws.DialConfig{Timeout: patience})
	<-admitted
	second := r.dial("", ws.DialConfig{})
	poll(t, "a refusal while the server does not tick", func() bool {
		r.tickPlayers()
		return second.Err() != nil
	})
	wantError(t, second.Err(), registry.ErrFull, "Limits.Clients is 1")
	r.sync(first)
	first.Close()
	r.sync(second)
}

func TestServerFilledByAnotherTransport(t *testing.T) {
	r := newRig(t, ws.Config[string]{}, replicate.Limits{Clients: 1})
	local := r.server.Connect()
	p := r.dial("", ws.DialConfig{})
	r.until("a refusal", func() bool { return errors.Is(p.Err(), registry.ErrFull) })
	local.Close()
	r.sync(p)
}

func TestBadMessageEndsOneConnection(t *testing.T) {
	const limit = 16 * 1202
	for name, c := range map[string]struct {
		kind    websocket.MessageType
		message []byte
		code    websocket.StatusCode
		cause   error
		text    string
	}{
		"foreign":      {websocket.MessageBinary, []byte("\x05\x00hello"), 4004, replicate.ErrForeign, "not one of Muster's"},
		"empty packet": {websocket.MessageBinary, []byte{0, 0}, 4004, replicate.ErrDamaged, "damaged"},
		"cut":          {websocket.MessageBinary, []byte("\x06\x00hello"), 4004, replicate.ErrDamaged, "whole packets"},
		"empty":        {websocket.MessageBinary, nil, 4004, replicate.ErrDamaged, "whole packets"},
		"text":         {websocket.MessageText, []byte("hello"), 4004, replicate.ErrDamaged, "text"},
		"large packet": {websocket.MessageBinary, append([]byte{0, 8}, make([]byte, 2048)...), 4003, replicate.ErrTooLarge, "2048 bytes"},
		"oversize":     {websocket.MessageBinary, make([]byte, limit+1), 4003, replicate.ErrTooLarge, fmt.Sprint(limit, " bytes")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ws.Config[string]{})
			good, bad := r.join(), r.rawDial()
			r.until("the second client", func() bool { return r.joins == 2 })
			must(t, bad.Write(t.Context(), c.kind, c.message))
			if frame := r.closeFrame(bad); frame.Code != c.code || !strings.Contains(frame.Reason, c.text) {
				t.Errorf("got %v, want %d with %q", frame, c.code, c.text)
			}
			wantError(t, r.firstLeave(), c.cause, c.text)
			if r.sync(good); r.joins != 2 || len(r.left) != 1 {
				t.Errorf("there were %d joins and %d leaves", r.joins, len(r.left))
			}
		})
	}
}

func TestFlood(t *testing.T) {
	for text, config := range map[string]ws.Config[string]{"2 messages a second": {MessageRate: 2}, "40 bytes a second": {ByteRate: 40}} {
		t.Run(text, func(t *testing.T) {
			r := newRig(t, config)
			p := r.dial("", ws.DialConfig{})
			r.until("the end of the connection", func() bool { return p.Err() != nil })
			wantError(t, p.Err(), ws.ErrFlood, text)
			wantError(t, r.firstLeave(), ws.ErrFlood, text)
			must(t, p.final)
		})
	}
}

func TestPingsCountAsBytes(t *testing.T) {
	r := newRig(t, ws.Config[string]{ByteRate: 10, Timeout: patience})
	conn := r.rawDial()
	r.until("the client", func() bool { return r.joins == 1 })
	go func() {
		for conn.Ping(t.Context()) == nil {
			continue
		}
	}()
	if frame := r.closeFrame(conn); frame.Code != 4005 {
		t.Errorf("got %v", frame)
	}
	wantError(t, r.firstLeave(), ws.ErrFlood, "bytes")
}

func TestClientThatNeverReads(t *testing.T) {
	r := newRig(t, ws.Config[string]{Timeout: 2 * patience}, replicate.Event[notice]("notice", replicate.Unreliable()))
	r.rawDial()
	r.until("the client", func() bool { return r.joins == 1 })
	deaf := slices.Collect(r.server.Clients())[0]
	good := r.join()
	// Once the socket is full the ticks go on, and nothing more is made for the client.
	data, skipped := make([]byte, 1000), 0
	r.until("a full socket", func() bool {
		before := deaf.Stats().Packets
		for range 200 {
			must(t, replicate.SendEvent(deaf, notice{data}))
		}
		if r.tickServer(); deaf.Stats().Packets > before {
			skipped = 0
		}
		skipped++
		return skipped > 50
	})
	r.sync(good)
	r.handler.Close() // It does not wait for the writer for ever.
}

func TestSilentClientTimesOutAndComesBack(t *testing.T) {
	r := newRig(t, ws.Config[string]{Timeout: 500 * time.Millisecond})
	p := r.join()
	p.asleep, r.left = true, nil
	wantError(t, r.firstLeave(), ws.ErrTimeout, "nothing came for 500ms")
	p.asleep = false
	r.sync(p)
}

func TestKick(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	p := r.join()
	r.closeClients()
	wantError(t, r.finalError(p), ws.ErrKicked, "kicked by the game")
	wantError(t, r.firstLeave(), ws.ErrKicked, "kicked")
}

func TestKickWithAReason(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	p := r.join()
	for c := range r.server.Clients() {
		r.handler.Kick(c, "no camping")
	}
	wantError(t, r.finalError(p), ws.ErrKicked, "no camping")
	wantError(t, r.firstLeave(), ws.ErrKicked, "no camping")
}

func TestClientBehindWithEventsIsNotKicked(t *testing.T) {
	r := newRig(t, ws.Config[string]{}, replicate.Limits{MessageSize: 4096})
	p := r.join()
	for range 10 {
		must(t, replicate.Broadcast(r.server, notice{make([]byte, 4000)}))
	}
	wantError(t, r.firstLeave(), registry.ErrFull, "reliable events")
	r.until("a second join", func() bool { return r.joins == 2 })
	r.sync(p)
}

func TestCloseFromCallbacks(t *testing.T) {
	t.Run("Join", func(t *testing.T) {
		var r *rig
		r = newRig(t, ws.Config[string]{Join: func(*replicate.Client, string) error { r.handler.Close(); return nil }})
		r.dial("", ws.DialConfig{})
		wantError(t, r.firstLeave(), replicate.ErrClosed, "the server has closed")
	})
	t.Run("Leave", func(t *testing.T) {
		var r *rig
		r = newRig(t, ws.Config[string]{Leave: func(*replicate.Client, string, error) { r.handler.Close() }})
		_, middle, _ := r.join(), r.join(), r.join()
		middle.Close()
		if must(t, r.firstLeave()); len(r.left) != 3 {
			t.Fatalf("%d of 3 left", len(r.left))
		}
	})
}

func TestCloseEndsAdmit(t *testing.T) {
	entered := make(chan struct{})
	r := newRig(t, ws.Config[string]{Timeout: time.Hour, Admit: func(req *http.Request) (string, error) {
		close(entered)
		<-req.Context().Done()
		return "", req.Context().Err()
	}})
	p := r.dial("", ws.DialConfig{})
	<-entered
	r.handler.Close()
	r.until("a later request to be turned away", func() bool { return p.Err() != nil && strings.Contains(p.Err().Error(), "503") })
	must(t, p.final)
}

func TestBadConfigPanics(t *testing.T) {
	r := newRig(t, ws.Config[string]{})
	for _, config := range []ws.Config[string]{{Timeout: -1}, {MessageRate: -1}, {ByteRate: -1}, {Origins: []string{"["}}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%+v is taken", config)
				}
			}()
			ws.NewHandler(r.server, config)
		}()
	}
}

func TestAPanicInJoinFreesItsSeat(t *testing.T) {
	calls := 0
	r := newRig(t, ws.Config[string]{Join: func(*replicate.Client, string) error {
		if calls++; calls == 1 {
			panic("oops")
		}
		return nil
	}}, replicate.Limits{Clients: 1})
	p := r.dial("", ws.DialConfig{})
	func() {
		defer func() { _ = recover() }()
		r.until("the panic", func() bool { return false })
	}()
	r.sync(p)
	if calls != 2 {
		t.Errorf("Join was called %d times", calls)
	}
}

func TestKickFromJoin(t *testing.T) {
	var r *rig
	r = newRig(t, ws.Config[string]{Join: func(c *replicate.Client, _ string) error { r.handler.Kick(c, "banned"); return nil }})
	wantError(t, r.finalError(r.dial("", ws.DialConfig{})), ws.ErrKicked, "banned")
}
