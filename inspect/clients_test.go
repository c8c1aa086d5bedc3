package inspect_test

import (
	"fmt"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// addServer replicates Health to some clients, once. It returns the size of each one's packet.
func addServer(f *fixture, clients int) (server *replicate.Server, sent []int) {
	server, err := replicate.NewServer(f.w, replicate.Component[Health]())
	must(f.t, err)
	f.t.Cleanup(func() { f.do(server.Close) })
	for i := range clients {
		avatar := f.w.CreateNamed(fmt.Sprint("Player ", i+1))
		registry.Add(f.w, avatar, Health{1, 2})
		server.Connect().SetAvatar(avatar)
	}
	must(f.t, server.Tick())
	for c := range server.Clients() {
		size := 0
		c.Send(func(packet []byte) { size += len(packet) })
		sent = append(sent, size)
	}
	return server, sent
}

func TestClientsHaveTheirFigures(t *testing.T) {
	type servers []struct {
		Count   int
		Clients []struct {
			Avatar          row
			Entities, Bytes int
		}
	}
	f := newFixture(t)
	server, sent := addServer(f, 3)
	got := call[servers](f.start(), "clients?from=1", nil)
	if len(got) != 1 || got[0].Count != 3 || len(got[0].Clients) != 2 {
		t.Fatalf("got %+v", got)
	}
	if c := got[0].Clients[0]; c.Avatar.Name != "Player 2" || c.Entities != 3 || c.Bytes != sent[1] {
		t.Errorf("got %+v, after a packet of %d bytes", c, sent[1])
	}
	f.do(server.Close)
	if got := call[servers](f, "clients", nil); len(got) != 0 {
		t.Errorf("a closed server is listed: %+v", got)
	}
}
