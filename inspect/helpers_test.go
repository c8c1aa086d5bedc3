package inspect_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

// patience is how long a test waits for something that should happen at once.
const patience = 30 * time.Second

type (
	Health struct{ Current, Max float32 }
	Body   struct {
		Position mgl32.Vec3
		Rotation mgl32.Quat
		Kind     physics.BodyType
		Asleep   bool
	}
	Target  struct{ Entity registry.Entity }
	Burning struct{ Left time.Duration }
	Frozen  struct{}
	Score   struct{ Points int }
	Likes   struct{}
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// errPlanned is an error that a fixture's systems may return.
var errPlanned = errors.New("the reactor is too hot")

func second[T any](_ T, err error) error { return err }

// A fixture is a small game with an inspector.
type fixture struct {
	t   *testing.T
	w   *registry.World
	s   *system.Scheduler
	lib *prefab.Library
	in  *inspect.Inspector

	mu      sync.Mutex // held during an update; a test holds it to touch the game
	updates int
	ticks   int // runs of the system "tick"
}

// newFixture returns a game that is not running yet.
func newFixture(t *testing.T, opts ...inspect.Option) *fixture {
	w := registry.NewWorld(registry.WithSeed(1))
	f := &fixture{t: t, w: w, s: system.NewScheduler(w), lib: prefab.NewLibrary(prefab.LiveInstances())}
	tick := func(*system.Frame) error { f.ticks++; return nil }
	must(t,
		second(registry.Register[Health](w, "Health", registry.Tracked())),
		second(registry.Register[Body](w, "Body")),
		second(registry.Register[Target](w, "Target")),
		second(registry.Register[Burning](w, "Burning", registry.Sparse())),
		f.s.Add(system.Spec{Name: "draw", Phase: system.Render, Run: func(*system.Frame) error { return nil }}),
		f.s.Add(system.Spec{Name: "tick", Phase: system.Physics, Run: tick}),
		f.lib.Load("tank.prefab", strings.NewReader("name = Tank\ncomponent = Health: 50 / 80\nchild = Turret")),
		f.lib.Load("turret.prefab", strings.NewReader("name = Turret\ncomponent = Body: 0,1,0")),
	)
	var err error
	f.in, err = inspect.Listen(f.s, "", append([]inspect.Option{inspect.WithPrefabs(f.lib), inspect.WithTimeout(patience)}, opts...)...)
	must(t, err)
	t.Cleanup(func() { must(t, f.in.Close()) })
	return f
}

// start runs the game on a goroutine of its own until the test ends.
func (f *fixture) start() *fixture {
	var running sync.WaitGroup
	running.Go(func() {
		for ; f.t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			f.do(f.update)
		}
	})
	f.t.Cleanup(running.Wait)
	return f
}

func (f *fixture) update() {
	f.updates++
	if err := f.s.Update(time.Millisecond); err != nil && !errors.Is(err, errPlanned) {
		f.t.Error(err)
	}
}

// do runs fn between two updates.
func (f *fixture) do(fn func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fn()
}

// until waits for a condition of the game.
func (f *fixture) until(what string, holds func() bool) {
	f.t.Helper()
	for start, ok := time.Now(), false; !ok; time.Sleep(time.Millisecond) {
		if f.do(func() { ok = holds() }); !ok && time.Since(start) > patience {
			f.t.Fatal("never true: " + what)
		}
	}
}

// runFor waits for n more updates.
func (f *fixture) runFor(n int) {
	f.t.Helper()
	f.do(func() { n += f.updates })
	f.until("the game updates", func() bool { return f.updates >= n })
}

// request returns what the page would send: a POST if there is a body.
func request(call string, body object) *http.Request {
	method, reader := http.MethodGet, io.Reader(nil)
	if body != nil {
		text, _ := json.Marshal(body)
		method, reader = http.MethodPost, strings.NewReader(string(text))
	}
	r := httptest.NewRequest(method, "http://localhost:7070/api/"+call, reader)
	r.RemoteAddr = "127.0.0.1:50000"
	r.Header.Set("Content-Type", "application/json")
	return r
}

// serve hands a request to the handler, with no network in between.
func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, r)
	return reply
}

func call[T any](f *fixture, path string, body object) (result T) {
	f.t.Helper()
	reply := serve(f.in, request(path, body))
	if reply.Code != http.StatusOK {
		f.t.Fatalf("%s: %d %s", path, reply.Code, reply.Body)
	}
	must(f.t, json.Unmarshal(reply.Body.Bytes(), &result))
	return result
}

// post makes a change, and returns the entity that it made, if any.
func (f *fixture) post(path string, body object) registry.Entity {
	f.t.Helper()
	return call[row](f, path, body).ID
}

func (f *fixture) refuses(path string, body object, text string) {
	f.t.Helper()
	f.expect(request(path, body), http.StatusBadRequest, text)
}

// hash is that of all that a save would hold.
func (f *fixture) hash() (hash uint64) {
	f.t.Helper()
	var err error
	f.do(func() { hash, err = save.Hash(f.w) })
	must(f.t, err)
	return hash
}

type status struct {
	Frame   uint64
	Paused  bool
	Now     int64
	Undo    string
	Failure struct {
		Count, Frame uint64
		Text         string
	}
	History *struct {
		First, Last  uint64
		Bytes, Limit int
		Problem      string
	}
}

func (f *fixture) status() status {
	f.t.Helper()
	return call[status](f, "status", nil)
}

func (f *fixture) expect(r *http.Request, status int, text string) {
	f.t.Helper()
	if reply := serve(f.in, r); reply.Code != status || !strings.Contains(reply.Body.String(), text) {
		f.t.Errorf("%s %.100s: got %d %.300q, want %d with %q", r.Method, r.URL, reply.Code, reply.Body, status, text)
	}
}

type (
	row struct {
		ID              registry.Entity
		Name, Hint      string
		Dead            bool
		Children, First int
		Rows            []row
	}
	listing struct {
		Rows                          []row
		Next, Total, Before, Previous int
		Shown                         *struct {
			From int
			Open map[registry.Entity]int
		}
	}
	field struct {
		Name, Type, Text string
		Editable         bool
		Choices          []string
		Refs             []row
		Prefab           *string
		Overridden       bool
	}
	component struct {
		Type   registry.TypeID
		Name   string
		Traits []string
		Fields []field
		Added  bool
	}
	details struct {
		Ancestors, ChildRefs []row
		Prefab               struct {
			Name    string
			Removed []component
		}
		Components []component
		Links      []struct {
			Incoming bool
			Count    int
			Refs     []row
		}
	}
)

func names(rows []row) string {
	var list []string
	for _, r := range rows {
		list = append(list, r.Name)
	}
	return strings.Join(list, " ")
}

// fields returns an entity's fields by "Component.field".
func (f *fixture) fields(e registry.Entity) map[string]field {
	f.t.Helper()
	all := map[string]field{}
	for _, c := range call[details](f, "entity?id="+e.String(), nil).Components {
		for _, one := range c.Fields {
			all[strings.TrimPrefix(c.Name, "inspect_test.")+"."+one.Name] = one
		}
	}
	return all
}

// edit returns the body of a call that sets a field of T.
func edit[T any](f *fixture, e registry.Entity, name, text string) (body object) {
	f.do(func() { body = object{"entity": e, "type": registry.Type[T](f.w).ID(), "field": name, "text": text} })
	return body
}
