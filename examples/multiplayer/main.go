// Multiplayer runs a server and its bots in one process, joined by WebSockets on loopback. It
// reports what a tick costs, and then checks each bot's mirror against the server.
//
// A game would keep three of its files: what both ends share (shared.go), the server (server.go)
// and the client (bot.go). The rest runs, measures and checks them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // A second interrupt ends the program at once.
	switch err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); {
	case err == nil, errors.Is(err, flag.ErrHelp):
	case errors.Is(err, errUsage):
		os.Exit(2)
	default:
		fmt.Fprintln(os.Stderr, "multiplayer:", err)
		os.Exit(1)
	}
}

// run plays for the given time or until ctx ends, and fails unless every mirror is then equal.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	s, err := newServer(o.entities, o.bots, o.seed)
	if err != nil {
		return err
	}
	defer s.handler.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	web := &http.Server{Handler: s.handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }()
	defer func() { _ = web.Close() }()

	url := "ws://" + listener.Addr().String()
	fmt.Fprintf(stdout, "%s: %d entities, %d bots, %d ticks a second, loss %g, delay %v\n", url, o.entities, o.bots, tickRate, o.loss, o.delay)
	bots, err := startCrowd(url, o)
	if err != nil {
		return err
	}
	defer bots.stop()

	end := time.Now().Add(o.duration)
	if err := tickUntil(s, func() bool { return ctx.Err() != nil || time.Now().After(end) }); err != nil {
		return err
	}
	report(stdout, s)

	if err := s.standStill(); err != nil {
		return err
	}
	bots.expect(s)
	end = time.Now().Add(o.patience())
	if err := tickUntil(s, func() bool { return bots.settled() || time.Now().After(end) }); err != nil {
		return err
	}
	bots.stop()
	return bots.report(stdout)
}

// tickUntil runs the server in real time, for at least one tick.
func tickUntil(s *server, done func() bool) error {
	for ticks := time.Tick(tick); ; <-ticks {
		if err := s.systems.Update(tick); err != nil || done() {
			return err
		}
	}
}
