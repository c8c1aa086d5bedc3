package ws_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/system"
)

type (
	Player struct {
		Name  string
		Steps int
	}
	Walk struct{ Steps int }
)

var rules = []replicate.Rule{replicate.Component[Player](), replicate.Input[Walk]("walk")}

const tick = time.Second / 20

func newWorld() *registry.World {
	w := registry.NewWorld()
	if err := registry.Define[Player](w, "Player"); err != nil {
		log.Fatal(err)
	}
	return w
}

// serve runs the game until ctx ends.
func serve(ctx context.Context, listener net.Listener) error {
	w := newWorld()
	server, err := replicate.NewServer(w, rules...)
	if err != nil {
		return err
	}
	handler := ws.NewHandler(server, ws.Config[string]{
		Admit: func(r *http.Request) (string, error) {
			if name := r.FormValue("name"); name != "" {
				return name, nil
			}
			return "", errors.New("a name is needed")
		},
		Join: func(c *replicate.Client, name string) error {
			c.SetAvatar(w.Create())
			registry.Add(w, c.Avatar(), Player{Name: name})
			return nil
		},
		Leave: func(c *replicate.Client, _ string, _ error) { w.Destroy(c.Avatar()) },
	})
	defer handler.Close()
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = web.Serve(listener) }()

	for ticks := time.Tick(tick); ctx.Err() == nil; <-ticks {
		handler.Receive()
		for from, walk := range replicate.Inputs[Walk](w) {
			if p := registry.Get[Player](w, from.Avatar); p != nil {
				p.Steps += min(max(walk.Steps, 0), 3)
			}
		}
		if err := server.Tick(); err != nil {
			log.Print(err)
		}
		handler.Send()
	}
	return web.Close()
}

// play walks until the server says that the avatar has moved.
func play(url string) error {
	w := newWorld()
	mirror, err := replicate.NewMirror(w, rules...)
	if err != nil {
		return err
	}
	conn, err := ws.Dial(url, mirror, ws.DialConfig{})
	if err != nil {
		return err
	}
	defer conn.Close()

	for ticks := time.Tick(tick); ; <-ticks {
		if err := conn.Receive(); err != nil {
			return err // Trying again would be of no use.
		}
		if me := registry.Get[Player](w, mirror.Avatar()); me != nil && me.Steps > 0 {
			fmt.Println(me.Name, "has moved")
			return nil
		}
		if mirror.Ready() {
			if err := replicate.SendInput(mirror, Walk{Steps: 1}); err != nil {
				log.Print(err)
			}
		}
		conn.Send()
	}
}

func Example() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- serve(ctx, listener) }()

	url := "ws://" + listener.Addr().String()
	err = play(url)
	fmt.Println(errors.Is(err, ws.ErrRefused), err)
	err = play(url + "?name=Ada")
	stop()
	fmt.Println(err, <-served)
	// Output:
	// true ws: refused: a name is needed
	// Ada has moved
	// <nil> <nil>
}

// A client that predicts, and draws more often than it ticks.
func ExampleConn_frame() {
	w := registry.NewWorld()
	predicting, drawing := system.NewScheduler(w), system.NewScheduler(w)
	if err := registry.Define[Player](w, "Player"); err != nil {
		log.Fatal(err)
	}
	mirror, err := replicate.NewMirror(w, rules...)
	if err != nil {
		log.Fatal(err)
	}
	conn, err := ws.Dial("ws://localhost:8080/play", mirror, ws.DialConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	keys := func() Walk { return Walk{} }
	step := func() error { return predicting.Update(tick) }
	var owed time.Duration
	frame := func(elapsed time.Duration) error {
		if err := conn.Receive(); err != nil {
			return err
		}
		for owed = min(owed+elapsed, 8*tick); owed >= tick; owed -= tick {
			if err := replicate.SendInput(mirror, keys()); err != nil && !errors.Is(err, registry.ErrFull) {
				return err
			}
			if err := mirror.Predict(step); err != nil {
				return err
			}
			conn.Send()
		}
		mirror.Interpolate(elapsed, tick)
		return drawing.Update(elapsed)
	}
	for err == nil {
		time.Sleep(time.Second / 60)
		err = frame(time.Second / 60)
	}
	log.Print(err)
}

// A player follows its avatar to the World that another Handler serves.
func ExampleHandler_Redirect() {
	west, east := newWorld(), newWorld()
	server, err := replicate.NewServer(west, rules...)
	if err != nil {
		log.Fatal(err)
	}
	handler := ws.NewHandler(server, ws.Config[string]{})
	defer handler.Close()

	for c := range server.Clients() {
		if err := west.MoveTo(east, c.Avatar()); err == nil {
			handler.Redirect(c, "wss://east.example.com/play")
		}
	}
}
