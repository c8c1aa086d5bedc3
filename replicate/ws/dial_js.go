package ws

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"syscall/js"
)

// A browserSocket is a socket on the browser's own WebSocket. The WebSocket library has one too,
// but that hides the code and the reason of a close frame, and queues messages without bound.
//
// Nothing but read and dialSocket waits for the browser, so a Conn can be used inside a callback
// from JavaScript.
type browserSocket struct {
	ws       js.Value
	listener js.Func
	opened   chan struct{}
	messages chan js.Value
	message  []byte

	once sync.Once
	done chan struct{} // Once it is closed, err says why.
	err  error
}

const (
	// codeAbnormal is what a browser reports when there was no close frame.
	codeAbnormal closeCode = 1006
	// unreadMessages is how many may wait for read, which runs before the browser's next event.
	unreadMessages = 64
	// maxBuffered is how many bytes the browser may hold unwritten, before more are dropped.
	maxBuffered = 64 << 10
)

var (
	socketEvents = []string{"open", "message", "close"}
	uint8Array   = js.Global().Get("Uint8Array")

	errAbnormal = errors.New("the connection failed or was lost; the browser's console may say why")
)

// dialSocket opens a socket, which outlasts ctx.
func dialSocket(ctx context.Context, url string, _ *http.Client) (socket, error) {
	ws, err := newWebSocket(url)
	if err != nil {
		return nil, err
	}
	s := &browserSocket{ws: ws, opened: make(chan struct{}), messages: make(chan js.Value, unreadMessages), done: make(chan struct{})}
	s.listener = js.FuncOf(func(_ js.Value, args []js.Value) any {
		s.handle(args[0])
		return nil
	})
	ws.Set("binaryType", "arraybuffer")
	for _, event := range socketEvents {
		ws.Call("addEventListener", event, s.listener)
	}
	select {
	case <-s.opened:
		return s, nil
	case <-s.done:
		return nil, s.err
	case <-ctx.Done():
		s.abort()
		return nil, ctx.Err()
	}
}

// newWebSocket fails for what the browser forbids, such as ws:// from a page on https://.
func newWebSocket(url string) (_ js.Value, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%w by the browser: %v", ErrRefused, thrown)
		}
	}()
	return js.Global().Get("WebSocket").New(url), nil
}

// handle takes an event from the browser, and must not block.
func (s *browserSocket) handle(event js.Value) {
	switch event.Get("type").String() {
	case "open":
		close(s.opened)
	case "message":
		select {
		case s.messages <- event.Get("data"):
		default:
		}
	case "close":
		if code := closeCode(event.Get("code").Int()); code == codeAbnormal {
			s.release(errAbnormal)
		} else {
			s.release(closeError{code, event.Get("reason").String()})
		}
	}
}

// release stops listening to the browser, and makes read fail.
func (s *browserSocket) release(err error) {
	s.once.Do(func() {
		for _, event := range socketEvents {
			s.ws.Call("removeEventListener", event, s.listener)
		}
		s.listener.Release()
		s.err = err
		close(s.done)
	})
}

func (s *browserSocket) read(limit int) ([]byte, error) {
	var data js.Value
	select {
	case data = <-s.messages:
	case <-s.done:
		if len(s.messages) == 0 {
			return nil, s.err
		}
		data = <-s.messages
	}
	if data.Type() == js.TypeString {
		return nil, messageError{errText}
	}
	size := data.Get("byteLength").Int()
	if size > limit {
		return nil, messageError{errOversize(limit)}
	}
	s.message = slices.Grow(s.message[:0], size)[:size]
	js.CopyBytesToGo(s.message, uint8Array.New(data))
	return s.message, nil
}

func (s *browserSocket) write(message []byte) error {
	const open = 1
	if s.ws.Get("readyState").Int() == open && s.ws.Get("bufferedAmount").Int() <= maxBuffered {
		data := uint8Array.New(len(message))
		js.CopyBytesToJS(data, message)
		s.ws.Call("send", data)
	}
	return nil
}

// close leaves the closing handshake to the browser.
func (s *browserSocket) close(code closeCode, reason string) {
	s.release(errConnClosed)
	s.ws.Call("close", int(code), reason)
}

func (s *browserSocket) abort() { s.close(codeGoodbye, "") }
