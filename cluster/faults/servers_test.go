//go:build unix

package faults

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	loopback  = "127.0.0.1"
	nodeCount = 3
)

type nodeConfig struct {
	Index                   int
	Dir                     string
	ClientPorts, RoutePorts []int
}

// runNode leaves the server's timings as they are in production.
func runNode(c nodeConfig) error {
	s, err := server.NewServer(&server.Options{
		ServerName: strconv.Itoa(c.Index), Host: loopback, Port: c.ClientPorts[c.Index], NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: filepath.Join(c.Dir, strconv.Itoa(c.Index)),
		Cluster: server.ClusterOpts{Name: "faults", Host: loopback, Port: c.RoutePorts[c.Index]},
		Routes:  server.RoutesFromStr(urlsOf(c.RoutePorts)),
	})
	if err != nil {
		return err
	}
	if s.Start(); !s.ReadyForConnections(patience) {
		return fmt.Errorf("node %d does not listen", c.Index)
	}
	awaitEndOfInput()
	return nil
}

func addressOf(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func urlsOf(ports []int) string {
	var urls []string
	for _, port := range ports {
		urls = append(urls, "nats://"+addressOf(port))
	}
	return strings.Join(urls, ",")
}

// freePorts picks below the ephemeral range, so that no connection takes a node's port while that is down.
func freePorts(n int) (ports []int, err error) {
	for tries := 0; len(ports) < n && tries < 1000; tries++ {
		var l net.Listener
		port := 20000 + rand.IntN(10000)
		if l, err = net.Listen("tcp", addressOf(port)); err == nil {
			defer l.Close() //nolint:errcheck // Nothing has connected.
			ports = append(ports, port)
		}
	}
	return ports, err
}

// servers is the nodes, and the test's own connection to them.
type servers struct {
	config    nodeConfig
	processes [nodeCount]*process
	js        jetstream.JetStream
}

func startServers(dir string) (*servers, error) {
	ports, err := freePorts(2 * nodeCount)
	if err != nil {
		return nil, err
	}
	s := &servers{config: nodeConfig{Dir: dir, ClientPorts: ports[:nodeCount], RoutePorts: ports[nodeCount:]}}
	if err := s.revive(); err != nil {
		return nil, err
	}
	conn, err := nats.Connect(s.url(), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond))
	if err != nil {
		return nil, err
	}
	s.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(time.Second))
	return s, err
}

func (s *servers) url() string { return urlsOf(s.config.ClientPorts) }

// revive starts the nodes that are not running.
func (s *servers) revive() (err error) {
	for i, p := range s.processes {
		if c := s.config; err == nil && (p == nil || p.hasEnded()) {
			c.Index = i
			s.processes[i], err = startProcess(role{Node: &c}, nil)
		}
	}
	return err
}

// leader waits until every node has caught up with a stream, and returns the one that leads it.
func (s *servers) leader(stream string) (index int, _ error) {
	err := poll(func() error {
		found, err := s.js.Stream(context.Background(), stream)
		if err != nil {
			return err
		}
		c := found.CachedInfo().Cluster
		if c == nil || len(c.Replicas) != nodeCount-1 || slices.ContainsFunc(c.Replicas, func(p *jetstream.PeerInfo) bool { return !p.Current }) {
			return errors.New("a node is behind with the stream " + stream)
		}
		index, err = strconv.Atoi(c.Leader)
		return err
	})
	return index, err
}

// drop deletes a cluster's streams, so that they do not slow the later tests. It tries once.
func (s *servers) drop(name string) {
	for _, format := range []string{"muster_%s_log", "KV_muster_%s_leases", "OBJ_muster_%s_checkpoints"} {
		_ = s.js.DeleteStream(context.Background(), fmt.Sprintf(format, name))
	}
}

func (s *servers) close() {
	s.js.Conn().Close()
	for _, p := range s.processes {
		p.kill()
	}
}
