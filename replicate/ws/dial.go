//go:build !js

package ws

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"

	"github.com/coder/websocket"
)

// dialSocket opens a socket, which outlasts ctx.
func dialSocket(ctx context.Context, url string, client *http.Client) (socket, error) {
	var raw net.Conn
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { raw = info.Conn }})
	conn, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: client})
	switch {
	case err == nil:
		return newNetSocket(conn, raw), nil
	case response != nil && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden):
		return nil, fmt.Errorf("%w: %s", ErrRefused, response.Status)
	}
	return nil, err
}
