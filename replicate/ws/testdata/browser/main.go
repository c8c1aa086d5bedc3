//go:build js

// This client runs in a browser for TestBrowser, and reports what it sees as inputs.
package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"syscall/js"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/view"
)

type (
	counter struct{ N int }
	note    struct{ Text string }
	notice  struct{ Data []byte }
)

var origin = js.Global().Get("location").Get("origin").String()

func main() {
	report(play("stranger"), ws.ErrRefused)
	report(play("Ada"), ws.ErrKicked)
	report(play("quitter"), replicate.ErrClosed)
}

// report tells the test how a Conn ended.
func report(err, want error) {
	if response, err := http.Get(origin + "/report?text=" + url.QueryEscape(fmt.Sprint(errors.Is(err, want), " ", err))); err == nil {
		response.Body.Close()
	}
}

// play ticks inside a callback from JavaScript, as a game would, until the Conn gives up.
func play(name string) error {
	w := registry.NewWorld()
	if err := registry.Define[counter](w, "counter"); err != nil {
		return err
	}
	mirror, err := replicate.NewMirror(w, replicate.Component[counter](), replicate.Input[note]("note"), replicate.Event[notice]("notice"))
	if err != nil {
		return err
	}
	conn, err := ws.Dial(origin+"/play?name="+name, mirror, ws.DialConfig{})
	if err != nil {
		return err
	}
	result := make(chan error, 1)
	tick := js.FuncOf(func(js.Value, []js.Value) any {
		err := conn.Receive()
		if err == nil && mirror.Ready() {
			if name == "quitter" {
				conn.Close()
			}
			err = replicate.SendInput(mirror, note{fmt.Sprint(view.Of[counter](w).Count(), " entities")})
		}
		if conn.Send(); err != nil && len(result) == 0 {
			result <- err
		}
		return nil
	})
	defer js.Global().Call("clearInterval", js.Global().Call("setInterval", tick, 20))
	return <-result
}
