package inspect_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// with returns r with some headers changed. "Host" and "From" stand for its addresses.
func with(r *http.Request, pairs ...string) *http.Request {
	for i := 0; i < len(pairs); i += 2 {
		switch key, value := pairs[i], pairs[i+1]; key {
		case "Host":
			r.Host = value
		case "From":
			r.RemoteAddr = value
		default:
			r.Header.Set(key, value)
		}
	}
	return r
}

func fetch(t *testing.T, address string) string {
	t.Helper()
	reply, err := http.Get(address)
	must(t, err)
	body, err := io.ReadAll(reply.Body)
	must(t, err, reply.Body.Close())
	return reply.Status + " " + string(body)
}

func TestListen(t *testing.T) {
	s := system.NewScheduler(registry.NewWorld())
	for _, address := range []string{"", ":0", "0", "127.0.0.1:0"} {
		in, err := inspect.Listen(s, address)
		must(t, err)
		if !strings.HasPrefix(in.URL(), "http://127.0.0.1:") || !strings.Contains(fetch(t, in.URL()), "<title>Muster") {
			t.Errorf("%q: the page is not at %s", address, in.URL())
		}
		if _, err := inspect.Listen(s, strings.Trim(in.URL()[len("http://"):], "/")); err == nil {
			t.Errorf("%q: listened twice on one port", address)
		}
		must(t, in.Close(), in.Close(), s.Update(0))
	}
	for address, want := range map[string]string{"0.0.0.0:0": "needs a token", "[::]:0": "needs a token", "localhost": "want host:port", ":99999": "port"} {
		if _, err := inspect.Listen(s, address, inspect.WithToken("")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", address, err, want)
		}
	}
}

func TestMountedUnderAPath(t *testing.T) {
	f := newFixture(t)
	mux := http.NewServeMux()
	mux.Handle("/debug/api/", inspect.New(f.s))
	mux.Handle("/stripped/", http.StripPrefix("/stripped/", inspect.New(f.s)))
	f.start()
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, base := range []string{"/debug/api/", "/stripped/"} {
		for path, want := range map[string]string{"": "<title>", "main.js": "import", "api/status": `"entities":0`, "api/what": "404", "what.js": "404"} {
			if got := fetch(t, server.URL+base+path); !strings.Contains(got, want) {
				t.Errorf("%s%s: got %.80q, want %q", base, path, got, want)
			}
		}
	}
}

func TestHostsAndClients(t *testing.T) {
	f := newFixture(t, inspect.WithHosts("Game.test:80")).start()
	for _, host := range []string{"localhost", "LOCALHOST.:1", "127.0.0.1:7070", "[::1]:7070", "game.test:7070"} {
		f.expect(with(request("status", nil), "Host", host), http.StatusOK, "entities")
	}
	for _, host := range []string{"other.test", "localhost.other.test:7070", "127.0.0.1.other.test", "192.0.2.7:7070", "0.0.0.0:7070", ""} {
		f.expect(with(request("status", nil), "Host", host), http.StatusForbidden, "WithHosts")
		f.expect(with(request("", nil), "Host", host), http.StatusForbidden, "WithHosts")
	}
	f.expect(with(request("status", nil), "From", "192.0.2.1:5000"), http.StatusForbidden, "WithToken")
}

func TestToken(t *testing.T) {
	const token = "open sesame+é"
	f := newFixture(t, inspect.WithToken(token)).start()
	right := "Bearer " + url.PathEscape(token)
	f.expect(request("status", nil), http.StatusUnauthorized, "token")
	f.expect(with(request("pause", object{"on": true}), "Authorization", "Bearer open"), http.StatusUnauthorized, "token")
	f.expect(with(request("status", nil), "Authorization", right, "From", "192.0.2.1:5000", "Host", "192.0.2.7:7070"), http.StatusOK, `"paused":false`)
	f.expect(with(request("status", nil), "Authorization", right, "Host", "other.test"), http.StatusForbidden, "WithHosts")
}

func TestRefusedWritesChangeNothing(t *testing.T) {
	f := newFixture(t).start()
	pause := func(pairs ...string) *http.Request { return with(request("pause", object{"on": true}), pairs...) }
	for _, origin := range []string{"http://other.test", "http://localhost:7071", "null"} {
		f.expect(pause("Origin", origin), http.StatusForbidden, "another origin")
	}
	f.expect(pause("Sec-Fetch-Site", "same-site"), http.StatusForbidden, "another origin")
	f.expect(pause("Content-Type", "text/plain"), http.StatusUnsupportedMediaType, "application/json")
	f.expect(request("step", nil), http.StatusMethodNotAllowed, "POST")
	f.expect(request("pause", object{"on": "yes"}), http.StatusBadRequest, "not a change")
	f.expect(request("pause", object{"on": true, "text": strings.Repeat("x", 64<<10)}), http.StatusRequestEntityTooLarge, "64 KiB")
	f.expect(request("entities?search="+strings.Repeat("x", 8<<10), nil), http.StatusRequestURITooLong, "8 KiB")
	f.expect(request("status", nil), http.StatusOK, `"paused":false`)
	f.expect(pause("Origin", "http://localhost:7070"), http.StatusOK, "")
	f.expect(request("status", nil), http.StatusOK, `"paused":true`)
}

func TestReadOnly(t *testing.T) {
	f := newFixture(t, inspect.ReadOnly())
	e := f.w.CreateNamed("Tank")
	f.start()
	for _, name := range []string{"set", "spawn", "destroy", "enable", "pause", "step"} {
		f.expect(request(name, object{"entity": e, "name": "Tank", "on": true}), http.StatusForbidden, "read-only")
	}
	if name := f.fields(e)["Name.p0"]; name.Text != "Tank" || name.Editable {
		t.Errorf("got %+v", name)
	}
}

func TestStoppedGameTimesOut(t *testing.T) {
	f := newFixture(t, inspect.WithTimeout(10*time.Millisecond))
	f.expect(request("spawn", object{"name": "Tank"}), http.StatusGatewayTimeout, "the game has not updated for 10ms, so nothing was done")
	if f.update(); f.w.Len() != 0 {
		t.Error("a request was carried out after it had timed out")
	}
	must(t, f.in.Close())
	f.expect(request("status", nil), http.StatusServiceUnavailable, "closed")
}

// A stuckClient takes no reply, and sends no body, until it is released.
type stuckClient struct {
	http.ResponseWriter
	stuck, release chan struct{}
}

func (c stuckClient) Write(p []byte) (int, error) {
	c.stuck <- struct{}{}
	<-c.release
	return len(p), nil
}

func (c stuckClient) Read([]byte) (int, error) {
	_, _ = c.Write(nil)
	return 0, io.EOF
}

func TestSlowClientsStallNothing(t *testing.T) {
	f := newFixture(t).start()
	c := stuckClient{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}
	defer close(c.release)
	upload := request("step", object{})
	upload.Body = io.NopCloser(c)
	go f.in.ServeHTTP(c, request("entities", nil))
	go serve(f.in, upload)
	<-c.stuck
	<-c.stuck
	f.runFor(10)
	f.expect(request("status", nil), http.StatusOK, `"paused":false`)
}
