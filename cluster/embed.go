package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

// A Broker is a NATS server inside this process. A worker with no [Config.URL] has one of its
// own. Use [StartBroker] for several workers on one machine.
type Broker struct {
	server *server.Server
	lock   *flock.Flock
}

// StartBroker starts a server on a free port of the loopback interface, with no credentials. It keeps
// its data in a folder, which it makes if need be, and fails if another Broker is using that.
func StartBroker(dataDir string) (_ *Broker, err error) {
	b := &Broker{lock: flock.New(filepath.Join(dataDir, "muster.lock"))}
	if err := b.start(dataDir); err != nil {
		b.Close()
		return nil, fmt.Errorf("cluster: embedding NATS in %q: %w", dataDir, err)
	}
	return b, nil
}

func (b *Broker) start(dataDir string) error {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return err
	}
	locked, err := b.lock.TryLock()
	if err != nil {
		return err
	} else if !locked {
		return errors.New("another server is using the folder; to join it, set Config.URL to its URL")
	}
	b.server, err = server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true})
	if err != nil {
		return err
	}
	// Enabled here rather than by the options, JetStream says why it fails.
	b.server.Start()
	if !b.server.ReadyForConnections(10 * time.Second) {
		return errors.New("it could not listen on 127.0.0.1")
	}
	return b.server.EnableJetStream(&server.JetStreamConfig{StoreDir: dataDir, MaxMemory: -1, MaxStore: -1})
}

// URL returns what workers put in [Config.URL].
func (b *Broker) URL() string { return b.server.ClientURL() }

// Close stops the server. Stop its workers first.
func (b *Broker) Close() {
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
	_ = b.lock.Close() // The lock ends with the process in any case.
}
