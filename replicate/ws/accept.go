package ws

import (
	"bufio"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

// accept upgrades a request to a socket that ends l when it reads more than byteRate allows. If
// the request is no WebSocket or has the wrong origin, it answers with an HTTP error and returns nil.
func accept(w http.ResponseWriter, r *http.Request, origins []string, l *link, byteRate int) socket {
	h := &hijacker{ResponseWriter: w, conn: meteredConn{link: l, bytes: bucket{rate: byteRate, unit: "bytes"}}}
	conn, err := websocket.Accept(h, r, &websocket.AcceptOptions{OriginPatterns: origins})
	if err != nil {
		return nil
	}
	return newNetSocket(conn, h.conn.Conn)
}

// A hijacker keeps the connection that the WebSocket library takes over, and has it metered.
type hijacker struct {
	http.ResponseWriter
	conn meteredConn
}

func (h *hijacker) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn.Conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return &h.conn, buffers, err
}

// WriteHeaderNow passes on the call by which the library makes Gin write its header.
func (h *hijacker) WriteHeaderNow() {
	if w, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		w.WriteHeaderNow()
	}
}

// A meteredConn counts bytes below the WebSocket, so that pings and empty fragments count too.
type meteredConn struct {
	net.Conn
	link  *link
	bytes bucket
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if !c.bytes.spend(n, time.Now()) && c.link.ended() == nil {
		c.link.end(codeFlood, c.bytes.exceeded())
	}
	return n, err
}
