package ws

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/coder/websocket"
)

// A netSocket is a socket outside a browser.
type netSocket struct {
	conn *websocket.Conn
	// raw lies under conn, whose closing handshake cannot be cut short in any other way. It is
	// nil if a dialler's HTTP client did not reveal it.
	raw net.Conn

	ctx     context.Context
	cancel  context.CancelFunc
	limited io.LimitedReader
	message bytes.Buffer
}

func newNetSocket(conn *websocket.Conn, raw net.Conn) *netSocket {
	conn.SetReadLimit(-1) // The limit is kept by read, which gives a clearer reason.
	if secure, ok := raw.(*tls.Conn); ok {
		raw = secure.NetConn() // Closing the TLS connection would wait to write.
	}
	s := &netSocket{conn: conn, raw: raw, ctx: context.Background()}
	if raw == nil {
		s.ctx, s.cancel = context.WithCancel(s.ctx)
	}
	return s
}

func (s *netSocket) read(limit int) ([]byte, error) {
	kind, r, err := s.conn.Reader(s.ctx)
	if err == nil {
		if kind != websocket.MessageBinary {
			return nil, messageError{errText}
		}
		s.limited = io.LimitedReader{R: r, N: int64(limit) + 1}
		s.message.Reset()
		_, err = s.message.ReadFrom(&s.limited)
	}
	switch {
	case err != nil:
		return nil, readError(err)
	case s.message.Len() > limit:
		return nil, messageError{errOversize(limit)}
	}
	return s.message.Bytes(), nil
}

func readError(err error) error {
	if frame, ok := errors.AsType[websocket.CloseError](err); ok {
		return closeError{closeCode(frame.Code), frame.Reason}
	}
	return fmt.Errorf("the connection was lost: %w", err)
}

func (s *netSocket) write(message []byte) error {
	return s.conn.Write(s.ctx, websocket.MessageBinary, message)
}

func (s *netSocket) close(code closeCode, reason string) {
	// An error only says that the other end did not answer.
	_ = s.conn.Close(websocket.StatusCode(code), reason)
	s.abort()
}

func (s *netSocket) abort() {
	if s.raw == nil {
		s.cancel()
	} else {
		_ = s.raw.Close()
	}
}
